use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use super::Handle;
use super::binding::Binding;

/// The handle of a complete event whose duration is not yet known. Dropping it ends the event.
///
/// It belongs to the thread and the tracer that the event began with, whatever has been switched
/// off or swapped since. For work that moves between threads, use async events.
pub struct Span(Option<(Rc<Binding>, Handle)>);

impl Span {
    /// The handle of an event that nobody wanted.
    pub const OFF: Self = Self(None);

    #[inline]
    pub(super) fn new(binding: Rc<Binding>, handle: Handle) -> Self {
        Self(Some((binding, handle)))
    }

    /// Ends the event now.
    #[inline]
    pub fn end(self) {}

    /// Ends the event this long after it began.
    pub fn set_duration(mut self, duration: Duration) {
        if let Some((binding, handle)) = self.0.take() {
            binding.complete(handle, Some(duration));
        }
    }
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if let Some((binding, handle)) = self.0.take() {
            end_now(binding, handle);
        }
    }
}

#[inline(never)]
fn end_now(binding: Rc<Binding>, handle: Handle) {
    binding.complete(handle, None);
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Span").field(&self.0.as_ref().map(|(_, handle)| handle)).finish()
    }
}
