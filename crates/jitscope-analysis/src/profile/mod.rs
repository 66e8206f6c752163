//! Where the ticks went.

mod builder;
mod rows;
mod stacks;
mod tree;
mod tree_views;

use std::collections::BTreeMap;

pub(crate) use builder::{Charged, ProfileBuilder, SampledStack};
use jitscope::event::VmState;
pub use rows::Row;
pub use stacks::{CallNode, CallTree, StackIdx};
pub(crate) use tree::{FrameIdx, Frames, NodeIdx, ROOT, Tree};
pub use tree_views::TreeRow;

use crate::program::FunctionIdx;

/// The sampled stacks of a run. Its methods add them up in different ways.
#[derive(Debug)]
pub struct Profile {
    /// The ticks, by what they were spent on.
    pub ticks: TickCounts,
    /// Whether all ticks can be traced to the instruction that called frameless code.
    pub call_sites: bool,
    lines: Vec<LineTicks>,
    frames: Frames,
    tree: Tree<FrameIdx>,
}

/// Counts of ticks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickCounts {
    /// All of them.
    pub total: u64,
    /// Those in no known code and no known library.
    pub unresolved: u64,
    /// The unresolved ones for which the VM gave no address at all.
    pub without_address: u64,
    /// Those in a known library, but in none of its symbols.
    pub without_symbol: u64,
    /// Those of the program's time in machine code for which no caller is known.
    pub without_callers: u64,
    /// By the state that the VM reported.
    pub by_state: BTreeMap<VmState, u64>,
    by_activity: [u64; Activity::ALL.len()],
}

/// What a tick was spent on, judged by the VM's state and the code that was running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Activity {
    /// The program's own code, and the builtins that it calls.
    Js,
    /// Looking properties up, in the engine's shared code or in its runtime.
    InlineCaches,
    /// Collecting garbage.
    Gc,
    /// Parsing and compiling on the sampled thread.
    Compiling,
    /// Other native code.
    Native,
    /// Writing the log. A plain run does not spend this time.
    Logging,
    /// Waiting.
    Idle,
}

/// Who gets the ticks of builtins and native code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charge {
    /// That code itself.
    Itself,
    /// The function of the program that called it.
    Caller,
}

/// The ticks spent on one line, including the builtins and native code that it called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineTicks {
    /// The function whose source holds the line.
    pub function: FunctionIdx,
    /// `None` for code that has no position table.
    pub line: Option<u32>,
    /// How many.
    pub ticks: u64,
}

impl Profile {
    /// A function's lines, costliest first.
    pub fn lines(&self, function: FunctionIdx) -> &[LineTicks] {
        let start = self.lines.partition_point(|line| line.function < function);
        let end = self.lines.partition_point(|line| line.function <= function);
        &self.lines[start..end]
    }

    /// The ticks on all of a function's lines.
    pub(crate) fn ticks_in(&self, function: FunctionIdx) -> u64 {
        self.lines(function).iter().map(|line| line.ticks).sum()
    }
}

impl TickCounts {
    fn add(&mut self, state: VmState, activity: Activity) {
        self.total += 1;
        self.by_activity[activity as usize] += 1;
        *self.by_state.entry(state).or_default() += 1;
    }

    /// The ticks spent on one activity.
    pub fn of(&self, activity: Activity) -> u64 {
        self.by_activity[activity as usize]
    }

    /// The ticks that a plain run would spend too. Shares are of this.
    pub fn program_time(&self) -> u64 {
        self.total - self.of(Activity::Logging) - self.of(Activity::Idle)
    }

    /// `ticks` as a fraction of [`program_time`](Self::program_time).
    pub fn share(&self, ticks: u64) -> f64 {
        ticks as f64 / self.program_time().max(1) as f64
    }
}

impl Activity {
    /// Every activity.
    pub const ALL: [Self; 7] = [
        Self::Js,
        Self::InlineCaches,
        Self::Gc,
        Self::Compiling,
        Self::Native,
        Self::Logging,
        Self::Idle,
    ];

    /// Whether a plain run would spend this time too.
    pub fn is_program_time(self) -> bool {
        !matches!(self, Self::Logging | Self::Idle)
    }
}
