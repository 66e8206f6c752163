use std::io;

use jitscope::reading::{MAX_FRAMES, MAX_JSON_BYTES};

/// With no list of samples, counts past this are not believed.
pub(crate) const MAX_UNTIMED_SAMPLES: u64 = 10_000_000;

/// Why a profile cannot be read. The messages follow the file's name.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ReadError {
    #[error("cannot be read: {0}")]
    Io(io::Error),
    #[error("is a damaged .cpuprofile: {0}")]
    Damaged(serde_json::Error),
    #[error("is a .cpuprofile with no nodes")]
    NoNodes,
    #[error("is a .cpuprofile longer than the limit of {} MiB", MAX_JSON_BYTES >> 20)]
    TooLong,
    #[error(
        "has a stack deeper than the limit of {MAX_FRAMES} frames, or a node that calls itself"
    )]
    TooDeep,
    #[error("lacks its list of samples, and counts more than the limit of {}", MAX_UNTIMED_SAMPLES)]
    TooManyHits,
}
