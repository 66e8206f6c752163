//! What the sampler's thread asks of the isolate's.

use crate::interrupt::Interrupter;

/// What only the isolate's own thread can do.
pub(super) struct Jobs {
    pub interrupter: Interrupter,
    /// Runs once the samples have ended.
    pub after_stop: fn(),
    /// Ends V8's log, and goes on without it.
    pub go_on_light: fn(),
}
