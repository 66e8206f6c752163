use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::clock::monotonic_nanos;

/// The version of the format that this release writes, and the highest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// What a recording says of itself. Only `format` is required.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Manifest {
    /// See [`FORMAT_VERSION`].
    pub format: u32,
    /// The program and version that wrote it.
    pub producer: String,
    /// The command that was run.
    pub command: Vec<String>,
    /// The folder that it ran in.
    pub cwd: Option<String>,
    /// The process, if a VM recorded itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    /// When it started, in milliseconds since 1970.
    pub started_at: Option<u64>,
    /// The reading of `CLOCK_MONOTONIC` at that millisecond, in nanoseconds.
    pub started_at_monotonic: Option<u64>,
    /// The trace categories that were asked for.
    pub trace_categories: Vec<String>,
    /// Whether it was made without V8's log, and so has no misses, shapes or deopts.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub light: bool,
    /// How long it ran. Absent until it has ended.
    pub wall_millis: Option<u64>,
    /// The CPU time of the command, with all the programs that it waited for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_millis: Option<u64>,
    /// When sampling was asked to start, in milliseconds from the start of the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_millis: Option<u64>,
    /// When it was asked to stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_millis: Option<u64>,
    /// The name of its folder, if jitscope chose that. Only such a recording is ever pruned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub automatic_name: Option<String>,
    /// How it ended.
    pub exit: Option<Exit>,
    /// The lines of each file when the run ended, by which a reader tells that none is lost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_counts: Option<BTreeMap<String, u64>>,
    /// Why the recording does not hold the whole run, as far as its writer knew.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Exit {
    /// The command exited with this status.
    Code(i32),
    /// The command was killed by this signal.
    Signal(i32),
}

impl Manifest {
    /// For a run of `command` that started when the monotonic clock read `start_nanos`.
    pub fn new(command: Vec<String>, start_nanos: u64) -> Self {
        let age = Duration::from_nanos(monotonic_nanos().saturating_sub(start_nanos));
        let start = SystemTime::now().duration_since(UNIX_EPOCH + age).ok();
        Self {
            format: FORMAT_VERSION,
            producer: format!("jitscope {}", env!("CARGO_PKG_VERSION")),
            command,
            cwd: std::env::current_dir().ok().map(|cwd| cwd.to_string_lossy().into()),
            started_at: start.map(|time| time.as_millis() as u64),
            started_at_monotonic: start
                .and_then(|time| start_nanos.checked_sub((time.subsec_nanos() % 1_000_000).into())),
            ..Self::default()
        }
    }

    /// Milliseconds from the start of the run until now.
    pub fn elapsed_millis(&self) -> Option<u64> {
        Some(monotonic_nanos().saturating_sub(self.started_at_monotonic?) / 1_000_000)
    }

    /// Whether the run is still going, or was killed.
    pub fn is_unfinished(&self) -> bool {
        self.started_at.is_some() && self.wall_millis.is_none() && self.exit.is_none()
    }
}
