//! The sink of a recorder that streams.

use std::io;

use crate::trace::guarded::catch_panic;
use crate::trace::site::Edge;
use crate::trace::{Sink, Thread};

/// Small enough to stay in the CPU's first cache.
const ENOUGH_EDGES: usize = 512;

pub(super) struct Stream {
    /// Gone after the first error, and after the end of the trace.
    sink: Option<Box<dyn Sink + Send>>,
    pub(super) wants_open_spans: bool,
    pub(super) reported_drops: u64,
    error: Option<io::Error>,
    /// Gathered so that the sink can take them in one tight loop.
    edges: Vec<Edge>,
    edges_thread: Thread,
}

impl Stream {
    pub(super) fn new(sink: Box<dyn Sink + Send>) -> Self {
        Self {
            wants_open_spans: sink.wants_open_spans(),
            sink: Some(sink),
            reported_drops: 0,
            error: None,
            edges: Vec::new(),
            edges_thread: Thread::new(0, 0),
        }
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.sink.is_some()
    }

    #[inline]
    pub(super) fn edges_of(&mut self, thread: Thread) -> &mut Vec<Edge> {
        if thread != self.edges_thread || self.edges.len() >= ENOUGH_EDGES {
            self.write_edges();
            self.edges_thread = thread;
        }
        &mut self.edges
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
        if !self.edges.is_empty() {
            let (thread, mut edges) = (self.edges_thread, std::mem::take(&mut self.edges));
            self.attempt(|sink| sink.write_edges(thread, &edges));
            edges.clear();
            self.edges = edges;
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
