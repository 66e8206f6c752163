use std::io;

use jitscope::ic_stats::EVENT_NAME;

/// The longest event that is accepted. A full batch of IC statistics is about 1 MiB.
pub const MAX_EVENT_BYTES: usize = 128 << 20;

/// Why an input gave no usable trace. Each message but the sink's reads well after the input's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It holds no list of trace events.
    #[error("looks like JSON, not a V8 log or a trace")]
    NotATrace,
    /// It holds a list, and nothing in it can be used.
    #[error(
        "has no whole trace event: each entry is cut short, lacks \"ph\", or has a field of the \
         wrong type, such as a quoted \"ts\""
    )]
    NoWholeEvent,
    /// IC statistics or CPU profiles were wanted, and it has neither.
    #[error(
        "is a trace with no {EVENT_NAME} records and no CPU profile. For a profile, trace \
         disabled-by-default-v8.cpu_profiler. V8 writes no records for a run with fewer than 4,096; \
         `jitscope run` keeps them all"
    )]
    NoIcStats,
    /// An event is longer than [`MAX_EVENT_BYTES`].
    #[error("has an event longer than the limit of {} MiB, at byte {offset}", MAX_EVENT_BYTES >> 20)]
    EventTooLong {
        /// Where it starts.
        offset: u64,
    },
    /// It could not be read.
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    /// The sink failed.
    #[error(transparent)]
    Sink(io::Error),
}
