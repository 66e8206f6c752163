//! Events that were reported on behalf of a named thread.
//!
//! Several threads may report such events for one thread, as a sampler and a flush both do, and
//! DevTools reads the parts of a profile in the order of the file. So these are put back in the
//! order in which they were reported.

use crate::codec;
use crate::{Flags, TraceEvent};

#[derive(Default)]
pub(super) struct Relayed {
    waiting: Vec<Waiting>,
}

struct Waiting {
    reported_ticks: u64,
    time: u64,
    destinations: Flags,
    encoded: Vec<u8>,
}

impl Relayed {
    pub(super) fn hold(&mut self, ticks: u64, time: u64, destinations: Flags, encoded: Vec<u8>) {
        self.waiting.push(Waiting { reported_ticks: ticks, time, destinations, encoded });
    }

    /// Passes on the events from before `ticks`. A later one may follow one that is still unread.
    pub(super) fn release(&mut self, ticks: u64, mut take: impl FnMut(Flags, &TraceEvent<'_>)) {
        self.waiting.sort_by_key(|event| event.reported_ticks);
        let ready = self.waiting.partition_point(|event| event.reported_ticks <= ticks);
        for event in self.waiting.drain(..ready) {
            if let Some(decoded) = codec::decode(&event.encoded) {
                take(event.destinations, &decoded.event().time_nanos(event.time));
            }
        }
    }
}
