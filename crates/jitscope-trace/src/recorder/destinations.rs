//! Where the collector puts events: the recording, and the monitoring ring.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::store::Store;
use super::stream::Stream;
use crate::{Arg, Flags, Phase, Sink, TraceEvent};

/// The events that were meant for each destination and did not reach it.
#[derive(Default)]
pub(super) struct Dropped {
    pub(super) recording: AtomicU64,
    pub(super) monitoring: AtomicU64,
}

pub(super) struct Destinations {
    pub(super) recording: Recording,
    pub(super) monitoring: Store,
    pub(super) dropped: Arc<Dropped>,
}

pub(super) enum Recording {
    Stream(Stream),
    Memory(Store),
}

impl Dropped {
    pub(super) fn count(&self, destinations: Flags) {
        for (flag, count) in
            [(Flags::RECORDING, &self.recording), (Flags::MONITORING, &self.monitoring)]
        {
            if destinations.intersects(flag) {
                count.fetch_add(1, Ordering::Relaxed);
            }
        }
    }
}

pub(crate) const DROPS_COUNTER: &str = "trace events";

/// Writes the counter that says how many events a trace lacks.
pub(super) fn report_loss(sink: &mut dyn Sink, series: &str, count: u64) -> io::Result<()> {
    let args = [Arg::new(series, count)];
    sink.write(&TraceEvent::new(Phase::Counter, "jitscope", DROPS_COUNTER).args(&args))
}

impl Destinations {
    pub(super) fn add(&mut self, flags: Flags, event: &TraceEvent<'_>) {
        if flags.intersects(Flags::RECORDING) && !self.recording.is_accepting() {
            self.dropped.count(Flags::RECORDING);
            return self.add_whole(flags & Flags::MONITORING, event);
        }
        self.add_whole(flags, event);
    }

    /// Offers the start of a span, which `stream_start` writes if the sink wants it now. Returns
    /// the destinations that want the span whole when it has ended, and whether it was streamed.
    #[inline]
    pub(super) fn begin(
        &mut self,
        flags: Flags,
        stream_start: impl FnOnce(&mut Stream),
    ) -> (Flags, bool) {
        if !flags.intersects(Flags::RECORDING) {
            return (flags, false);
        }
        if !self.recording.is_accepting() {
            self.dropped.count(Flags::RECORDING);
            return (flags & Flags::MONITORING, false);
        }
        match self.stream() {
            Some(stream) if stream.wants_open_spans => {
                stream_start(stream);
                (flags & Flags::MONITORING, true)
            }
            _ => (flags, false),
        }
    }

    #[inline]
    pub(super) fn stream(&mut self) -> Option<&mut Stream> {
        match &mut self.recording {
            Recording::Stream(stream) => Some(stream),
            Recording::Memory(_) => None,
        }
    }

    /// Adds an event that has been accepted. So a full buffer still gets the spans that began
    /// before it filled.
    pub(super) fn add_whole(&mut self, flags: Flags, event: &TraceEvent<'_>) {
        if flags.intersects(Flags::RECORDING) {
            match &mut self.recording {
                Recording::Stream(stream) => stream.with_sink(|sink| sink.write(event)),
                Recording::Memory(store) => store.push(event),
            }
        }
        if flags.intersects(Flags::MONITORING) {
            self.monitoring.push(event);
        }
    }

    pub(super) fn flush(&mut self) {
        let dropped = self.dropped.recording.load(Ordering::Relaxed);
        if let Some(stream) = self.stream() {
            if std::mem::replace(&mut stream.reported_drops, dropped) != dropped {
                stream.with_sink(|sink| report_loss(sink, "dropped", dropped));
            }
            stream.with_sink(|sink| sink.flush());
        }
    }
}

impl Recording {
    #[inline]
    fn is_accepting(&self) -> bool {
        match self {
            Self::Stream(stream) => stream.is_open(),
            Self::Memory(store) => !store.is_full(),
        }
    }
}
