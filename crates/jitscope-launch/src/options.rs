//! What the caller asks of a run.

use std::ffi::OsString;
use std::time::Duration;

/// What to run, and what to record of it.
pub struct Options {
    /// The program and its arguments. It must not be empty.
    pub command: Vec<OsString>,
    /// What the recording is to hold.
    pub mode: Mode,
    /// The native tools that are told about the JIT's code.
    pub tools: Tools,
    /// Whether each shape's layout is logged too.
    pub deep: bool,
    /// Whether async hooks are to tell which request each callback is for.
    pub follows_requests: bool,
    /// The time between two samples.
    pub interval: Duration,
    /// When sampling starts, from the start of the run.
    pub start: Option<Duration>,
    /// When sampling and recording stop, from the start of the run.
    pub end: Option<Duration>,
    /// How large the recording may grow.
    pub max_bytes: u64,
    /// The categories of Node's trace events to record.
    pub trace_categories: Vec<String>,
}

/// What a recording holds.
pub enum Mode {
    /// V8's log, and samples.
    Profile,
    /// Samples, and the code that they touch. V8's log stays off.
    Light,
    /// The types that functions receive and return.
    Types {
        /// Globs of the files that get probes. With none, all outside `node_modules` do.
        include: Vec<String>,
        /// Globs of the files that get none.
        exclude: Vec<String>,
        /// Whether a site whose types have stopped changing counts only some of its objects.
        is_approximate: bool,
    },
    /// Only what the [`Tools`] need.
    ToolsOnly,
}

/// Native profilers and debuggers.
#[derive(Clone, Copy, Default)]
pub struct Tools {
    /// Linux perf, through a jitdump and a perf map.
    pub perf: bool,
    /// Intel VTune.
    pub vtune: bool,
    /// GDB. Nothing is sampled then, since each signal would stop it.
    pub gdb: bool,
}

impl Tools {
    /// By their names in `JITSCOPE_LISTEN`.
    pub(crate) fn listeners(self) -> Vec<String> {
        let Self { perf, vtune, gdb } = self;
        let wanted = [("jitdump", perf), ("perf-map", perf), ("vtune", vtune), ("gdb", gdb)];
        wanted.iter().filter(|(_, is_wanted)| *is_wanted).map(|&(name, _)| name.into()).collect()
    }
}
