use std::any::Any;
use std::time::Duration;

use super::{Category, Flags, TraceEvent};

/// Receives the process's trace events once it is [installed](super::install).
///
/// It is called on the thread that reports the event, which may be any thread and several at once.
/// Events that it reports itself during a call are ignored. If it panics it is not called again;
/// see [`take_failures`](super::take_failures).
///
/// After it has been replaced, it still gets the calls that were under way and the ends of its own
/// spans. Each thread lets go of it at that thread's next event, or at its exit.
pub trait Tracer: Any + Send + Sync {
    /// Handles one event, for the purposes in `flags`. Unless the event says otherwise, it happens
    /// now and on the calling thread.
    ///
    /// For a [`Complete`](super::Phase::Complete) event without a duration, the result is passed
    /// to [`complete`](Self::complete) later. Otherwise it is ignored.
    fn add(&self, category: &'static Category, flags: Flags, event: &TraceEvent<'_>) -> Handle;

    /// Ends a span, on the thread that added it. With no `duration`, it ends now.
    fn complete(&self, handle: Handle, duration: Option<Duration>);
}

/// A [`Tracer`]'s own number for a span that has not ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handle(pub u64);

/// Hears when tracing starts and stops. See [`add_observer`](super::add_observer).
///
/// Tracing runs while a tracer is installed and some filter is set. Replacing the tracer is a stop
/// and a start. Calls come one at a time, on the thread that makes the change, and may report
/// events or make further changes.
pub trait Observer: Send + Sync {
    /// Tracing has started, and the categories are on.
    fn on_start(&self) {}

    /// Tracing is about to stop. The categories are still on.
    fn on_stop(&self) {}

    /// Report whatever is being held back: the filters or the tracer are about to change, or
    /// [`flush`](super::flush) was called.
    fn flush(&self) {}
}
