//! Tells observers when tracing starts and stops.

use std::cell::Cell;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Weak};

use jitscope_core::internal::lock;

use super::Observer;
use super::guarded::Guarded;

#[derive(Default)]
struct State {
    observers: Vec<ObserverRef>,
    is_running: bool,
    /// Whether the observers were last told that tracing runs.
    started: bool,
}

static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

/// Has the observers report what they hold back, such as IC statistics short of a full batch.
pub fn flush() {
    around_change(|| false, || ());
}

/// Adds an observer, which stays until it is dropped. If tracing runs, it is told so at once.
pub fn add_observer<O: Observer + 'static>(observer: &Arc<O>) {
    let _change_lock = ChangeLock::take();
    let (entry, started) = add_without_waiting(observer);
    if started {
        tell(&entry, |observer| observer.on_start());
    }
}

/// Adds an observer without waiting for a change that is under way, as a VM's thread must.
pub(crate) fn add_without_waiting<O: Observer + 'static>(observer: &Arc<O>) -> (ObserverRef, bool) {
    let observer: Weak<dyn Observer> = Arc::<O>::downgrade(observer);
    let entry = ObserverRef(Arc::new(Guarded::new("trace observer", Arc::new(observer))));
    let mut state = lock(&STATE);
    state.observers.retain(|entry| entry.0.inner.strong_count() > 0);
    state.observers.push(entry.clone());
    (entry, state.started)
}

#[derive(Clone)]
pub(crate) struct ObserverRef(Arc<Guarded<Weak<dyn Observer>>>);

/// Calls `apply`, and tells the observers what it changes. They are flushed first, and if
/// `ends_trace` they hear of the stop while the categories are still on.
///
/// A change that an observer makes is applied at once, and is announced by the outer call.
pub(super) fn around_change<R>(ends_trace: impl FnOnce() -> bool, apply: impl FnOnce() -> R) -> R {
    let Some(_change_lock) = ChangeLock::take() else { return apply() };
    if lock(&STATE).started {
        tell_all(|observer| observer.flush());
        if ends_trace() {
            announce(false);
        }
    }
    let result = apply();
    loop {
        let is_running = lock(&STATE).is_running;
        if !announce(is_running) {
            return result;
        }
    }
}

/// Notes whether tracing runs, for [`around_change`] to announce.
pub(super) fn set_running(is_running: bool) {
    lock(&STATE).is_running = is_running;
}

/// Tells the observers unless they know already, and returns whether it did.
fn announce(started: bool) -> bool {
    let is_news = std::mem::replace(&mut lock(&STATE).started, started) != started;
    if is_news {
        tell_all(|observer| if started { observer.on_start() } else { observer.on_stop() });
    }
    is_news
}

fn tell_all(call: impl Fn(&dyn Observer)) {
    let observers = lock(&STATE).observers.clone();
    observers.iter().for_each(|entry| tell(entry, &call));
}

fn tell(entry: &ObserverRef, call: impl Fn(&dyn Observer)) {
    entry.0.call(|observer| observer.upgrade().map(|observer| call(&*observer)));
}

/// The right to change the settings and call observers, which one thread has at a time.
struct ChangeLock {
    _held: MutexGuard<'static, ()>,
}

thread_local!(static HOLDS_CHANGE_LOCK: Cell<bool> = const { Cell::new(false) });

impl ChangeLock {
    /// Returns `None` if the calling thread has it already.
    fn take() -> Option<Self> {
        static CHANGES: Mutex<()> = Mutex::new(());
        (!HOLDS_CHANGE_LOCK.replace(true)).then(|| Self { _held: lock(&CHANGES) })
    }
}

impl Drop for ChangeLock {
    fn drop(&mut self) {
        HOLDS_CHANGE_LOCK.set(false);
    }
}
