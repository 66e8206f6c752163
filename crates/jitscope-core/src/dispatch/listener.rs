use std::any::Any;
use std::error::Error;
use std::fmt;

use crate::Event;

/// Why a listener cannot go on.
pub type ListenerError = Box<dyn Error + Send + Sync>;

/// Hears the events of the dispatchers that it has joined.
///
/// It is called on the thread that reports the event, which may be any thread and several at once.
/// No lock of the dispatcher is held, so it may report events and add or remove listeners. If it
/// returns an error or panics, it is removed and the others carry on.
///
/// A sampler holds other threads' changes to code back while it reports ticks, but not for long: if a
/// listener is slow, the changes go ahead, and the ticks in the changed code are reported as lost.
pub trait Listener: Send + Sync {
    /// Handles one event. Ignore the ones you do not know.
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError>;

    /// Passes on whatever is buffered. Called by [`Dispatcher::flush`](crate::Dispatcher::flush)
    /// and when the listener is removed.
    fn flush(&self) -> Result<(), ListenerError> {
        Ok(())
    }

    /// What a [`Failure`] calls this listener.
    fn name(&self) -> &str {
        std::any::type_name::<Self>()
    }
}

/// A listener failed and was removed.
#[derive(Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The listener's [`name`](Listener::name).
    pub listener: String,
    /// Its error, or the message of its panic.
    pub error: ListenerError,
    /// Whether it panicked.
    pub panicked: bool,
}

impl Failure {
    /// The failure of a callback that panicked, for the other crates behind `jitscope`.
    #[doc(hidden)]
    pub fn of_panic(listener: &str, message: String) -> Self {
        Self { listener: listener.into(), error: message.into(), panicked: true }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.panicked { "panicked" } else { "failed" };
        write!(f, "{} {verb}: {}", self.listener, self.error)
    }
}

impl Error for Failure {}

/// The text that a panic was raised with.
pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
