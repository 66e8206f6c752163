//! Passes each event to every listener.
//!
//! The list of listeners is replaced, never edited, so delivery takes no lock and a callback may
//! change the list.

mod addresses;
mod declarations;
mod listener;
mod retained;
pub(crate) mod source_frames;
pub(crate) mod tick_sources;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use arc_swap::ArcSwap;

use crate::Event;
use crate::own_work::OwnWork;
use crate::sync::lock;
pub use listener::{Failure, Listener, ListenerError, panic_message};
use retained::{Change, Retained};
use source_frames::SourceFrames;
use tick_sources::TickSources;

/// The hub for one VM instance's events. Share it between threads by reference or in an `Arc`.
pub struct Dispatcher {
    /// Someone listens, or code is retained.
    active: AtomicBool,
    /// The members that have caught up.
    live: ArcSwap<Vec<Arc<Member>>>,
    /// All members, including those still being told of live code. Guards changes to `live`.
    members: Mutex<Vec<Arc<Member>>>,
    live_code: LiveCode,
    failures: Mutex<Vec<Failure>>,
    tick_sources: TickSources,
    source_frames: Mutex<SourceFrames>,
}

/// Removes its listener when dropped. See [`Dispatcher::register`].
#[must_use = "the listener is removed when this is dropped"]
pub struct Registration<'d> {
    dispatcher: &'d Dispatcher,
    listener: Arc<dyn Listener>,
}

