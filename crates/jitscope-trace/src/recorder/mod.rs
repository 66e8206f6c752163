//! The built-in tracer.
//!
//! ```text
//! a VM's thread:        lane ─► its queue in the pool
//! the recorder's thread:        collector ─► assembler ─► destinations: a sink, or a store
//! ```

mod assembler;
mod builder;
mod collector;
mod destinations;
mod hooks;
mod lane;
mod pool;
mod record;
mod relayed;
mod store;
mod stream;
mod ticks;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io, mem};

use jitscope_core::internal::lock;

use super::{Category, Flags, Handle, Sink, Thread, TraceEvent, Tracer, control, os, primitives};
pub use builder::RecorderBuilder;
use collector::{Collector, Source};
use destinations::{Dropped, Recording};
pub(super) use hooks::HOOKED;
use hooks::Hooks;
pub(super) use lane::Lane;
use pool::Pool;
use store::{Store, WhenFull};
use stream::Stream;
use ticks::TickSource;

/// The built-in [`Tracer`]. Each thread writes to a buffer of its own, and never waits.
///
/// The constructor says where [`Flags::RECORDING`] events go. [`Flags::MONITORING`] events go to a
/// separate ring. Events that find no room are dropped, and the trace then has a counter,
/// `trace events dropped`. A span counts as one event, and is kept or dropped whole.
///
/// Only [`flush`](Self::flush), [`finish`](Self::finish) and the dumps wait for the sink. Dropping
/// the recorder finishes it in the background, which the process's exit does not wait for.
///
/// A recorder serves the process that built it. In a forked child, those calls return an error.
pub struct Recorder {
    shared: Arc<Shared>,
    collector: Arc<Mutex<Collector>>,
    thread: Mutex<Option<JoinHandle<()>>>,
    pid: u32,
}

/// What the VM's threads can reach. None of it is held while the sink is called.
struct Shared {
    pool: Arc<Pool>,
    ticks: TickSource,
    hooks: Hooks,
    dropped: Arc<Dropped>,
    newcomers: Mutex<Vec<Source>>,
    collector_thread: OnceLock<thread::Thread>,
    /// The words that threads have asked for since the last collection began.
    backlog: AtomicUsize,
    waking_backlog: usize,
    finishing: AtomicBool,
}

thread_local! {
    static LANES: RefCell<Vec<Rc<Lane>>> = const { RefCell::new(Vec::new()) };
}

impl Recorder {
    /// A recorder that writes to `sink` as events come.
    pub fn stream(sink: impl Sink + Send + 'static) -> RecorderBuilder {
        RecorderBuilder::new(Recording::Stream(Stream::new(Box::new(sink))))
    }

    /// A recorder that keeps the first events, up to about this many bytes.
    pub fn until_full(bytes: usize) -> RecorderBuilder {
        RecorderBuilder::new(Recording::Memory(Store::new(bytes, WhenFull::DropNewest)))
    }

    /// A recorder that keeps the latest events, up to about this many bytes. The counter
    /// `trace events overwritten` says how many came before.
    pub fn ring(bytes: usize) -> RecorderBuilder {
        RecorderBuilder::new(Recording::Memory(Store::new(bytes, WhenFull::OverwriteOldest)))
    }

    /// Writes what [`until_full`](Self::until_full) or [`ring`](Self::ring) has kept as a whole
    /// trace, open spans included. The events stay, and recording goes on.
    pub fn dump_recording(&self, sink: impl Sink) -> io::Result<()> {
        self.dump(Flags::RECORDING, sink)
    }

    /// Like [`dump_recording`](Self::dump_recording), for the monitoring ring.
    pub fn dump_monitoring(&self, sink: impl Sink) -> io::Result<()> {
        self.dump(Flags::MONITORING, sink)
    }

    /// Waits until all events so far have been written. Returns the error that ended the stream,
    /// if there was one.
    pub fn flush(&self) -> io::Result<()> {
        self.caught_up()?.status()
    }

