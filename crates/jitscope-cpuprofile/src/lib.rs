//! Reads a `.cpuprofile`, as `node --cpu-prof` and Chrome write it, into [`jitscope`] events.
//! It also reads the same profile from the chunks of a trace.
#![forbid(unsafe_code)]

mod error;
mod file;
mod in_trace;
mod replay;

use std::io::Read;

use jitscope::Event;

pub use error::ReadError;
pub use in_trace::{TraceProfile, TraceProfiles};
pub use replay::Outcome;

/// Passes the code and then the samples of `profile` to `sink`. Idle samples become waits.
pub fn read(profile: impl Read, sink: impl FnMut(&Event<'_>)) -> Result<Outcome, ReadError> {
    let file = file::File::read(profile)?;
    if file.nodes.is_empty() {
        return Err(ReadError::NoNodes);
    }
    replay::replay(&file, sink)
}
