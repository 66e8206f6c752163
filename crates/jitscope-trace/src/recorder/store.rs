//! Events kept in memory until they are dumped.

use std::collections::{BTreeMap, VecDeque};
use std::io;

use crate::codec::EventLog;
use crate::event::{PROCESS_NAME, THREAD_NAME};
use crate::{Phase, Sink, Thread, TraceEvent};

/// A ring forgets one block at a time.
const MAX_BLOCK_BYTES: usize = 64 * 1024;
const MIN_BLOCKS: usize = 16;
const MAX_NAMES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WhenFull {
    DropNewest,
    OverwriteOldest,
}

#[derive(Clone)]
pub(super) struct Store {
    capacity: usize,
    when_full: WhenFull,
    blocks: VecDeque<Block>,
    size: usize,
    /// The names of threads and processes are kept apart, so that a ring does not overwrite them.
    names: BTreeMap<(Thread, bool), EventLog>,
    pub(super) overwritten: u64,
}

#[derive(Clone)]
struct Block {
    log: EventLog,
    events: u64,
}

impl Store {
    pub(super) fn new(capacity: usize, when_full: WhenFull) -> Self {
        let (blocks, names) = Default::default();
        Self { capacity, when_full, blocks, size: 0, names, overwritten: 0 }
    }

    /// Whether new events are refused.
    pub(super) fn is_full(&self) -> bool {
        self.when_full == WhenFull::DropNewest && self.size >= self.capacity
    }

    /// Keeps the event even if the store [is full](Self::is_full).
    pub(super) fn push(&mut self, event: &TraceEvent<'_>) {
        if event.phase == Phase::Metadata && [PROCESS_NAME, THREAD_NAME].contains(&event.name) {
            return self.keep_name(event);
        }
        let block_bytes = (self.capacity / MIN_BLOCKS).min(MAX_BLOCK_BYTES);
        let mut block = (self.blocks.pop_back_if(|block| block.log.size() < block_bytes))
            .unwrap_or_else(|| {
                // The event that crosses the mark should not double the allocation.
                Block { log: EventLog::with_capacity(block_bytes + block_bytes / 16), events: 0 }
            });
        let before = block.log.size();
        block.log.push(event);
        block.events += 1;
        self.size += block.log.size() - before;
        self.blocks.push_back(block);

        while self.when_full == WhenFull::OverwriteOldest
            && self.size > self.capacity
            && let Some(oldest) = self.blocks.pop_front()
        {
            self.size -= oldest.log.size();
            self.overwritten += oldest.events;
        }
    }

    pub(super) fn write_to(self, sink: &mut impl Sink) -> io::Result<()> {
        for log in self.names.into_values().chain(self.blocks.into_iter().map(|block| block.log)) {
            log.iter().try_for_each(|decoded| sink.write(&decoded.event()))?;
        }
        Ok(())
    }

    fn keep_name(&mut self, event: &TraceEvent<'_>) {
        // Thread ids tend to rise, so the middle holds neither the main thread nor a recent one.
        if self.names.len() >= MAX_NAMES
            && let Some(&middle) = self.names.keys().nth(MAX_NAMES / 2)
        {
            self.names.remove(&middle);
        }
        let mut log = EventLog::default();
        log.push(event);
        self.names.insert((event.place().0, event.name == THREAD_NAME), log);
    }
}
