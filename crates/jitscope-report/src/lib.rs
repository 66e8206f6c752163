//! Presents an [`Analysis`] to people and to programs.
#![forbid(unsafe_code)]

mod caveats;
mod cpu;
mod empty_views;
mod explain;
pub mod export;
mod filter;
pub mod html;
pub mod json;
pub mod markdown;
mod names;
pub mod prof_process;
pub mod reference;
pub mod sarif;
mod selection;
pub mod terminal;
mod threads;
mod types;

use std::time::Duration;

pub use caveats::{gap_warning, source_map_note};
pub use cpu::{CpuTime, Spender};
pub use explain::Explained;
pub use filter::Filter;
use jitscope::reading::Tally;
use jitscope::recording::format::Exit;
use jitscope_analysis::{Analysis, Charge, Spans, TimeRange, TreeRow};

/// The deepest level of callers in a bottom-up tree.
const MAX_CALLERS: usize = 8;

/// An analysis, with what else a reader needs to know and the part that they asked for.
#[derive(Debug)]
pub struct Report {
    /// What was found.
    pub analysis: Analysis,
    /// What it was found in.
    pub input: Input,
    /// What to show of it.
    pub filter: Filter,
    /// Who gets the ticks of builtins and native code.
    pub charge: Charge,
}

/// What was read.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The command, or the names of the files.
    pub title: String,
    /// Paths below this folder are shown without it.
    pub cwd: Option<String>,
    /// How long the command ran.
    pub wall_time: Option<Duration>,
    /// The CPU time of the command and all that it waited for, if the whole run is looked at.
    pub cpu_time: Option<Duration>,
    /// How the command ended.
    pub exit: Option<Exit>,
    /// Whether every kind of event was asked for, so that a missing kind did not happen.
    pub all_flags: bool,
    /// Whether some of it was recorded without V8's log, and so has no misses, shapes or deopts.
    pub light: bool,
    /// The format of all of it, if that is one which holds less than a log.
    pub only: Option<SampleFormat>,
    /// The part of the run that was looked at.
    pub range: TimeRange,
    /// What became of the records.
    pub records: Tally,
    /// Why it does not hold the whole run. [`gap_warning`] makes a sentence of these.
    pub gaps: Vec<String>,
    /// Whatever else is missing or in doubt, in whole sentences.
    pub notes: Vec<String>,
    /// The spans of its traces, if they were read.
    pub spans: Option<Spans>,
    /// The type profile, if one was recorded.
    pub types: Option<jitscope::type_profile::TypeProfile>,
}

/// A format that holds samples and little else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleFormat {
    /// Of a trace, only the CPU profiles and IC statistics are read.
    Trace,
    /// A `.cpuprofile`, which has only samples.
    CpuProfile,
    /// perf's recording, which has samples and code.
    Perf,
}

/// The direction of a call tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Callers above their callees.
    TopDown,
    /// Functions above their callers.
    BottomUp,
}

impl Input {
    /// Adds a note, unless it is there.
    pub fn note(&mut self, sentence: &str) {
        if !self.notes.iter().any(|known| known == sentence) {
            self.notes.push(sentence.into());
        }
    }
}

impl Report {
    /// A report that shows everything, with each tick charged to the code that it was in.
    pub fn new(analysis: Analysis, input: Input) -> Self {
        Self { analysis, input, filter: Filter::default(), charge: Charge::Itself }
    }

    /// How long the command ran, or the logs if they go on longer.
    fn duration(&self) -> Duration {
        let ends = self.analysis.isolates.iter().map(|isolate| isolate.start + isolate.duration);
        ends.chain(self.input.wall_time).max().unwrap_or_default()
    }

    /// The call tree without the nodes below `min_share` of all ticks. With a filter, it holds the
    /// subtrees whose root matches.
    fn tree(&self, direction: Direction, min_share: f64) -> Vec<TreeRow> {
        let Analysis { profile, program, .. } = &self.analysis;
        let min_ticks = (profile.ticks.total as f64 * min_share).ceil() as u64;
        let mut rows = match direction {
            Direction::TopDown => profile.top_down(program, self.charge, min_ticks),
            Direction::BottomUp => profile.bottom_up(program, self.charge, min_ticks, MAX_CALLERS),
        };
        let (mut root_depth, mut roots) = (None, 0);
        rows.retain_mut(|row| {
            if root_depth.is_none_or(|depth| row.depth <= depth) {
                let may_be_root = direction == Direction::TopDown || row.depth == 0;
                let is_root = may_be_root
                    && self.keeps(Some(row.function))
                    && roots < self.filter.top.unwrap_or(usize::MAX);
                roots += usize::from(is_root);
                root_depth = is_root.then_some(row.depth);
            }
            root_depth.inspect(|depth| row.depth -= depth).is_some()
        });
        rows
    }
}
