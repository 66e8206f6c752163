use std::path::{Path, PathBuf};

use jitscope::recording::format::{COMPRESSED, stem};

/// One isolate's log, and what its name says.
#[derive(Clone, Debug)]
pub struct LogFile {
    /// The log.
    pub path: PathBuf,
    /// The ticks that jitscope's sampler took, in a file beside it.
    pub samples: Option<PathBuf>,
    /// The process that wrote it.
    pub pid: Option<u32>,
    /// When it was opened, in milliseconds since 1970.
    pub opened_at: Option<u64>,
    /// How much there is of the log, and of its samples.
    pub extents: [Extent; 2],
}

/// What a recording says of the length of one file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    /// How many lines it had when the run ended.
    pub lines: Option<u64>,
    /// How many bytes to read, if it may be growing or have a hole after them.
    pub bytes: Option<u64>,
}

impl LogFile {
    /// Reads a name such as `isolate-0x55d0c8e0-4242-1798218000000-v8.log`.
    pub fn at(path: &Path) -> Self {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let mut parts = name.strip_prefix("isolate-").unwrap_or_default().split('-').skip(1);
        let beside =
            |stem| COMPRESSED.map(|suffix| path.with_file_name(format!("{stem}.samples{suffix}")));
        Self {
            path: path.to_owned(),
            samples: stem(name, ".log")
                .and_then(|stem| beside(stem).into_iter().find(|file| file.exists())),
            pid: parts.next().and_then(|pid| pid.parse().ok()),
            extents: Default::default(),
            opened_at: parts.next().and_then(|time| time.parse().ok()),
        }
    }
}