    /// Like [`flush`](Self::flush), but also ends the trace and the recorder's thread. Spans that
    /// are still open stay unfinished, and later events are lost.
    pub fn finish(&self) -> io::Result<()> {
        self.flush_observers()?;
        self.shared.ask_to_finish();
        if let Some(thread) = lock(&self.thread).take() {
            thread.join().map_err(|_| io::Error::other("the recorder's thread panicked"))?;
        }
        lock(&self.collector).status()
    }

    /// How many events have not reached the recording, for lack of room or because the sink had
    /// failed.
    pub fn dropped(&self) -> u64 {
        self.shared.dropped.recording.load(Ordering::Relaxed)
    }

    /// The calling thread's lane.
    pub(super) fn lane(&self) -> Rc<Lane> {
        let kept = LANES.try_with(|lanes| {
            let is_ours = |lane: &&Rc<Lane>| Arc::ptr_eq(&lane.shared, &self.shared);
            if let Some(lane) = lanes.borrow().iter().find(is_ours) {
                return lane.clone();
            }
            let (mut live, lane) = (lanes.take(), self.new_lane());
            live.retain(|lane| !lane.shared.finishing.load(Ordering::Relaxed));
            live.push(lane.clone());
            lanes.replace(live);
            lane
        });
        kept.unwrap_or_else(|_| self.new_lane())
    }

    fn new_lane(&self) -> Rc<Lane> {
        let (writer, reader) = pool::queue(&self.shared.pool);
        let mut newcomers = lock(&self.shared.newcomers);
        // While a sink blocks, threads may come and go without end.
        newcomers.retain_mut(|source| !source.is_spent());
        newcomers.push(Source::new(reader, Thread::current()));
        Rc::new(Lane::new(self.shared.clone(), writer))
    }

    fn dump(&self, destination: Flags, sink: impl Sink) -> io::Result<()> {
        let snapshot = self.caught_up()?.snapshot(destination)?;
        snapshot.write_to(sink)
    }

    fn caught_up(&self) -> io::Result<MutexGuard<'_, Collector>> {
        self.flush_observers()?;
        Ok(self.shared.collect(&self.collector))
    }

    /// A forked child lacks the recorder's thread and shares its file, so it may go no further.
    fn flush_observers(&self) -> io::Result<()> {
        if self.pid != std::process::id() {
            return Err(io::Error::other("a forked child cannot use its parent's recorder"));
        }
        control::flush();
        Ok(())
    }
}

impl Shared {
    fn run(&self, collector: &Mutex<Collector>, interval: Duration) {
        os::block_signals();
        while !self.finishing.load(Ordering::Acquire) {
            thread::park_timeout(interval);
            drop(self.collect(collector));
        }
        self.collect(collector).finish();
    }

    fn collect<'c>(&self, collector: &'c Mutex<Collector>) -> MutexGuard<'c, Collector> {
        let mut collector = lock(collector);
        self.backlog.store(0, Ordering::Relaxed);
        collector.collect(|| mem::take(&mut *lock(&self.newcomers)));
        collector
    }

    #[cold]
    fn count_dropped(&self, destinations: Flags) {
        self.dropped.count(destinations);
    }

    /// Waking costs a system call, so it waits until there is a good amount to do.
    fn add_backlog(&self, words: usize) {
        if self.backlog.fetch_add(words, Ordering::Relaxed) + words >= self.waking_backlog {
            self.wake_collector();
        }
    }

    fn wake_collector(&self) {
        if let Some(thread) = self.collector_thread.get() {
            thread.unpark();
        }
    }

    fn ask_to_finish(&self) {
        self.finishing.store(true, Ordering::Release);
        self.wake_collector();
    }
}

impl Tracer for Recorder {
    fn add(&self, category: &'static Category, flags: Flags, event: &TraceEvent<'_>) -> Handle {
        self.lane().add(category, flags, event)
    }

    fn complete(&self, handle: Handle, duration: Option<Duration>) {
        self.lane().complete(handle, duration);
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.shared.ask_to_finish();
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("dropped", &self.dropped()).finish_non_exhaustive()
    }
}
