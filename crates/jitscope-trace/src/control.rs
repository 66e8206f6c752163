//! Switching tracing on and off.

use std::cell::Cell;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Weak};

use jitscope_core::internal::lock;

use super::category::{self, Filters};
use super::guarded::Guarded;
use super::{Filter, Flags, Observer, Tracer, binding, names};

/// Installs `tracer` and records the categories that `filter` chooses. Returns the tracer that it
/// replaces.
pub fn start(tracer: Arc<dyn Tracer>, filter: impl Into<Filter>) -> Option<Arc<dyn Tracer>> {
    let filter = filter.into();
    change(|settings| {
        settings.tracer = Some(tracer.clone());
        settings.set_filter(Flags::RECORDING, &filter);
    })
}

/// Switches every category off, and removes and returns the tracer.
pub fn stop() -> Option<Arc<dyn Tracer>> {
    change(|settings| *settings = Settings::default())
}

/// Installs `tracer`, keeping the filters as they are. Returns the tracer that it replaces.
pub fn install(tracer: Arc<dyn Tracer>) -> Option<Arc<dyn Tracer>> {
    change(|settings| settings.tracer = Some(tracer.clone()))
}

/// Sets the filter for each of `flags`. Categories stay off while no tracer is installed.
pub fn enable(flags: Flags, filter: impl Into<Filter>) {
    let filter = filter.into();
    change(|settings| settings.set_filter(flags, &filter));
}

/// Clears `flags` in every category.
pub fn disable(flags: Flags) {
    enable(flags, Filter::default());
}

/// Has the observers report what they hold back, such as IC statistics short of a full batch.
pub fn flush() {
    change(|_| ());
}

/// Like [`start`], but takes no trace away from anyone. Returns whether it started.
pub(super) fn start_alone(tracer: Arc<dyn Tracer>, filter: &Filter) -> bool {
    change(|settings| {
        if !settings.is_running() {
            settings.tracer = Some(tracer.clone());
            settings.set_filter(Flags::RECORDING, filter);
        }
    });
    lock(&STATE).settings.has(&*tracer)
}

/// Like [`stop`], unless `tracer` has been replaced.
pub(super) fn stop_own(tracer: &dyn Tracer) {
    change(|settings| {
        if settings.has(tracer) {
            *settings = Settings::default();
        }
    });
}

/// Adds an observer, which stays until it is dropped. If tracing runs, it is told so at once.
pub fn add_observer<O: Observer + 'static>(observer: &Arc<O>) {
    let _turn = Turn::take();
    let (member, started) = enlist(observer);
    if started {
        tell(&member, |observer| observer.on_start());
    }
}

/// Adds an observer without waiting for a change that is under way, as a VM's thread must.
pub(crate) fn enlist<O: Observer + 'static>(observer: &Arc<O>) -> (Member, bool) {
    let observer: Weak<dyn Observer> = Arc::<O>::downgrade(observer);
    let member = Member(Arc::new(Guarded::new("trace observer", Arc::new(observer))));
    let mut state = lock(&STATE);
    state.observers.retain(|member| member.0.inner.strong_count() > 0);
    state.observers.push(member.clone());
    (member, state.started)
}

#[derive(Clone)]
pub(crate) struct Member(Arc<Guarded<Weak<dyn Observer>>>);

#[derive(Default)]
struct State {
    settings: Settings,
    observers: Vec<Member>,
    /// What the observers were last told.
    started: bool,
}

#[derive(Clone, Default)]
struct Settings {
    tracer: Option<Arc<dyn Tracer>>,
    filters: Filters,
}

static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

impl Settings {
    fn set_filter(&mut self, flags: Flags, new: &Filter) {
        for (filter, flag) in self.filters.iter_mut().zip(Flags::EACH) {
            if flags.intersects(flag) {
                filter.clone_from(new);
            }
        }
    }

    fn is_running(&self) -> bool {
        self.tracer.is_some() && !self.filters.iter().all(Filter::is_empty)
    }

    fn has_tracer_of(&self, other: &Self) -> bool {
        other.tracer.as_deref().map_or(self.tracer.is_none(), |tracer| self.has(tracer))
    }

    fn has(&self, tracer: &dyn Tracer) -> bool {
        self.tracer.as_deref().is_some_and(|own| std::ptr::addr_eq(own, tracer))
    }
}

/// Returns the tracer from before. A change that an observer makes is applied at once, and
/// announced by the outer call.
fn change(edit: impl Fn(&mut Settings)) -> Option<Arc<dyn Tracer>> {
    let edited = || {
        let old = lock(&STATE).settings.clone();
        let mut new = old.clone();
        edit(&mut new);
        (old, new)
    };
    let turn = Turn::take();
    if turn.is_some() && lock(&STATE).started {
        tell_all(|observer| observer.flush());
        let (old, new) = edited();
        if !new.is_running() || !new.has_tracer_of(&old) {
            announce(false);
        }
    }

    let (old, new) = edited();
    lock(&STATE).settings = new.clone();
    if !new.has_tracer_of(&old) {
        binding::set_tracer(new.tracer.clone());
        names::introduce_process();
    }
    category::set_filters(if new.is_running() { new.filters } else { Filters::default() });

    while turn.is_some() {
        let running = lock(&STATE).settings.is_running();
        if !announce(running) {
            break;
        }
    }
    old.tracer
}

/// Returns whether this was news.
fn announce(started: bool) -> bool {
    let is_news = std::mem::replace(&mut lock(&STATE).started, started) != started;
    if is_news {
        tell_all(|observer| if started { observer.on_start() } else { observer.on_stop() });
    }
    is_news
}

fn tell_all(call: impl Fn(&dyn Observer)) {
    let observers = lock(&STATE).observers.clone();
    observers.iter().for_each(|member| tell(member, &call));
}

fn tell(member: &Member, call: impl Fn(&dyn Observer)) {
    member.0.call(|observer| observer.upgrade().map(|observer| call(&*observer)));
}

/// The right to change the settings and call observers, which one thread has at a time.
struct Turn {
    _held: MutexGuard<'static, ()>,
}

thread_local!(static HAS_TURN: Cell<bool> = const { Cell::new(false) });

impl Turn {
    /// Returns `None` if the calling thread has it already.
    fn take() -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        (!HAS_TURN.replace(true)).then(|| Self { _held: lock(&TURN) })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        HAS_TURN.set(false);
    }
}
