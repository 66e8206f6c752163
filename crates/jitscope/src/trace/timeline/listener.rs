use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::{fmt, io};

use super::track::{CATEGORIES, Wanted};
use super::{Samples, Timeline};
use crate::sync::lock;
use crate::trace::codec::EventLog;
use crate::trace::stream_clock::StreamClock;
use crate::trace::{Category, Observer, binding, control};
use crate::{Event, Listener, ListenerError, clock};

/// Feeds a running VM's events through a [`Timeline`] to the installed tracer.
///
/// It follows the VM's code even while tracing is off, so that a trace that starts later can name
/// its samples. An event without a time is put at the present, on the thread that reports it.
///
/// ```
/// use jitscope::Dispatcher;
/// use jitscope::trace::{Thread, Timeline, TimelineListener};
///
/// let dispatcher = Dispatcher::new();
/// dispatcher.add(TimelineListener::new(Timeline::new(Thread::current())));
/// ```
pub struct TimelineListener {
    timeline: Mutex<Timeline<'static>>,
    categories: [&'static Category; CATEGORIES.len()],
    allowed: Wanted,
    /// Which tracer the samples so far went to.
    generation: AtomicU64,
}

impl TimelineListener {
    /// Makes `timeline` live. Add the result to the VM's dispatcher.
    pub fn new(mut timeline: Timeline<'static>) -> Arc<Self> {
        timeline.is_live = true;
        timeline.clock = StreamClock::starting_at(clock::origin_nanos());
        let listener = Arc::new(Self {
            allowed: timeline.wanted,
            generation: AtomicU64::new(0),
            timeline: Mutex::new(timeline),
            categories: CATEGORIES.map(Category::get),
        });
        control::enlist(&listener);
        listener
    }

    fn run(&self, step: impl FnOnce(&mut Timeline<'static>, &mut EventLog) -> io::Result<()>) {
        let mut log = EventLog::default();
        let mut timeline = lock(&self.timeline);
        // Each trace needs a profile of its own, from its first sample on.
        let generation = binding::generation();
        if self.generation.swap(generation, Ordering::Relaxed) != generation {
            timeline.samples = Samples::default();
        }
        timeline.wanted = std::array::from_fn(|n| self.allowed[n] && self.categories[n].is_on());
        // Writing to memory cannot fail.
        let _ = step(&mut timeline, &mut log);
        // The tracer may call back into the VM.
        drop(timeline);
        for decoded in log.iter() {
            let category = self.categories.iter().find(|it| it.name() == decoded.head.category);
            if let Some(category) = category {
                category.add(&decoded.event());
            }
        }
    }
}

impl Listener for TimelineListener {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        self.run(|timeline, log| timeline.add(event, log));
        Ok(())
    }

    fn flush(&self) -> Result<(), ListenerError> {
        Observer::flush(self);
        Ok(())
    }
}

impl Observer for TimelineListener {
    fn on_stop(&self) {
        self.run(|timeline, log| timeline.finish(log));
    }

    fn flush(&self) {
        self.run(|timeline, log| timeline.flush_samples(log));
    }
}

impl fmt::Debug for TimelineListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TimelineListener").finish_non_exhaustive()
    }
}
