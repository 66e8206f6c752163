//! Turns the rings' entries into events.

use std::cell::Cell;
use std::io;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, TryLockError, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use jitscope_core::clock::{Timestamp, monotonic_nanos};
use jitscope_core::event::{CodeAddr, LostTicks, Sampling, Tick, Wait, WaitSample};
use jitscope_core::internal::{TickDemand, TickSource, is_made_up, lock};
use jitscope_core::{Dispatcher, Event};

use super::demand::{DEFAULT_INTERVAL, Demands, checked_interval};
use super::frame_words;
use super::libraries::LibraryWatch;
use super::overtaking::{Overtaking, PATIENCE_NANOS};
use super::thread::{Entry, ThreadState};

/// At most this much is lost when the process is killed.
const COLLECTION_PERIOD: Duration = Duration::from_millis(25);
/// How long a ring lasts if nothing empties it.
const RING_LASTS: Duration = Duration::from_millis(200);
const RETRY_AFTER: Duration = Duration::from_micros(20);

thread_local! {
    static REPORTING: Cell<bool> = const { Cell::new(false) };
}

/// Keeps a [`Sampler`](super::Sampler) running until it is dropped, on any thread.
///
/// The first demand sets the rate and later ones share it, because a listener weighs every tick
/// between `SamplingStarted` and `SamplingStopped` alike.
///
/// ```
/// use std::sync::Arc;
/// use std::time::Duration;
/// use jitscope::sampler::{Options, Sampler};
///
/// let sampler = Sampler::start(Arc::default(), Options::new().on_demand(true))?;
/// let _thread = sampler.sample_this_thread()?;
///
/// let first = sampler.demand(Duration::from_micros(250))?;
/// let second = sampler.demand(Duration::from_millis(5))?;
/// assert_eq!(second.interval(), first.interval());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "the demand ends when this is dropped"]
pub struct Demand {
    collector: Arc<Collector>,
    interval: Duration,
}

#[derive(Debug)]
pub(super) struct Collector {
    /// How many samples a thread's ring holds, with stacks of half the greatest depth.
    pub ring_samples: u32,
    dispatcher: Arc<Dispatcher>,
    origin_nanos: u64,
    wait_stacks: bool,
    process: u32,
    own_thread: OnceLock<Thread>,
    demands: Mutex<Demands>,
    threads: Mutex<Threads>,
    libraries: LibraryWatch,
    /// Held while ticks are reported, so that a change to code does not overtake them.
    reporter: Mutex<Reporter>,
    overtaking: Overtaking,
}

#[derive(Debug, Default)]
struct Threads {
    list: Vec<Arc<ThreadState>>,
    /// What they are sampled at. It follows the demands at the end of each report.
    interval: Option<Duration>,
}

#[derive(Debug, Default)]
struct Reporter {
    log_position: Option<u64>,
    frames: Vec<CodeAddr>,
    /// How many the present report has passed on.
    samples: u64,
}

impl Demand {
    /// The time between samples, which stays the same while this lives.
    pub fn interval(&self) -> Duration {
        self.interval
    }

    /// `None` if the sampler has stopped.
    pub(super) fn new(
        collector: Arc<Collector>,
        interval: Option<Duration>,
    ) -> io::Result<Option<Self>> {
        let wish = interval.map(checked_interval).transpose()?;
        let interval = collector.change_demands(|demands| demands.add(wish)).flatten();
        Ok(interval.map(|interval| Self { collector, interval }))
    }
}

impl Drop for Demand {
    fn drop(&mut self) {
        self.collector.change_demands(Demands::remove);
    }
}

impl Collector {
    pub fn start(
        dispatcher: Arc<Dispatcher>,
        interval: Duration,
        on_demand: bool,
        wait_stacks: bool,
        origin_nanos: u64,
    ) -> Arc<Self> {
        // A demand may ask for any rate.
        let planned = if on_demand { interval.min(DEFAULT_INTERVAL) } else { interval };
        let collector = Arc::new(Self {
            ring_samples: (RING_LASTS.as_nanos() / planned.as_nanos()).max(8) as u32,
            dispatcher,
            origin_nanos,
            wait_stacks,
            process: std::process::id(),
            own_thread: OnceLock::new(),
            demands: Mutex::new(Demands::new(interval, on_demand)),
            threads: Mutex::default(),
            libraries: LibraryWatch::default(),
            reporter: Mutex::default(),
            overtaking: Overtaking::default(),
        });
        collector.follow_demands();
        collector.dispatcher.tick_sources().add(Arc::downgrade(&collector) as Weak<dyn TickSource>);
        collector
    }

