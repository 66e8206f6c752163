use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use std::{fmt, io};

use jitscope_core::internal::spawn_unsignalled;

use super::Recorder;
use super::collector::Collector;
use super::destinations::{Destinations, Dropped, Recording};
use super::hooks::{Hook, Hooks};
use super::pool::Pool;
use super::shared::Shared;
use super::store::{Store, WhenFull};
use super::stream::Stream;
use super::ticks::{TickConverter, TickSource};
use crate::guarded::Guarded;
use crate::{Flags, Sink, TraceEvent};

const CHUNK_BYTES: usize = 16 * 1024;
const MIN_CHUNKS: usize = 4;
/// A short backlog lets threads reuse chunks that are in the cache, and fault in no new pages.
const MAX_WAKING_BACKLOG_BYTES: usize = 512 << 10;

/// The settings of a [`Recorder`].
#[must_use]
pub struct RecorderBuilder {
    recording: Recording,
    buffer_bytes: usize,
    monitoring_bytes: usize,
    flush_interval: Duration,
    hooks: Hooks,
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
}

impl RecorderBuilder {
    fn new(recording: Recording) -> Self {
        Self {
            recording,
            buffer_bytes: 32 << 20,
            monitoring_bytes: 4 << 20,
            flush_interval: Duration::from_millis(100),
            hooks: Hooks::new(),
        }
    }

    /// The memory that all threads share for events that await the recorder's own thread. A span
    /// without arguments takes 32 bytes, and each thread holds at least 16 KiB. The default is
    /// 32 MiB, and the least is 64 KiB.
    pub fn buffer_bytes(mut self, bytes: usize) -> Self {
        self.buffer_bytes = bytes;
        self
    }

    /// The size of the ring for [`Flags::MONITORING`]. The default is 4 MiB.
    pub fn monitoring_bytes(mut self, bytes: usize) -> Self {
        self.monitoring_bytes = bytes;
        self
    }

    /// How long an event may wait before it is written, and so how much a killed process loses.
    /// The default is 100 ms.
    pub fn flush_interval(mut self, interval: Duration) -> Self {
        self.flush_interval = interval;
        self
    }

    /// Adds a function for the events of categories with [`Flags::CALLBACK`].
    ///
    /// It runs on the reporting thread, which waits for it. Events have their thread and time
    /// filled in, and a span arrives as a `Begin` and an `End`.
    pub fn callback(self, callback: impl Fn(&TraceEvent<'_>) + Send + Sync + 'static) -> Self {
        self.hook(Flags::CALLBACK, "trace callback", Arc::new(callback))
    }

    /// Like [`callback`](Self::callback), for [`Flags::OS_EXPORT`]. The function passes events to
    /// the operating system's tracing, such as ETW or ftrace.
    pub fn os_exporter(self, exporter: impl Fn(&TraceEvent<'_>) + Send + Sync + 'static) -> Self {
        self.hook(Flags::OS_EXPORT, "trace exporter", Arc::new(exporter))
    }

    /// Starts the recorder's thread. Events arrive once the recorder is
    /// [installed](crate::start).
    pub fn build(self) -> io::Result<Arc<Recorder>> {
        let ticks = TickSource::fastest();
        let chunks = (self.buffer_bytes / CHUNK_BYTES).max(MIN_CHUNKS);
        let shared = Arc::new(Shared {
            pool: Arc::new(Pool::new(chunks, CHUNK_BYTES / size_of::<u64>())),
            ticks,
            hooks: self.hooks,
            dropped: Arc::<Dropped>::default(),
            new_sources: Mutex::default(),
            collector_thread: OnceLock::new(),
            backlog: AtomicUsize::new(0),
            waking_backlog: (self.buffer_bytes / 16).min(MAX_WAKING_BACKLOG_BYTES)
                / size_of::<u64>(),
            finishing: AtomicBool::new(false),
        });
        let destinations = Destinations {
            recording: self.recording,
            monitoring: Store::new(self.monitoring_bytes, WhenFull::OverwriteOldest),
            dropped: shared.dropped.clone(),
        };
        let collector = Collector::new(destinations, TickConverter::new(ticks));
        let collector = Arc::new(Mutex::new(collector));

        let thread = spawn_unsignalled("jitscope-trace", {
            let (shared, collector) = (shared.clone(), collector.clone());
            move || shared.run(&collector, self.flush_interval)
        })?;
        shared.collector_thread.get_or_init(|| thread.thread().clone());
        let (thread, pid) = (Mutex::new(Some(thread)), std::process::id());
        Ok(Arc::new(Recorder { shared, collector, thread, pid }))
    }

    fn hook(mut self, flag: Flags, role: &'static str, hook: Arc<Hook>) -> Self {
        self.hooks.push((flag, Guarded::new(role, hook)));
        self
    }
}

impl fmt::Debug for RecorderBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecorderBuilder").finish_non_exhaustive()
    }
}
