use std::io;

use super::site::Edge;
use super::{Thread, TraceEvent, packed};

/// Takes the events of one trace, in any order of time and from any number of processes.
///
/// The file writers are sinks. A sink involves no global state.
pub trait Sink {
    /// Adds one event.
    fn write(&mut self, event: &TraceEvent<'_>) -> io::Result<()>;

    /// Passes on what is buffered, leaving a trace that opens even if nothing follows.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Ends the trace. Write nothing afterwards.
    fn finish(&mut self) -> io::Result<()> {
        self.flush()
    }

    /// Whether a [`Recorder`](super::Recorder) should stream each span as a `Begin` and an `End`,
    /// so that it shows while still open, and not as one `Complete` event when it has ended.
    /// Such an `End` has no name or category.
    fn wants_open_spans(&self) -> bool {
        false
    }

    /// A shortcut for our own writers. `Edge` cannot be named outside this crate.
    #[doc(hidden)]
    fn write_edges(&mut self, thread: Thread, edges: &[Edge], mut packed: &[u8]) -> io::Result<()> {
        edges.iter().try_for_each(|edge| {
            let values = packed::unpack(edge.take_values(&mut packed));
            let args = edge.begins.map(|begins| begins.site.args(values)).unwrap_or_default();
            self.write(&edge.event(thread).args(&args))
        })
    }
}

macro_rules! forward_sink {
    ($($pointer:ty),*) => {$(
        impl<S: Sink + ?Sized> Sink for $pointer {
            fn write(&mut self, event: &TraceEvent<'_>) -> io::Result<()> {
                (**self).write(event)
            }

            fn flush(&mut self) -> io::Result<()> {
                (**self).flush()
            }

            fn finish(&mut self) -> io::Result<()> {
                (**self).finish()
            }

            fn wants_open_spans(&self) -> bool {
                (**self).wants_open_spans()
            }

            fn write_edges(&mut self, thread: Thread, edges: &[Edge], packed: &[u8]) -> io::Result<()> {
                (**self).write_edges(thread, edges, packed)
            }
        }
    )*};
}

forward_sink!(&mut S, Box<S>);
