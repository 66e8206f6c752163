//! Where the collector puts events: the recording, and the monitoring ring.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::store::Store;
use crate::trace::guarded::catch_panic;
use crate::trace::{Arg, Flags, Phase, Sink, TraceEvent};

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

pub(super) struct Stream {
    /// Gone after the first error, and after the end of the trace.
    sink: Option<Box<dyn Sink + Send>>,
    wants_open_spans: bool,
    error: Option<io::Error>,
    reported_drops: u64,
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

/// Writes the counter that says how many events a trace lacks.
pub(super) fn report_loss(sink: &mut dyn Sink, series: &str, count: u64) -> io::Result<()> {
    let args = [Arg::new(series, count)];
    sink.write(&TraceEvent::new(Phase::Counter, "jitscope", "trace events").args(&args))
}

impl Destinations {
    pub(super) fn add(&mut self, flags: Flags, event: &TraceEvent<'_>) {
        if flags.intersects(Flags::RECORDING) && !self.recording.is_accepting() {
            self.dropped.count(Flags::RECORDING);
            return self.add_whole(flags & Flags::MONITORING, event);
        }
        self.add_whole(flags, event);
    }

    /// Offers the start of a span. Returns the destinations that want it whole when it has ended,
    /// and whether it was streamed, so that the stream is owed an `End`.
    #[inline]
    pub(super) fn begin(&mut self, flags: Flags, begin: &TraceEvent<'_>) -> (Flags, bool) {
        if !flags.intersects(Flags::RECORDING) {
            return (flags, false);
        }
        if !self.recording.is_accepting() {
            self.dropped.count(Flags::RECORDING);
            return (flags & Flags::MONITORING, false);
        }
        match &mut self.recording {
            Recording::Stream(stream) if stream.wants_open_spans => {
                stream.attempt(|sink| sink.write(begin));
                (flags & Flags::MONITORING, true)
            }
            _ => (flags, false),
        }
    }

    #[inline]
    pub(super) fn end_streamed(&mut self, end: &TraceEvent<'_>) {
        if let Recording::Stream(stream) = &mut self.recording {
            stream.attempt(|sink| sink.write(end));
        }
    }

    /// Adds an event that has been accepted. So a full buffer still gets the spans that began
    /// before it filled.
    pub(super) fn add_whole(&mut self, flags: Flags, event: &TraceEvent<'_>) {
        if flags.intersects(Flags::RECORDING) {
            match &mut self.recording {
                Recording::Stream(stream) => stream.attempt(|sink| sink.write(event)),
                Recording::Memory(store) => store.push(event),
            }
        }
        if flags.intersects(Flags::MONITORING) {
            self.monitoring.push(event);
        }
    }

    pub(super) fn flush(&mut self) {
        if let Recording::Stream(stream) = &mut self.recording {
            let dropped = self.dropped.recording.load(Ordering::Relaxed);
            if std::mem::replace(&mut stream.reported_drops, dropped) != dropped {
                stream.attempt(|sink| report_loss(sink, "dropped", dropped));
            }
            stream.attempt(|sink| sink.flush());
        }
    }

    pub(super) fn finish(&mut self) {
        self.flush();
        if let Recording::Stream(stream) = &mut self.recording {
            stream.attempt(|sink| sink.finish());
            stream.sink = None;
        }
    }

    /// A copy of the error that ended the stream.
    pub(super) fn status(&self) -> io::Result<()> {
        match &self.recording {
            Recording::Stream(Stream { error: Some(error), .. }) => {
                Err(io::Error::new(error.kind(), error.to_string()))
            }
            _ => Ok(()),
        }
    }
}

impl Recording {
    #[inline]
    fn is_accepting(&self) -> bool {
        match self {
            Self::Stream(stream) => stream.sink.is_some(),
            Self::Memory(store) => !store.is_full(),
        }
    }
}

impl Stream {
    pub(super) fn new(sink: Box<dyn Sink + Send>) -> Self {
        let wants_open_spans = sink.wants_open_spans();
        Self { sink: Some(sink), wants_open_spans, error: None, reported_drops: 0 }
    }

    #[inline]
    fn attempt(&mut self, call: impl FnOnce(&mut dyn Sink) -> io::Result<()>) {
        let Some(sink) = &mut self.sink else { return };
        match catch_panic(|| call(&mut **sink)) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => self.fail(error),
            Err(message) => self.fail(io::Error::other(format!("the sink panicked: {message}"))),
        }
    }

    #[cold]
    fn fail(&mut self, error: io::Error) {
        self.error = Some(error);
        self.sink = None;
    }
}
