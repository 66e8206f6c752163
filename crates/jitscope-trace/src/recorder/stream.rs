//! The sink of a recorder that streams.

use std::io;

use crate::guarded::catch_panic;
use crate::site::Edge;
use crate::{Sink, Thread};

/// Small enough to stay in the CPU's first cache.
const ENOUGH_EDGES: usize = 512;
const ENOUGH_PACKED_BYTES: usize = 16 << 10;

pub(super) struct Stream {
    /// Gone after the first error, and after the end of the trace.
    sink: Option<Box<dyn Sink + Send>>,
    pub(super) wants_open_spans: bool,
    pub(super) reported_drops: u64,
    error: Option<io::Error>,
    /// Gathered so that the sink can take them in one tight loop.
    run: Run,
    run_thread: Thread,
}

/// The starts and ends of one thread's spans, with the argument values of the starts.
#[derive(Default)]
pub(super) struct Run {
    pub(super) edges: Vec<Edge>,
    pub(super) packed: Vec<u8>,
}

impl Stream {
    pub(super) fn new(sink: Box<dyn Sink + Send>) -> Self {
        Self {
            wants_open_spans: sink.wants_open_spans(),
            sink: Some(sink),
            reported_drops: 0,
            error: None,
            run: Run::default(),
            run_thread: Thread::new(0, 0),
        }
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.sink.is_some()
    }

    #[inline]
    pub(super) fn run_of(&mut self, thread: Thread) -> &mut Run {
        let is_long =
            self.run.edges.len() >= ENOUGH_EDGES || self.run.packed.len() >= ENOUGH_PACKED_BYTES;
        if thread != self.run_thread || is_long {
            self.write_edges();
            self.run_thread = thread;
        }
        &mut self.run
    }

    pub(super) fn with_sink(&mut self, call: impl FnOnce(&mut dyn Sink) -> io::Result<()>) {
        self.write_edges();
        self.attempt(call);
    }

    pub(super) fn finish(&mut self) {
        self.with_sink(|sink| sink.finish());
        self.sink = None;
    }

    /// A copy of the error that ended the stream.
    pub(super) fn status(&self) -> io::Result<()> {
        self.error
            .as_ref()
            .map_or(Ok(()), |error| Err(io::Error::new(error.kind(), error.to_string())))
    }

    #[inline(never)]
    fn write_edges(&mut self) {
        if !self.run.edges.is_empty() {
            let (thread, mut run) = (self.run_thread, std::mem::take(&mut self.run));
            self.attempt(|sink| sink.write_edges(thread, &run.edges, &run.packed));
            run.edges.clear();
            run.packed.clear();
            self.run = run;
        }
    }

    fn attempt(&mut self, call: impl FnOnce(&mut dyn Sink) -> io::Result<()>) {
        let Some(sink) = &mut self.sink else { return };
        let result = catch_panic(|| call(&mut **sink)).unwrap_or_else(|message| {
            Err(io::Error::other(format!("the sink panicked: {message}")))
        });
        if let Err(error) = result {
            self.error = Some(error);
            self.sink = None;
        }
    }
}
