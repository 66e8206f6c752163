use std::{fmt, io};

use jitscope_core::Event;

use super::batch::Batch;
use super::resolver::Resolver;
use crate::stream_clock::StreamClock;
use crate::{Sink, Thread};

/// Makes IC statistics from the recorded [`Event`]s of one VM instance, with no global state.
///
/// Give it the whole stream: names come from the code events, and layouts from the shape events.
/// A batch has the time of its last record, counted from the latest [`Event::ClockOrigin`].
pub struct IcStatsReplay {
    thread: Thread,
    clock: StreamClock,
    last_record_nanos: u64,
    resolver: Resolver,
    batch: Batch,
}

impl IcStatsReplay {
    /// Statistics for the VM instance that ran on `thread`.
    pub fn new(thread: Thread) -> Self {
        let (clock, resolver, batch) = Default::default();
        Self { thread, clock, last_record_nanos: 0, resolver, batch }
    }

    /// Takes the stream's next event, and writes the batch if that fills it.
    pub fn add(&mut self, event: &Event<'_>, sink: &mut dyn Sink) -> io::Result<()> {
        self.clock.observe(event);
        let Event::Ic(ic) = event else {
            self.resolver.apply(event);
            return Ok(());
        };
        self.last_record_nanos = self.clock.latest_nanos();
        let full = self.batch.push(&self.resolver.resolve(ic));
        self.write(full, sink)
    }

    /// Writes the last batch. The sink is left open.
    pub fn finish(&mut self, sink: &mut dyn Sink) -> io::Result<()> {
        let partial = self.batch.take();
        self.write(partial, sink)
    }

    fn write(&self, batch: Option<Batch>, sink: &mut dyn Sink) -> io::Result<()> {
        let Some(batch) = batch else { return Ok(()) };
        let time = self.last_record_nanos;
        batch.with_event(|event| sink.write(&event.thread(self.thread).time_nanos(time)))
    }
}

impl fmt::Debug for IcStatsReplay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IcStatsReplay").field("thread", &self.thread).finish_non_exhaustive()
    }
}
