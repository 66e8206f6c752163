//! The events in which V8 writes a CPU profile: one `Profile`, and then `ProfileChunk`s.

use jitscope::trace::Thread;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::event::JsonEvent;

/// One event of a CPU profile.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ProfilePiece<'a> {
    /// Who wrote it. For a chunk, that is the profiler's own thread.
    pub thread: Thread,
    /// The same for all pieces of one profile of its process.
    pub id: u64,
    /// For the first piece, the thread that is profiled.
    pub starts_on: Option<u32>,
    /// When it was written.
    pub time_nanos: u64,
    /// The JSON of its argument `data`.
    pub data: &'a str,
}

#[derive(Deserialize)]
struct Args<'a> {
    #[serde(borrow)]
    data: &'a RawValue,
}

impl<'a> ProfilePiece<'a> {
    pub(crate) fn of(event: &JsonEvent<'a>) -> Option<Self> {
        let thread = event.thread();
        let starts_on = match &*event.name {
            "Profile" => Some(thread.tid),
            "ProfileChunk" => None,
            _ => return None,
        };
        let (id, data) = (event.id()?, event.args::<Args<'_>>()?.data.get());
        Some(Self { thread, id, starts_on, time_nanos: event.time_nanos(), data })
    }
}
