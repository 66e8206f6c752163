//! Each thread's link to the installed tracer.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::event::{METADATA_CATEGORY, THREAD_NAME};
use super::guarded::Guarded;
use super::recorder::ThreadWriter;
use super::slot::{Slot, View};
use super::{Arg, Category, Flags, Handle, Phase, Recorder, TraceEvent, Tracer};

type Installed = Option<Arc<Guarded<dyn Tracer>>>;

static INSTALLED: LazyLock<Slot<Installed>> = LazyLock::new(Slot::default);

thread_local! {
    static BINDING: View<Binding> = const { View::new() };
    static GIVEN_THREAD_NAME: RefCell<Option<String>> = const { RefCell::new(None) };
    static INSIDE_TRACER: Cell<bool> = const { Cell::new(false) };
}

pub(super) enum Binding {
    Nobody,
    /// A [`Recorder`] is bypassed, to save finding the thread's buffer for every event.
    Recorder(Rc<ThreadWriter>),
    Tracer(Arc<Guarded<dyn Tracer>>),
}

pub(super) fn set_tracer(tracer: Option<Arc<dyn Tracer>>) {
    INSTALLED.replace(tracer.map(|tracer| Arc::new(Guarded::new("tracer", tracer))));
    let _ = BINDING.try_with(View::clear);
}

/// Returns a number that changes whenever the tracer does.
pub(super) fn generation() -> u64 {
    INSTALLED.generation()
}

#[inline]
pub(super) fn current() -> Rc<Binding> {
    let bind_and_introduce = |installed| {
        let binding = Binding::to(installed);
        binding.introduce_thread();
        binding
    };
    let kept = BINDING.try_with(|view| view.get(&INSTALLED, bind_and_introduce));
    // The thread's binding may be gone while the destructors of other thread-locals still report
    // events.
    kept.unwrap_or_else(|_| View::new().get(&INSTALLED, Binding::to))
}

impl Binding {
    fn to(installed: Installed) -> Self {
        let Some(tracer) = installed else { return Self::Nobody };
        match (&*tracer.inner as &dyn Any).downcast_ref::<Recorder>() {
            Some(recorder) => Self::Recorder(recorder.thread_writer()),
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
            Self::Recorder(writer) => Some(writer.add(category, flags, event)),
            Self::Tracer(tracer) => enter(tracer, |tracer| tracer.add(category, flags, event)),
        }
    }

    #[inline]
    pub(super) fn complete(&self, handle: Handle, duration: Option<Duration>) {
        match self {
            Self::Nobody => {}
            Self::Recorder(writer) => writer.complete(handle, duration),
            Self::Tracer(tracer) => _ = enter(tracer, |tracer| tracer.complete(handle, duration)),
        }
    }

    pub(super) fn rename_thread(&self, name: &str) {
        let _ = GIVEN_THREAD_NAME.try_with(|given| given.replace(Some(name.into())));
        self.report_name(THREAD_NAME, name);
    }

    pub(super) fn report_name(&self, what: &str, name: &str) {
        let category = Category::get(METADATA_CATEGORY);
        let args = [Arg::new("name", name)];
        self.add(category, Flags::ALL, &category.event(Phase::Metadata, what).args(&args));
    }

    fn introduce_thread(&self) {
        let given = GIVEN_THREAD_NAME.try_with(|given| given.borrow().clone()).ok().flatten();
        if let Some(name) = given.or_else(|| std::thread::current().name().map(String::from)) {
            self.report_name(THREAD_NAME, &name);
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
