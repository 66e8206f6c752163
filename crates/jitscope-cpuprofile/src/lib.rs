//! Reads a `.cpuprofile`, as `node --cpu-prof` and Chrome write it, into [`jitscope`] events.
#![forbid(unsafe_code)]

mod file;
mod replay;

use std::io::{self, Read};

use jitscope::Event;
use jitscope::reading::{MAX_FRAMES, MAX_JSON_BYTES, Tally};

/// What became of a profile's samples.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Each sample counts as a record, even an idle one.
    pub samples: Tally,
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
    #[error("is a .cpuprofile longer than the limit of {} MiB", MAX_JSON_BYTES >> 20)]
    TooLong,
    #[error(
        "has a stack deeper than the limit of {MAX_FRAMES} frames, or a node that calls itself"
    )]
    TooDeep,
    #[error(
        "lacks its list of samples, and counts more than the limit of {}",
        replay::MAX_UNTIMED_SAMPLES
    )]
    TooManyHits,
}

/// Passes the code and then the samples of `profile` to `sink`. Idle samples become waits.
pub fn read(profile: impl Read, sink: impl FnMut(&Event<'_>)) -> Result<Outcome, ReadError> {
    let file = file::File::read(profile)?;
    if file.nodes.is_empty() {
        return Err(ReadError::NoNodes);
    }
    replay::replay(&file, sink)
}