type Enumerator = dyn Fn(&mut dyn FnMut(&Event<'_>)) + Send + Sync;

enum LiveCode {
    Unknown,
    Enumerated(Box<Enumerator>),
    Retained(Mutex<Retained>),
}

struct Member {
    listener: Arc<dyn Listener>,
    /// Stops deliveries from a list that was loaded before the member left.
    left: AtomicBool,
}

impl Dispatcher {
    /// A dispatcher whose listeners hear only what happens after they join.
    pub fn new() -> Self {
        Self::with_live_code(LiveCode::Unknown)
    }

    /// A dispatcher that asks the VM for its live code whenever a listener joins.
    ///
    /// `enumerate` runs on the joining thread and passes an event for each script and piece of code
    /// to its argument. The listener is already hearing new events by then, so it misses nothing,
    /// but it may hear twice of code made at that moment.
    pub fn with_enumerator(
        enumerate: impl Fn(&mut dyn FnMut(&Event<'_>)) + Send + Sync + 'static,
    ) -> Self {
        Self::with_live_code(LiveCode::Enumerated(Box::new(enumerate)))
    }

    /// A dispatcher that keeps a copy of all scripts, all live code and what the VM has said about
    /// itself, for listeners that join later. They hear of each exactly once. Events are always
    /// built.
    pub fn with_retained_code() -> Self {
        Self::with_live_code(LiveCode::Retained(Mutex::default()))
    }

    /// Reports the event that `build` returns. If nobody wants it, `build` is not called.
    #[inline]
    pub fn emit<'a, E: Into<Event<'a>>>(&self, build: impl FnOnce() -> E) {
        if self.is_active() {
            self.build_and_dispatch(build);
        }
    }

    /// Whether events are wanted. Test this before preparing data that an event will borrow.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.active.load(Ordering::Relaxed)
    }

    /// Adds a listener and tells it of the code that is already live, and of sampling that is under
    /// way. Returns `false`, and does nothing, if it has already been added.
    pub fn add(&self, listener: Arc<dyn Listener>) -> bool {
        let member = Arc::new(Member { listener, left: AtomicBool::new(false) });
        {
            let mut members = lock(&self.members);
            if members.iter().any(|other| other.is(&member.listener)) {
                return false;
            }
            members.push(member.clone());
        }
        let mut tell = |event: &Event<'_>| self.deliver(&member, event);
        match &self.live_code {
            LiveCode::Unknown => self.go_live(&member),
            LiveCode::Enumerated(enumerate) => {
                self.go_live(&member);
                enumerate(&mut tell);
            }
            LiveCode::Retained(retained) => {
                let backlog = lock(retained).open_backlog();
                loop {
                    let mut retained = lock(retained);
                    let changes = retained.drain_backlog(backlog);
                    if changes.is_empty() {
                        break self.go_live(&member);
                    }
                    drop(retained);
                    changes.iter().for_each(|change| change.send(&mut tell));
                }
            }
        }
        self.tick_sources.introduce(&mut tell);
        true
    }

    /// Like [`add`](Self::add), but the listener stays only as long as the result.
    pub fn register(&self, listener: Arc<dyn Listener>) -> Option<Registration<'_>> {
        self.add(listener.clone()).then(|| Registration { dispatcher: self, listener })
    }

    /// Removes and flushes a listener. Returns `false` if it was not there.
    ///
    /// It does not wait for callbacks that are under way on other threads.
    pub fn remove<L: Listener + ?Sized>(&self, listener: &Arc<L>) -> bool {
        let Some(member) = self.take_member(|member| member.is(listener)) else {
            return false;
        };
        if let Err(failure) = member.call(|listener| listener.flush()) {
            lock(&self.failures).push(failure);
        }
        true
    }

    /// Passes every script and piece of live code to `sink`, as for a listener that joins. Returns
    /// `false` if this dispatcher has no way to know them.
    pub fn replay(&self, mut sink: impl FnMut(&Event<'_>)) -> bool {
        match &self.live_code {
            LiveCode::Unknown => return false,
            LiveCode::Enumerated(enumerate) => enumerate(&mut sink),
            LiveCode::Retained(retained) => {
                let snapshot = lock(retained).snapshot();
                snapshot.iter().for_each(|change| change.send(&mut sink));
            }
        }
        true
    }

    /// Asks every listener to pass on what it has buffered.
    pub fn flush(&self) {
        let _own_work = OwnWork::begin();
        for member in self.live.load().iter() {
            if let Err(failure) = member.call(|listener| listener.flush()) {
                self.expel(member, failure);
            }
        }
    }

    /// The listeners that have failed since the last call.
    pub fn take_failures(&self) -> Vec<Failure> {
        std::mem::take(&mut lock(&self.failures))
    }

    /// The samplers that report here, for the other crates behind `jitscope`.
    #[doc(hidden)]
    pub fn tick_sources(&self) -> &TickSources {
        &self.tick_sources
    }

    fn with_live_code(live_code: LiveCode) -> Self {
        Self {
            active: AtomicBool::new(matches!(live_code, LiveCode::Retained(_))),
            live: ArcSwap::default(),
            members: Mutex::default(),
            live_code,
            failures: Mutex::default(),
            tick_sources: TickSources::default(),
            source_frames: Mutex::default(),
        }
    }

    #[cold]
    #[inline(never)]
    fn build_and_dispatch<'a, E: Into<Event<'a>>>(&self, build: impl FnOnce() -> E) {
        self.dispatch(&build().into());
    }

    fn dispatch(&self, event: &Event<'_>) {
        let _own_work = OwnWork::begin();
        self.tick_sources.report_before(event);
        let live = if let LiveCode::Retained(retained) = &self.live_code
            && let Some(change) = Change::of(event)
        {
            // Under the lock, each listener is either in the list or still has a backlog.
            let mut retained = lock(retained);
            retained.apply(change);
            self.live.load()
        } else {
            self.live.load()
        };
        for member in live.iter() {
            self.deliver(member, event);
        }
    }

    #[inline]
    fn deliver(&self, member: &Member, event: &Event<'_>) {
        if !member.left.load(Ordering::Acquire)
            && let Err(failure) = member.call(|listener| listener.on_event(event))
        {
            self.expel(member, failure);
        }
    }

    #[cold]
    fn expel(&self, member: &Member, failure: Failure) {
        if self.take_member(|other| std::ptr::eq(other, member)).is_some() {
            lock(&self.failures).push(failure);
        }
    }

    fn go_live(&self, member: &Arc<Member>) {
        let _members = lock(&self.members);
        if !member.left.load(Ordering::Acquire) {
            self.publish(self.live.load().iter().chain([member]).cloned().collect());
            lock(&self.source_frames).listener_joined();
        }
    }

    /// The member is returned so that its listener is dropped after the lock is released.
    fn take_member(&self, matches: impl Fn(&Member) -> bool) -> Option<Arc<Member>> {
        let mut members = lock(&self.members);
        let index = members.iter().position(|member| matches(member))?;
        let member = members.remove(index);
        member.left.store(true, Ordering::Release);
        let mut live = Vec::clone(&self.live.load());
        live.retain(|other| !Arc::ptr_eq(other, &member));
        self.publish(live);
        Some(member)
    }

    fn publish(&self, live: Vec<Arc<Member>>) {
        let active = !live.is_empty() || matches!(self.live_code, LiveCode::Retained(_));
        self.live.store(Arc::new(live));
        self.active.store(active, Ordering::SeqCst);
    }
}

impl Member {
    fn is<L: ?Sized>(&self, listener: &Arc<L>) -> bool {
        std::ptr::addr_eq(Arc::as_ptr(&self.listener), Arc::as_ptr(listener))
    }

    #[inline]
    fn call(
        &self,
        callback: impl FnOnce(&dyn Listener) -> Result<(), ListenerError>,
    ) -> Result<(), Failure> {
        let (error, panicked) = match catch_unwind(AssertUnwindSafe(|| callback(&*self.listener))) {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(error)) => (error, false),
            Err(payload) => (panic_message(&*payload).into(), true),
        };
        Err(Failure { listener: self.listener.name().to_owned(), error, panicked })
    }
}

impl Default for Dispatcher {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Dispatcher {
    fn drop(&mut self) {
        self.flush();
    }
}

impl fmt::Debug for Dispatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let live = self.live.load();
        let names: Vec<_> = live.iter().map(|member| member.listener.name()).collect();
        f.debug_struct("Dispatcher").field("listeners", &names).finish_non_exhaustive()
    }
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        self.dispatcher.remove(&self.listener);
    }
}
