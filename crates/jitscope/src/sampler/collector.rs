//! Turns the rings' entries into events.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::libraries::LibraryWatch;
use super::thread::{Entry, ThreadState};
use crate::clock::Timestamp;
use crate::dispatch::TickSource;
use crate::event::{CodeAddr, LostTicks, Sampling, Tick, Wait};
use crate::sync::lock;
use crate::{Dispatcher, Event};

/// At most this much is lost when the process is killed.
const COLLECTION_PERIOD: Duration = Duration::from_millis(25);

thread_local! {
    static REPORTING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Debug)]
pub(super) struct Collector {
    pub interval: Duration,
    dispatcher: Arc<Dispatcher>,
    origin_nanos: u64,
    process: u32,
    stopped: AtomicBool,
    threads: Mutex<Vec<Arc<ThreadState>>>,
    /// Held while ticks are reported, so that a change to code cannot overtake them.
    reporter: Mutex<Reporter>,
}

#[derive(Debug, Default)]
struct Reporter {
    libraries: LibraryWatch,
    log_position: Option<u64>,
    frames: Vec<CodeAddr>,
}

impl Collector {
    pub fn start(dispatcher: Arc<Dispatcher>, interval: Duration, origin_nanos: u64) -> Arc<Self> {
        dispatcher.emit(|| Sampling::new(interval).call_sites(true));
        let collector = Arc::new(Self {
            interval,
            dispatcher,
            origin_nanos,
            process: std::process::id(),
            stopped: AtomicBool::new(false),
            threads: Mutex::default(),
            reporter: Mutex::default(),
        });
        collector.dispatcher.add_tick_source(Arc::downgrade(&collector) as Weak<dyn TickSource>);
        collector
    }

    /// The body of the sampler's own thread.
    pub fn run(&self) {
        while !self.stopped.load(Ordering::Acquire) {
            std::thread::park_timeout(COLLECTION_PERIOD);
            self.flush();
        }
        self.report();
        self.dispatcher.emit(|| Event::SamplingStopped);
        self.dispatcher.flush();
    }

    pub fn add(&self, thread: Arc<ThreadState>) {
        lock(&self.threads).push(thread);
    }

    pub fn flush(&self) {
        self.report();
        self.dispatcher.flush();
    }

    pub fn stop(&self) {
        lock(&self.threads).iter().for_each(|thread| thread.stopped.store(true, Ordering::Release));
        self.stopped.store(true, Ordering::Release);
    }

    pub fn is_in_its_process(&self) -> bool {
        self.process == std::process::id()
    }

    /// Whether the caller is a listener that is being told of a tick.
    pub fn is_reporting() -> bool {
        REPORTING.get()
    }

    fn report_thread(&self, thread: &ThreadState, reporter: &mut Reporter) {
        let Reporter { log_position, frames, .. } = reporter;
        let timestamp = |nanos: u64| Timestamp(nanos.saturating_sub(self.origin_nanos) / 1000);
        let interval = self.interval.as_nanos() as u64;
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
        let mut busy = Vec::new();
        lock(&self.threads).retain(|thread| {
            let ended = thread.ended.load(Ordering::Acquire);
            busy.extend((ended || !thread.ring.is_empty()).then(|| thread.clone()));
            !ended
        });
        if !busy.is_empty() {
            reporter.libraries.report_new(&self.dispatcher);
        }
        busy.iter().for_each(|thread| self.report_thread(thread, &mut reporter));
        drop(reporter);
        REPORTING.set(false);
    }
}