    /// The body of the sampler's own thread.
    pub fn run(&self) {
        loop {
            let demands = lock(&self.demands);
            let (interval, is_closed) = (demands.interval(), demands.is_closed());
            drop(demands);
            match interval {
                _ if is_closed => return self.flush(),
                Some(interval) => {
                    thread::park_timeout(COLLECTION_PERIOD.min(interval * self.ring_samples / 2));
                }
                None => thread::park(),
            }
            self.flush();
        }
    }

    pub fn runs_on(&self, thread: Thread) {
        self.own_thread.get_or_init(|| thread);
    }

    /// Called on the thread itself.
    pub fn add(&self, thread: Arc<ThreadState>) {
        let mut threads = lock(&self.threads);
        match threads.interval {
            Some(interval) => thread.start(interval),
            // No report comes to forget them.
            None => threads.list.retain(|thread| !thread.ended.load(Ordering::Acquire)),
        }
        threads.list.push(thread);
    }

    pub fn flush(&self) {
        self.report();
        self.dispatcher.flush();
    }

    pub fn stop(&self) {
        lock(&self.demands).close();
        self.wake();
    }

    /// The change holds on return, unless the caller is a listener: then the sampler's own thread
    /// sees to it. A forked child gets `None`.
    pub fn change_demands<R>(&self, change: impl FnOnce(&mut Demands) -> R) -> Option<R> {
        let result = self.is_in_its_process().then(|| change(&mut lock(&self.demands)))?;
        self.report();
        self.wake();
        Some(result)
    }

    pub fn is_in_its_process(&self) -> bool {
        self.process == std::process::id() && !crate::system::has_lost_its_threads()
    }

    /// Whether the caller is a listener that is being told of a tick.
    pub fn is_reporting() -> bool {
        REPORTING.get()
    }

