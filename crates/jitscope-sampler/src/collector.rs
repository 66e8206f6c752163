//! Turns the rings' entries into events.

use std::cell::Cell;
use std::io;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use jitscope_core::clock::Timestamp;
use jitscope_core::event::{CodeAddr, LostTicks, Sampling, Tick, Wait, WaitSample};
use jitscope_core::internal::lock;
use jitscope_core::internal::{TickDemand, TickSource};
use jitscope_core::{Dispatcher, Event};

use super::demand::{DEFAULT_INTERVAL, Demands, checked_interval};
use super::libraries::LibraryWatch;
use super::thread::{Entry, ThreadState};

/// At most this much is lost when the process is killed.
const COLLECTION_PERIOD: Duration = Duration::from_millis(25);
/// How long a ring lasts if nothing empties it.
const RING_LASTS: Duration = Duration::from_millis(200);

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
    /// Held while ticks are reported, so that a change to code cannot overtake them.
    reporter: Mutex<Reporter>,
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
        self.process == std::process::id()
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

    fn report_ticks(&self, reporter: &mut Reporter) {
        let mut threads = lock(&self.threads);
        let Some(interval) = threads.interval else { return };
        let mut busy = Vec::new();
        threads.list.retain(|thread| {
            let ended = thread.ended.load(Ordering::Acquire);
            busy.extend((ended || !thread.ring.is_empty()).then(|| thread.clone()));
            !ended
        });
        drop(threads);
        if !busy.is_empty() {
            self.libraries.report_new(&self.dispatcher);
        }
        busy.iter().for_each(|thread| self.report_thread(thread, interval, reporter));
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

    fn report_thread(&self, thread: &ThreadState, interval: Duration, reporter: &mut Reporter) {
        let Reporter { log_position, frames } = reporter;
        let timestamp = |nanos: u64| Timestamp(nanos.saturating_sub(self.origin_nanos) / 1000);
        let interval = interval.as_nanos() as u64;
        thread.ring.drain(frames, CodeAddr, |head, frames| {
            let entry = Entry::from(head);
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
            let tick = Tick::new(entry.pc, entry.state).frames(frames).thread(thread.id);
            let tick = tick.top_of_stack(entry.top_of_stack).callback(entry.callback);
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
    }
}

impl TickSource for Collector {
    fn report(&self) {
        if !self.is_in_its_process() || REPORTING.replace(true) {
            return;
        }
        let mut reporter = lock(&self.reporter);
        self.report_ticks(&mut reporter);
        self.follow_demands();
        drop(reporter);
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
