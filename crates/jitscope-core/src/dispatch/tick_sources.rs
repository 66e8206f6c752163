//! The samplers that report to one dispatcher.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use arc_swap::ArcSwap;

use crate::Event;
use crate::event::Code;

/// A sampler, as a dispatcher sees it.
pub trait TickSource: Send + Sync {
    /// Reports the ticks that it holds, however long that takes.
    fn report(&self);

    /// Reports them before the code that they refer to changes, unless the listeners are slow.
    fn report_before(&self, change: &Event<'_>);

    /// Tells a new listener what the others have heard: the interval and the libraries.
    fn introduce(&self, tell: &mut dyn FnMut(&Event<'_>));

    /// Asks for ticks while the result lives. Returns `None` if the source has stopped for good.
    fn demand(self: Arc<Self>, interval: Option<Duration>) -> io::Result<Option<TickDemand>>;
}

/// Keeps a source's ticks coming until it is dropped.
pub type TickDemand = Box<dyn Send + Sync>;

#[derive(Default)]
pub struct TickSources {
    list: ArcSwap<Vec<Weak<dyn TickSource>>>,
    has_any: AtomicBool,
}

impl TickSources {
    pub fn add(&self, source: Weak<dyn TickSource>) {
        self.list.rcu(|sources| {
            let alive = sources.iter().filter(|source| source.strong_count() > 0);
            alive.chain([&source]).cloned().collect::<Vec<_>>()
        });
        self.has_any.store(true, Ordering::Release);
    }

    #[inline]
    pub fn report_before(&self, event: &Event<'_>) {
        if self.has_any.load(Ordering::Acquire) && changes_code(event) {
            self.each(|source| source.report_before(event));
        }
    }

    pub fn report(&self) {
        self.each(|source| source.report());
    }

    pub fn introduce(&self, tell: &mut dyn FnMut(&Event<'_>)) {
        self.each(|source| source.introduce(tell));
    }

    /// One demand for each sampler.
    pub fn demand(&self, interval: Option<Duration>) -> io::Result<Vec<TickDemand>> {
        let sources = self.list.load_full();
        let alive = sources.iter().filter_map(Weak::upgrade);
        alive.filter_map(|source| source.demand(interval).transpose()).collect()
    }

    fn each(&self, call: impl FnMut(Arc<dyn TickSource>)) {
        self.list.load().iter().filter_map(Weak::upgrade).for_each(call);
    }
}

fn changes_code(event: &Event<'_>) -> bool {
    use Event::*;
    matches!(
        event,
        CodeCreated(Code { made_up: false, .. })
            | CallbackCreated(_)
            | CodeMoved(_)
            | CodeDeleted(_)
            | MovingGcStarted
            | Deoptimized(_)
    )
}
