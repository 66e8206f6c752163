//! The caller's receiver of events, which may ask for no more.

use std::ops::ControlFlow;

use jitscope::Event;

pub(crate) struct Sink<'s> {
    take: &'s mut dyn FnMut(&Event<'_>) -> ControlFlow<()>,
    /// Whether it has asked for no more events.
    pub is_stopped: bool,
}

impl<'s> Sink<'s> {
    pub fn new(take: &'s mut dyn FnMut(&Event<'_>) -> ControlFlow<()>) -> Self {
        Self { take, is_stopped: false }
    }

    #[inline]
    pub fn send(&mut self, event: &Event<'_>) {
        self.is_stopped = self.is_stopped || (self.take)(event).is_break();
    }
}
