//! Reads a `.cpuprofile`, as `node --cpu-prof` and Chrome write it, into [`jitscope`] events.
#![forbid(unsafe_code)]

mod file;
mod replay;

use std::io::{self, Read};

use jitscope::Event;

/// What became of a profile's samples.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// All of them, idle ones included.
    pub samples: u64,
    /// Those that name a node that the file does not have.
    pub without_node: u64,
    /// Whether the file ends early.
    pub cut_short: bool,
    /// Whether the samples' order and times had to be made up, for lack of their list.
    pub untimed: bool,
}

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
    #[error("is a .cpuprofile longer than the limit of {} MiB", file::MAX_BYTES >> 20)]
    TooLong,
    #[error(
        "has a stack deeper than the limit of {} frames, or a node that calls itself",
        replay::MAX_DEPTH
    )]
    TooDeep,
    #[error(
        "lacks its list of samples, and counts more than the limit of {}",
        replay::MAX_UNTIMED_SAMPLES
    )]
    TooManyHits,
}

/// Whether a file that starts with these bytes is meant for this crate.
pub fn looks_like_a_profile(start: &[u8]) -> bool {
    let marks: Vec<_> = start.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let first_key =
        marks.strip_prefix(b"{\"").and_then(|rest| rest.split(|&byte| byte == b'"').next());
    matches!(first_key, Some(b"nodes" | b"startTime" | b"endTime" | b"timeDeltas"))
}

/// Passes the code and then the samples of `profile` to `sink`. Idle samples become waits.
pub fn read(profile: impl Read, sink: impl FnMut(&Event<'_>)) -> Result<Tally, ReadError> {
    let file = file::File::read(profile)?;
    if file.nodes.is_empty() {
        return Err(ReadError::NoNodes);
    }
    replay::replay(&file, sink)
}
