//! The state that a recorder's thread shares with the threads that report events.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;
use std::{mem, thread};

use jitscope_core::internal::lock;

use super::collector::{Collector, Source};
use super::destinations::Dropped;
use super::hooks::Hooks;
use super::pool::Pool;
use super::ticks::TickSource;
use crate::{Flags, os};

/// What the VM's threads can reach. None of it is held while the sink is called.
pub(super) struct Shared {
    pub pool: Arc<Pool>,
    pub ticks: TickSource,
    pub hooks: Hooks,
    pub dropped: Arc<Dropped>,
    pub new_sources: Mutex<Vec<Source>>,
    pub collector_thread: OnceLock<thread::Thread>,
    /// The words that threads have asked for since the last collection began.
    pub backlog: AtomicUsize,
    pub waking_backlog: usize,
    pub finishing: AtomicBool,
}

impl Shared {
    pub fn run(&self, collector: &Mutex<Collector>, interval: Duration) {
        os::block_signals();
        while !self.finishing.load(Ordering::Acquire) {
            thread::park_timeout(interval);
            drop(self.collect(collector));
        }
        self.collect(collector).finish();
    }

    pub fn collect<'c>(&self, collector: &'c Mutex<Collector>) -> MutexGuard<'c, Collector> {
        let mut collector = lock(collector);
        self.backlog.store(0, Ordering::Relaxed);
        collector.collect(|| mem::take(&mut *lock(&self.new_sources)));
        collector
    }

    #[cold]
    pub fn count_dropped(&self, destinations: Flags) {
        self.dropped.count(destinations);
    }

    /// Waking the collector costs a system call, so it is woken only when there is a good amount to
    /// do.
    pub fn add_backlog(&self, words: usize) {
        if self.backlog.fetch_add(words, Ordering::Relaxed) + words >= self.waking_backlog {
            self.wake_collector();
        }
    }

    fn wake_collector(&self) {
        if let Some(thread) = self.collector_thread.get() {
            thread.unpark();
        }
    }

    pub fn ask_to_finish(&self) {
        self.finishing.store(true, Ordering::Release);
        self.wake_collector();
    }
}
