//! Empties the threads' queues into the destinations.

use std::io;
use std::sync::atomic::Ordering;

use super::assembler::{Assembler, AssemblyContext};
use super::destinations::{Destinations, Recording, report_loss};
use super::pool::Reader;
use super::relayed::Relayed;
use super::store::Store;
use super::ticks::TickConverter;
use crate::{Flags, Sink, Sorter, Thread, site};

pub(super) struct Collector {
    sources: Vec<Source>,
    context: AssemblyContext,
    words: Vec<u64>,
}

/// The collector's end of one thread's queue.
pub(super) struct Source {
    reader: Reader,
    assembler: Assembler,
    closed: bool,
}

/// A copy of what is in memory, so that a slow dump holds nothing up.
pub(super) struct Snapshot {
    store: Store,
    dropped: u64,
}

impl Source {
    pub(super) fn new(reader: Reader, thread: Thread) -> Self {
        Self { reader, assembler: Assembler::new(thread), closed: false }
    }

    /// Whether its thread has gone and left nothing to read.
    pub(super) fn is_spent(&mut self) -> bool {
        self.reader.catch_up() && !self.reader.has_unread()
    }

    fn retire(&self, destinations: &mut Destinations) {
        self.assembler.unfinished(|flags, event| destinations.add_whole(flags, event));
    }
}

impl Collector {
    pub(super) fn new(destinations: Destinations, clock: TickConverter) -> Self {
        let context =
            AssemblyContext { destinations, relayed: Relayed::default(), clock, sites: Vec::new() };
        Self { sources: Vec::new(), context, words: Vec::new() }
    }

    /// Passes on all that the threads have published so far.
    pub(super) fn collect(&mut self, take_new_sources: impl FnOnce() -> Vec<Source>) {
        let start_ticks = self.context.clock.source.now();
        self.sources.extend(take_new_sources());
        for source in &mut self.sources {
            source.closed = source.reader.catch_up();
        }
        // The sites and the clock are updated after the queues, so that they cover every record
        // that can now be read.
        site::copy_new_sites(&mut self.context.sites);
        self.context.clock.synchronize();

        self.sources.retain_mut(|source| {
            while source.reader.has_unread() {
                source.reader.read(&mut self.words);
                let used = source.assembler.feed(&self.words, &mut self.context);
                self.words.drain(..used);
            }
            if source.closed {
                source.retire(&mut self.context.destinations);
            }
            !source.closed
        });
        self.release_relayed(start_ticks);
        self.context.destinations.flush();
    }

    pub(super) fn finish(&mut self) {
        self.release_relayed(u64::MAX);
        self.sources.drain(..).for_each(|source| source.retire(&mut self.context.destinations));
        self.context.destinations.flush();
        if let Some(stream) = self.context.destinations.stream() {
            stream.finish();
        }
    }

    pub(super) fn status(&mut self) -> io::Result<()> {
        self.context.destinations.stream().map_or(Ok(()), |stream| stream.status())
    }

    pub(super) fn snapshot(&self, destination: Flags) -> io::Result<Snapshot> {
        let Destinations { recording, monitoring, dropped } = &self.context.destinations;
        let (store, dropped) = match (destination, recording) {
            (Flags::MONITORING, _) => (monitoring, &dropped.monitoring),
            (_, Recording::Memory(store)) => (store, &dropped.recording),
            (_, Recording::Stream(_)) => {
                let why = "a recorder that streams keeps no recording to dump";
                return Err(io::Error::new(io::ErrorKind::Unsupported, why));
            }
        };
        let mut store = store.clone();
        for source in &self.sources {
            source.assembler.unfinished(|flags, event| {
                if flags.intersects(destination) {
                    store.push(event);
                }
            });
        }
        Ok(Snapshot { store, dropped: dropped.load(Ordering::Relaxed) })
    }

    fn release_relayed(&mut self, ticks: u64) {
        let AssemblyContext { relayed, destinations, .. } = &mut self.context;
        relayed.release(ticks, |flags, event| destinations.add(flags, event));
    }
}

impl Snapshot {
    pub(super) fn write_to(self, sink: impl Sink) -> io::Result<()> {
        let mut sorter = Sorter::new(sink);
        for (series, count) in [("dropped", self.dropped), ("overwritten", self.store.overwritten)]
        {
            if count > 0 {
                report_loss(&mut sorter, series, count)?;
            }
        }
        self.store.write_to(&mut sorter)?;
        sorter.finish()
    }
}