    fn started(&self, interval: Duration) -> Event<'static> {
        Sampling::new(interval).call_sites(true).wait_stacks(self.wait_stacks).into()
    }

    fn wake(&self) {
        if let Some(thread) = self.own_thread.get() {
            thread.unpark();
        }
    }

    fn reporter_by(&self, deadline: u64) -> Option<MutexGuard<'_, Reporter>> {
        loop {
            match self.reporter.try_lock() {
                Ok(reporter) => return Some(reporter),
                Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) if monotonic_nanos() > deadline => return None,
                Err(TryLockError::WouldBlock) => thread::sleep(RETRY_AFTER),
            }
        }
    }

    /// Returns whether it got through all of them by the deadline.
    fn report_ticks(&self, reporter: &mut Reporter, deadline: u64) -> bool {
        let start = monotonic_nanos();
        let has_ended = |thread: &ThreadState| thread.ended.load(Ordering::Acquire);
        let mut threads = lock(&self.threads);
        let mut busy = Vec::new();
        if threads.interval.is_some() {
            threads.list.retain(|thread| {
                let (ended, is_empty) = (has_ended(thread), thread.ring.is_empty());
                busy.extend((ended || !is_empty).then(|| thread.clone()));
                !ended || !is_empty
            });
        }
        let interval = threads.interval.unwrap_or_default();
        drop(threads);
        if !busy.is_empty() {
            self.libraries.report_new(&self.dispatcher);
        }
        reporter.samples = 0;
        let is_done = busy.iter().all(|it| self.report_thread(it, interval, reporter, deadline));
        if is_done {
            self.overtaking.caught_up(start, reporter.samples);
            self.follow_demands();
        }
        is_done
    }

    fn follow_demands(&self) {
        let wanted = lock(&self.demands).interval();
        let mut threads = lock(&self.threads);
        let before = std::mem::replace(&mut threads.interval, wanted);
        if before == wanted {
            return;
        }
        for thread in threads.list.iter().filter(|thread| !thread.ended.load(Ordering::Acquire)) {
            match wanted {
                Some(interval) => thread.resume(interval),
                None => thread.pause(),
            }
        }
        drop(threads);
        if before.is_some() {
            self.dispatcher.emit(|| Event::SamplingStopped);
        }
        if let Some(interval) = wanted {
            self.dispatcher.emit(|| self.started(interval));
        }
    }

    fn report_thread(
        &self,
        thread: &ThreadState,
        interval: Duration,
        reporter: &mut Reporter,
        deadline: u64,
    ) -> bool {
        let Reporter { log_position, frames, samples } = reporter;
        let timestamp = |nanos: u64| Timestamp(nanos.saturating_sub(self.origin_nanos) / 1000);
        let interval = interval.as_nanos() as u64;
        let has_time = || monotonic_nanos() <= deadline;
        let is_done = thread.ring.drain_while(has_time, frames, CodeAddr, |head, frames| {
            let entry = Entry::from(head);
            *samples += 1;
            // The ticks end now, one interval apart, and the wait came before them.
            let first_tick = entry.nanos.saturating_sub(entry.ticks.saturating_sub(1) * interval);
            if entry.waited_nanos >= 1000 {
                let start = timestamp(first_tick.saturating_sub(entry.waited_nanos));
                let duration = Duration::from_micros(entry.waited_nanos / 1000);
                self.dispatcher.emit(|| Wait::new(start, duration).thread(thread.id));
            }
            if let Some(position) = entry
                .log_position
                .filter(|&position| log_position.replace(position) != Some(position))
            {
                self.dispatcher.emit(|| Event::LogPosition(position));
            }
            frame_words::resolve(frames, &self.dispatcher);
            let (pc, frames, top_of_stack) = match frames.split_first() {
                Some((&first, callers)) if entry.is_complete => (first, callers, None),
                _ => (entry.pc, &frames[..], entry.top_of_stack),
            };
            let stack = frames
                .iter()
                .copied()
                .chain([pc])
                .chain(top_of_stack)
                .filter(|&it| !is_made_up(it));
            if self.overtaking.falsifies(entry.nanos, stack) {
                thread.lost.fetch_add(entry.ticks, Ordering::Relaxed);
                return;
            }
            let tick = Tick::new(pc, entry.state).frames(frames).thread(thread.id);
            let tick = tick.top_of_stack(top_of_stack).callback(entry.callback);
            if entry.blocked_micros > 0 {
                let duration = Duration::from_micros(entry.blocked_micros);
                self.dispatcher
                    .emit(|| WaitSample::new(tick.time(timestamp(first_tick)), duration));
            }
            for index in 0..entry.ticks {
                self.dispatcher.emit(|| tick.time(timestamp(first_tick + index * interval)));
            }
        });
        if let lost @ 1.. = thread.lost.swap(0, Ordering::Relaxed) {
            self.dispatcher.emit(|| LostTicks::new(lost));
        }
        is_done
    }
}

impl TickSource for Collector {
    fn report(&self) {
        if !self.is_in_its_process() || REPORTING.replace(true) {
            return;
        }
        self.report_ticks(&mut lock(&self.reporter), u64::MAX);
        REPORTING.set(false);
    }

    fn report_before(&self, change: &Event<'_>) {
        if !self.is_in_its_process() || REPORTING.replace(true) {
            return;
        }
        let deadline = monotonic_nanos() + PATIENCE_NANOS;
        let is_in_order = !self.overtaking.listeners_are_slow()
            && self
                .reporter_by(deadline)
                .is_some_and(|mut it| self.report_ticks(&mut it, deadline));
        if !is_in_order {
            self.overtaking.add(change);
        }
        REPORTING.set(false);
    }

    fn introduce(&self, tell: &mut dyn FnMut(&Event<'_>)) {
        if !self.is_in_its_process() {
            return;
        }
        let interval = lock(&self.threads).interval;
        interval.into_iter().for_each(|interval| tell(&self.started(interval)));
        self.libraries.repeat(tell);
    }

    fn demand(self: Arc<Self>, interval: Option<Duration>) -> io::Result<Option<TickDemand>> {
        Ok(Demand::new(self, interval)?.map(|demand| Box::new(demand) as TickDemand))
    }
}
