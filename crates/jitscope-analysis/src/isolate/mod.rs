//! What is known of one VM instance while its events are read. Addresses and ids mean nothing
//! outside it.

mod address_cache;
mod address_space;
mod catalog;
mod compiled;
mod lookup;
mod native;
mod pauses;
mod threads;

use std::sync::Arc;
use std::time::Duration;

use jitscope::event::ReportedKinds;

pub(crate) use address_space::{AddressSpace, Resolved, Tables};
pub(crate) use catalog::Catalog;
pub(crate) use compiled::Compiled;
pub(crate) use jitscope_core::internal::AddrKind;
pub use lookup::Lookup;
pub use native::{NativeLibrary, Symbols};
pub(crate) use pauses::Pauses;
pub use threads::ThreadChoice;
pub(crate) use threads::Threads;

/// One VM instance: a process's main thread, or a worker. Where several threads share an instance,
/// each has one of these.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct IsolateInfo {
    /// Its process.
    pub pid: Option<u32>,
    /// The system's id for its thread.
    pub thread: Option<u32>,
    /// What its thread is called.
    pub name: Option<Arc<str>>,
    /// Whether its thread is not among those that were chosen.
    pub is_left_out: bool,
    /// The kinds of event that the VM says it reports.
    pub kinds: ReportedKinds,
    /// The ticks, of all the instance's threads, that stand for reported pauses and were not sampled.
    pub pause_ticks: u64,
    /// The VM's name and version.
    pub engine: Option<(String, String)>,
    /// When it started, from the start of the run.
    pub start: Duration,
    /// The time of its last event, from its own start.
    pub duration: Duration,
    /// The time between ticks, if it was sampled.
    pub interval: Option<Duration>,
    /// Whether its ticks can be traced to the instruction that called frameless code.
    pub call_sites: bool,
    /// Whether the stacks of its waits were sampled.
    pub wait_stacks: bool,
    /// Its ticks within the time range.
    pub ticks: u64,
    /// How long it is known to have waited.
    pub waited: Duration,
    /// The time that it took to load its entry and what that imports, if modules were reported.
    pub start_up: Option<Duration>,
    /// When its event loop first had the loaded program to serve, from the start of the run.
    pub loaded_at: Option<Duration>,
    /// Whether a storm has ended the reports of its misses.
    pub has_lost_misses: bool,
    /// Samples that were taken but lost. A gap of unknown length counts as one.
    pub lost_ticks: u64,
    /// Whether any code was reported.
    pub has_code: bool,
    /// Whether any script's text was reported.
    pub has_sources: bool,
    /// Whether any inline-cache miss was reported.
    pub has_ics: bool,
    /// Whether any deopt was reported.
    pub has_deopts: bool,
    /// Whether any shape was reported.
    pub has_shapes: bool,
}

impl IsolateInfo {
    /// Such as `LuaJIT 2.1.0`.
    pub fn engine_with_version(&self) -> Option<String> {
        self.engine.as_ref().map(|(name, version)| format!("{name} {version}").trim().into())
    }
}
