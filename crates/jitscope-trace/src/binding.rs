//! Each thread's link to the installed tracer.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::guarded::Guarded;
use super::recorder::Lane;
use super::slot::{Slot, View};
use super::{Category, Flags, Handle, Recorder, Span, TraceEvent, Tracer, names};

type Installed = Option<Arc<Guarded<dyn Tracer>>>;

static INSTALLED: LazyLock<Slot<Installed>> = LazyLock::new(Slot::default);

thread_local! {
    static BINDING: View<Binding> = const { View::new() };
    static INSIDE_TRACER: Cell<bool> = const { Cell::new(false) };
}

pub(super) enum Binding {
    Nobody,
    /// A [`Recorder`] is bypassed, to save finding the thread's buffer for every event.
    Lane(Rc<Lane>),
    Tracer(Arc<Guarded<dyn Tracer>>),
}

pub(super) fn set_tracer(tracer: Option<Arc<dyn Tracer>>) {
    INSTALLED.replace(tracer.map(|tracer| Arc::new(Guarded::new("tracer", tracer))));
    let _ = BINDING.try_with(View::clear);
}

/// Changes whenever the tracer does.
pub(super) fn generation() -> u64 {
    INSTALLED.generation()
}

#[inline]
pub(super) fn current() -> Rc<Binding> {
    let bind_and_introduce = |installed| {
        let binding = Binding::to(installed);
        names::introduce_thread(&binding);
        binding
    };
    let kept = BINDING.try_with(|view| view.get(&INSTALLED, bind_and_introduce));
    // The destructors of other thread-locals can still report events.
    kept.unwrap_or_else(|_| View::new().get(&INSTALLED, Binding::to))
}

pub(super) fn add(category: &'static Category, flags: Flags, event: &TraceEvent<'_>) -> Span {
    let binding = current();
    match binding.add(category, flags, event) {
        Some(handle) if event.is_unfinished() => Span::new(binding, handle),
        _ => Span::OFF,
    }
}

impl Binding {
    fn to(installed: Installed) -> Self {
        let Some(tracer) = installed else { return Self::Nobody };
        match (&*tracer.inner as &dyn Any).downcast_ref::<Recorder>() {
            Some(recorder) => Self::Lane(recorder.lane()),
            None => Self::Tracer(tracer),
        }
    }

    pub(super) fn add(
        &self,
        category: &'static Category,
        flags: Flags,
        event: &TraceEvent<'_>,
    ) -> Option<Handle> {
        match self {
            Self::Nobody => None,
            Self::Lane(lane) => Some(lane.add(category, flags, event)),
            Self::Tracer(tracer) => enter(tracer, |tracer| tracer.add(category, flags, event)),
        }
    }

    #[inline]
    pub(super) fn complete(&self, handle: Handle, duration: Option<Duration>) {
        match self {
            Self::Nobody => {}
            Self::Lane(lane) => lane.complete(handle, duration),
            Self::Tracer(tracer) => _ = enter(tracer, |tracer| tracer.complete(handle, duration)),
        }
    }
}

#[inline(never)]
fn enter<R>(tracer: &Guarded<dyn Tracer>, call: impl FnOnce(&dyn Tracer) -> R) -> Option<R> {
    if INSIDE_TRACER.replace(true) {
        return None;
    }
    let result = tracer.call(call);
    INSIDE_TRACER.set(false);
    result
}
