//! The event callback and the OS exporter, which run on the thread that reports the event.

use std::cell::{Cell, RefCell};

use crate::guarded::Guarded;
use crate::{Flags, Phase, Thread, TraceEvent};

/// The flags whose events go to a hook.
pub(crate) const HOOKED: Flags = Flags::from_bits(Flags::CALLBACK.bits() | Flags::OS_EXPORT.bits());

pub(super) type Hook = dyn Fn(&TraceEvent<'_>) + Send + Sync;

/// Each hook, with the flag that it serves.
pub(super) type Hooks = Vec<(Flags, Guarded<Hook>)>;

/// One thread's calls to the hooks. They see a span as a `Begin` and an `End`.
#[derive(Default)]
pub(super) struct HookCaller {
    inside_hook: Cell<bool>,
    open: RefCell<Vec<OpenSpan>>,
}

struct OpenSpan {
    serial: u32,
    category: String,
    name: String,
    thread: Thread,
    start: u64,
}

impl HookCaller {
    pub(super) fn open_spans(&self) -> usize {
        self.open.borrow().len()
    }

    #[inline]
    pub(super) fn call(&self, hooks: &Hooks, flags: Flags, event: &TraceEvent<'_>) {
        if !flags.intersects(HOOKED) || self.inside_hook.replace(true) {
            return;
        }
        let (thread, time) = event.place();
        for (_, hook) in hooks.iter().filter(|(served, _)| flags.intersects(*served)) {
            hook.call(|hook| hook(&event.thread(thread).time_nanos(time)));
        }
        self.inside_hook.set(false);
    }

    pub(super) fn open(&self, hooks: &Hooks, flags: Flags, serial: u32, event: &TraceEvent<'_>) {
        let (thread, start) = event.place();
        let (category, name) = (event.category.into(), event.name.into());
        self.open.borrow_mut().push(OpenSpan { serial, category, name, thread, start });
        let begin = TraceEvent { phase: Phase::Begin, ..*event };
        self.call(hooks, flags, &begin.thread(thread).time_nanos(start));
    }

    #[inline(never)]
    pub(super) fn close(
        &self,
        hooks: &Hooks,
        flags: Flags,
        serial: u32,
        duration: Option<u64>,
        given_end: Option<&TraceEvent<'_>>,
    ) {
        let index = self.open.borrow().iter().rposition(|span| span.serial == serial);
        let Some(span) = index.map(|index| self.open.borrow_mut().remove(index)) else { return };
        let end = TraceEvent::new(Phase::End, &span.category, &span.name)
            .thread(span.thread)
            .time_nanos(duration.map(|duration| span.start.saturating_add(duration)));
        self.call(hooks, flags, given_end.unwrap_or(&end));
    }
}
