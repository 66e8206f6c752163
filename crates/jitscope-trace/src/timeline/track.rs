//! The categories of a timeline, and the way to its sink.

use std::io;

use crate::{Phase, Sink, Thread, TraceEvent};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    Code,
    Deopt,
    Gc,
    Work,
    Profile,
    Stacks,
}

/// Indexed by [`Topic`].
pub(super) const CATEGORIES: [&str; 6] = [
    "jitscope.code",
    "jitscope.deopt",
    "jitscope.gc",
    "jitscope.work",
    "jitscope.profile",
    "jitscope.stacks",
];

/// Whether each of [`CATEGORIES`] is wanted.
pub(super) type Wanted = [bool; CATEGORIES.len()];

pub(super) struct Track<'s> {
    pub(super) sink: &'s mut dyn Sink,
    pub(super) wanted: Wanted,
    pub(super) thread: Thread,
}

impl Track<'_> {
    pub(super) fn wants(&self, topic: Topic) -> bool {
        self.wanted[topic as usize]
    }

    /// An event with no time happens now, and so on the thread that reports it.
    pub(super) fn event<'a>(
        &self,
        topic: Topic,
        phase: Phase,
        name: &'a str,
        time: impl Into<Option<u64>>,
    ) -> TraceEvent<'a> {
        let time = time.into();
        let event = TraceEvent::new(phase, CATEGORIES[topic as usize], name);
        event.time_nanos(time).thread(time.and(Some(self.thread)))
    }

    pub(super) fn write(&mut self, event: TraceEvent<'_>) -> io::Result<()> {
        self.sink.write(&event)
    }
}
