use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use jitscope::recording::format::trace_numbers;

/// A file of Node's own trace events. A process starts another after each half million.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TraceFile {
    /// When its process started, in milliseconds since 1970.
    pub started_at: u64,
    /// The process that wrote it.
    pub pid: u32,
    /// Its place among that process's files, from 1.
    pub part: u32,
    /// The file.
    pub path: PathBuf,
}

impl TraceFile {
    /// What a Node that starts `now` is told to call its files. The time keeps it from overwriting
    /// those of an earlier process with the same id.
    pub fn pattern(now: SystemTime) -> String {
        let millis = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        format!("trace-${{pid}}-{millis}-${{rotation}}.json")
    }

    /// Reads a name such as `trace-4242-1798218000000-1.json`.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        let (pid, started_at, part) = trace_numbers(path.file_name()?.to_str()?)?;
        Some(Self { started_at, pid, part, path: path.to_owned() })
    }
}
