//! The built-in tracer.
//!
//! ```text
//! a VM's thread:        thread writer ─► its queue in the pool
//! the recorder's thread:        collector ─► assembler ─► destinations: a sink, or a store
//! ```

mod assembler;
mod builder;
mod collector;
mod destinations;
mod hooks;
mod pool;
mod record;
mod relayed;
mod shared;
mod store;
mod stream;
mod thread_writer;
mod ticks;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::Duration;
use std::{fmt, io};

pub(crate) use destinations::DROPS_COUNTER;
use jitscope_core::internal::lock;

use super::{Category, Flags, Handle, Sink, Thread, TraceEvent, Tracer, observers, primitives};
pub use builder::RecorderBuilder;
use collector::{Collector, Source};
pub(super) use hooks::HOOKED;
use shared::Shared;
pub(super) use thread_writer::ThreadWriter;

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

thread_local! {
    static WRITERS: RefCell<Vec<Rc<ThreadWriter>>> = const { RefCell::new(Vec::new()) };
}

impl Recorder {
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

    /// The calling thread's writer, which is made on first use.
    pub(super) fn thread_writer(&self) -> Rc<ThreadWriter> {
        let kept = WRITERS.try_with(|writers| {
            let is_ours = |writer: &&Rc<ThreadWriter>| Arc::ptr_eq(&writer.shared, &self.shared);
            if let Some(writer) = writers.borrow().iter().find(is_ours) {
                return writer.clone();
            }
            let (mut live, writer) = (writers.take(), self.new_thread_writer());
            live.retain(|writer| !writer.shared.finishing.load(Ordering::Relaxed));
            live.push(writer.clone());
            writers.replace(live);
            writer
        });
        kept.unwrap_or_else(|_| self.new_thread_writer())
    }

    fn new_thread_writer(&self) -> Rc<ThreadWriter> {
        let (writer, reader) = pool::queue(&self.shared.pool);
        let mut new_sources = lock(&self.shared.new_sources);
        // While a sink blocks, nothing else empties this list, so it would grow with every
        // short-lived thread.
        new_sources.retain_mut(|source| !source.is_spent());
        new_sources.push(Source::new(reader, Thread::current()));
        Rc::new(ThreadWriter::new(self.shared.clone(), writer))
    }

    fn dump(&self, destination: Flags, sink: impl Sink) -> io::Result<()> {
        let snapshot = self.caught_up()?.snapshot(destination)?;
        snapshot.write_to(sink)
    }

    fn caught_up(&self) -> io::Result<MutexGuard<'_, Collector>> {
        self.flush_observers()?;
        Ok(self.shared.collect(&self.collector))
    }

    /// Fails in a forked child, which lacks the recorder's thread and would write to its parent's
    /// file.
    fn flush_observers(&self) -> io::Result<()> {
        if self.pid != std::process::id() {
            return Err(io::Error::other("a forked child cannot use its parent's recorder"));
        }
        observers::flush();
        Ok(())
    }
}

impl Tracer for Recorder {
    fn add(&self, category: &'static Category, flags: Flags, event: &TraceEvent<'_>) -> Handle {
        self.thread_writer().add(category, flags, event)
    }

    fn complete(&self, handle: Handle, duration: Option<Duration>) {
        self.thread_writer().complete(handle, duration);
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
