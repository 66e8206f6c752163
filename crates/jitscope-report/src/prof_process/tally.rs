//! Adds up ticks for the text report. It keeps only as much of each stack as the report shows.

use jitscope::event::VmState;
use rustc_hash::FxHashMap;

use super::code::CodeTable;
use super::rows::{Hidden, RowIdx, Rows, Section, UNKNOWN};
use super::stack::Stack;

pub(super) struct Tally {
    pub rows: Rows,
    pub counts: Counts,
    /// The latest ticks, which a timed range may yet leave out.
    pending: Counts,
    depth: usize,
    path: Vec<RowIdx>,
}

#[derive(Default)]
pub(super) struct Counts {
    pub total: u64,
    pub gc: u64,
    pub excluded: u64,
    pub unaccounted: u64,
    /// Ticks by the top of their stack, innermost first.
    pub paths: FxHashMap<Box<[RowIdx]>, u64>,
    pub entry_points: FxHashMap<RowIdx, u64>,
}

impl Tally {
    pub fn new(hidden: Hidden, caller_levels: usize) -> Self {
        Self {
            rows: Rows::new(hidden),
            counts: Counts::default(),
            pending: Counts::default(),
            depth: caller_levels.saturating_add(1),
            path: Vec::new(),
        }
    }

    /// A tick that was excluded has no stack.
    pub fn add(&mut self, state: VmState, stack: Option<&Stack>, code: &CodeTable) {
        self.pending.total += 1;
        self.pending.gc += u64::from(state == VmState::Gc);
        let Some(stack) = stack else { return self.pending.excluded += 1 };
        if let Some(row) = self.entry_point(stack, code) {
            *self.pending.entry_points.entry(row).or_default() += 1;
        }
        self.path.clear();
        if stack.frames.last().is_some_and(|running| running.entry.is_none()) {
            self.pending.unaccounted += 1;
            self.path.push(UNKNOWN);
        }
        let rows = stack.frames.iter().rev().filter_map(|frame| self.rows.of(frame, code));
        let shown = rows.filter(|row| !row.is_hidden).map(|row| row.index);
        self.path.extend(shown.take(self.depth - self.path.len()));
        match self.pending.paths.get_mut(&*self.path) {
            Some(ticks) => *ticks += 1,
            None => _ = self.pending.paths.insert(self.path[..].into(), 1),
        }
    }

    pub fn keep_ticks(&mut self) {
        let (kept, pending) = (&mut self.counts, std::mem::take(&mut self.pending));
        kept.total += pending.total;
        kept.gc += pending.gc;
        kept.excluded += pending.excluded;
        kept.unaccounted += pending.unaccounted;
        for (path, ticks) in pending.paths {
            *kept.paths.entry(path).or_default() += ticks;
        }
        for (row, ticks) in pending.entry_points {
            *kept.entry_points.entry(row).or_default() += ticks;
        }
    }

    /// Where a tick in native code entered it: the outermost of the first run of symbols, provided
    /// that something called it.
    fn entry_point(&mut self, stack: &Stack, code: &CodeTable) -> Option<RowIdx> {
        let mut rows = stack.frames.iter().rev().map(|frame| self.rows.of(frame, code)).peekable();
        (*rows.peek()?).filter(|row| matches!(row.section, Section::Cpp | Section::Libraries))?;
        let mut symbol = None;
        for row in rows {
            match row.filter(|row| row.section == Section::Cpp) {
                Some(row) => symbol = Some(row.index),
                None if symbol.is_some() => return symbol,
                None => {}
            }
        }
        None
    }
}
