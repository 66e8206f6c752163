use std::sync::{Arc, Mutex, MutexGuard};
use std::{fmt, io, mem};

use jitscope_core::internal::lock;
use jitscope_core::{Event, Listener, ListenerError, clock};

use super::Timeline;
use super::track::{CATEGORIES, Wanted};
use crate::codec::EventLog;
use crate::stream_clock::StreamClock;
use crate::{Category, Observer, binding, observers};

/// Feeds a running VM's events through a [`Timeline`] to the installed tracer.
///
/// It follows the VM's code even while tracing is off, so that a trace that starts later can name
/// its samples. An event without a time is put at the present, on the thread that reports it.
/// A sample belongs to the thread that it names, or else to the timeline's.
///
/// ```
/// use jitscope::Dispatcher;
/// use jitscope::trace::{Thread, Timeline, TimelineListener};
///
/// let dispatcher = Dispatcher::new();
/// dispatcher.add(TimelineListener::new(Timeline::new(Thread::current())));
/// ```
pub struct TimelineListener {
    state: Mutex<State>,
    categories: [&'static Category; CATEGORIES.len()],
    allowed: Wanted,
}

/// The tracer may call back into the VM, so it is never called with this locked.
struct State {
    timeline: Timeline<'static>,
    /// Which tracer the samples so far went to.
    generation: u64,
    /// Samples must reach the tracer in order, so one thread at a time sends all that gather here.
    outbox: EventLog,
    sending: bool,
}

impl TimelineListener {
    /// Makes `timeline` live. Add the result to the VM's dispatcher.
    pub fn new(mut timeline: Timeline<'static>) -> Arc<Self> {
        timeline.is_live = true;
        timeline.clock = StreamClock::starting_at(clock::origin_nanos());
        let allowed = timeline.wanted;
        let state = State { timeline, generation: 0, outbox: EventLog::default(), sending: false };
        let categories = CATEGORIES.map(Category::get);
        let listener = Arc::new(Self { state: Mutex::new(state), categories, allowed });
        observers::add_without_waiting(&listener);
        listener
    }

    fn prepared(&self) -> MutexGuard<'_, State> {
        let (mut state, generation) = (lock(&self.state), binding::generation());
        // Each trace needs a profile of its own, from its first sample on.
        if mem::replace(&mut state.generation, generation) != generation {
            state.timeline.samples.clear();
        }
        state.timeline.wanted =
            std::array::from_fn(|n| self.allowed[n] && self.categories[n].is_on());
        state
    }

    fn run_in_order(&self, step: impl FnOnce(&mut Timeline<'_>, &mut EventLog) -> io::Result<()>) {
        let mut state = self.prepared();
        let State { timeline, outbox, .. } = &mut *state;
        // Writing to memory cannot fail.
        let _ = step(timeline, outbox);
        while !state.sending && state.outbox.size() > 0 {
            let log = mem::take(&mut state.outbox);
            state.sending = true;
            drop(state);
            self.send(&log);
            state = lock(&self.state);
            state.sending = false;
        }
    }

    fn send(&self, log: &EventLog) {
        for decoded in log.iter() {
            let category = self.categories.iter().find(|it| it.name() == decoded.head.category);
            // A thread's name is in no category of ours, and goes with the samples.
            let is_name = decoded.head.category == "__metadata";
            let any_on = || self.categories.iter().find(|it| is_name && it.is_on());
            if let Some(category) = category.or_else(any_on) {
                category.add(&decoded.event());
            }
        }
    }
}

impl Listener for TimelineListener {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        match event {
            Event::Tick(_) | Event::Waited(_) | Event::SamplingStopped => {
                self.run_in_order(|timeline, log| timeline.add(event, log));
            }
            // The commonest event has no place on the timeline.
            Event::Ic(_) => {}
            _ => {
                let mut log = EventLog::default();
                self.prepared().timeline.add(event, &mut log)?;
                self.send(&log);
            }
        }
        Ok(())
    }

    fn flush(&self) -> Result<(), ListenerError> {
        Observer::flush(self);
        Ok(())
    }
}

impl Observer for TimelineListener {
    fn on_stop(&self) {
        self.run_in_order(|timeline, log| timeline.finish(log));
    }

    fn flush(&self) {
        self.run_in_order(|timeline, log| timeline.flush_samples(log));
    }
}

impl fmt::Debug for TimelineListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TimelineListener").finish_non_exhaustive()
    }
}
