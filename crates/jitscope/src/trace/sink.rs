use std::io;

use super::site::Edge;
use super::{Thread, TraceEvent};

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

    /// A shortcut for our own writers. Its argument cannot be named outside this crate.
    #[doc(hidden)]
    fn write_edges(&mut self, thread: Thread, edges: &[Edge]) -> io::Result<()> {
        edges.iter().try_for_each(|edge| self.write(&edge.event(thread)))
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

            fn write_edges(&mut self, thread: Thread, edges: &[Edge]) -> io::Result<()> {
                (**self).write_edges(thread, edges)
            }
        }
    )*};
}

forward_sink!(&mut S, Box<S>);
