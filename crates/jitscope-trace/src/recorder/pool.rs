//! The hand-off of words from each thread to the collector, with no lock and no allocation.
//!
//! All threads share one pool of chunks, which bounds memory however many there are. A thread's
//! queue is a linked list of chunks. Its writer claims and links chunks, fills them and publishes
//! a count of words; its reader follows the links and frees what it has read.
//! `tests/trace_loom.rs` compiles this file against loom's primitives.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::primitives::{Arc, AtomicBool, AtomicU64, AtomicUsize};

const NO_CHUNK: usize = usize::MAX;
const CACHE_LINE_WORDS: usize = 8;

/// It is aligned so that the collector does not write to a cache line that every event reads.
#[repr(align(128))]
pub(super) struct Pool {
    words: Box<[AtomicU64]>,
    chunk_words: usize,
    /// For each chunk, the one that follows it in its queue.
    links: Box<[AtomicUsize]>,
    /// One bit for each chunk, set while it is free.
    free: Box<[AtomicU64]>,
}

/// It is aligned so that two threads never write to one cache line.
#[repr(align(128))]
struct Queue {
    first_chunk: AtomicUsize,
    published: AtomicU64,
    closed: AtomicBool,
}

/// Both ends step to the next chunk only when they need a word of it. So the reader frees a chunk
/// only after the writer has followed its link.
#[derive(Clone, Copy)]
struct Cursor {
    chunk: usize,
    word: usize,
    chunk_end: usize,
}

pub(super) struct Writer {
    pool: Arc<Pool>,
    queue: Arc<Queue>,
    cursor: Cell<Cursor>,
    last_chunk: Cell<usize>,
    written: Cell<u64>,
    /// The words in all chunks claimed so far.
    claimed: Cell<u64>,
}

pub(super) struct Reader {
    pool: Arc<Pool>,
    queue: Arc<Queue>,
    cursor: Cursor,
    read: u64,
    visible: u64,
}

pub(super) fn queue(pool: &Arc<Pool>) -> (Writer, Reader) {
    let queue = Arc::new(Queue {
        first_chunk: AtomicUsize::new(NO_CHUNK),
        published: AtomicU64::new(0),
        closed: AtomicBool::new(false),
    });
    let cursor = Cursor { chunk: NO_CHUNK, word: 0, chunk_end: 0 };
    let writer = Writer {
        pool: pool.clone(),
        queue: queue.clone(),
        cursor: Cell::new(cursor),
        last_chunk: Cell::new(NO_CHUNK),
        written: Cell::new(0),
        claimed: Cell::new(0),
    };
    (writer, Reader { pool: pool.clone(), queue, cursor, read: 0, visible: 0 })
}

impl Pool {
    pub(super) fn new(chunks: usize, chunk_words: usize) -> Self {
        let all_free = |first: usize| u64::MAX >> 64usize.saturating_sub(chunks - first);
        Self {
            // An optimised build reuses the zeroed allocation, so untouched pages cost nothing.
            words: vec![0; chunks * chunk_words].into_iter().map(AtomicU64::new).collect(),
            chunk_words,
            links: (0..chunks).map(|_| AtomicUsize::new(NO_CHUNK)).collect(),
            free: (0..chunks).step_by(64).map(|first| AtomicU64::new(all_free(first))).collect(),
        }
    }

    pub(super) fn free_chunks(&self) -> usize {
        self.free.iter().map(|bits| bits.load(Relaxed).count_ones() as usize).sum()
    }

    /// Takes the lowest free chunk, so that no more memory is touched than the backlog needs.
    fn claim(&self) -> Option<usize> {
        self.free.iter().enumerate().find_map(|(index, bits)| {
            let clear_lowest = |bits: u64| Some(bits & bits.checked_sub(1)?);
            let before = bits.fetch_update(Acquire, Relaxed, clear_lowest).ok()?;
            Some(index * 64 + before.trailing_zeros() as usize)
        })
    }

    /// The reader's core holds a used chunk. Taken back in one burst, the cache misses overlap;
    /// taken as events come, each would stall the thread.
    fn bring_into_cache(&self, chunk: usize) {
        let words = &self.words[chunk * self.chunk_words..][..self.chunk_words];
        words.iter().step_by(CACHE_LINE_WORDS).for_each(|word| word.store(0, Relaxed));
    }

    fn release(&self, chunk: usize) {
        self.links[chunk].store(NO_CHUNK, Relaxed);
        self.free[chunk / 64].fetch_or(1 << (chunk % 64), Release);
    }

    fn link_after<'a>(&'a self, chunk: usize, queue: &'a Queue) -> &'a AtomicUsize {
        self.links.get(chunk).unwrap_or(&queue.first_chunk)
    }

    fn step(&self, cursor: Cursor, queue: &Queue) -> Cursor {
        let chunk = self.link_after(cursor.chunk, queue).load(Relaxed);
        Cursor { chunk, word: chunk * self.chunk_words, chunk_end: (chunk + 1) * self.chunk_words }
    }
}

impl Writer {
    /// How many words can be pushed without claiming a chunk.
    #[inline]
    pub(super) fn room(&self) -> usize {
        (self.claimed.get() - self.written.get()) as usize
    }

    /// Tries to make [`room`](Self::room) for this many words.
    pub(super) fn grow_to(&self, words: usize) -> bool {
        let chunks = words.saturating_sub(self.room()).div_ceil(self.pool.chunk_words);
        // Without this, one oversized event would take the whole pool from the other threads.
        if chunks > 1 && chunks > self.pool.free_chunks() {
            return false;
        }
        for _ in 0..chunks {
            let Some(chunk) = self.pool.claim() else { return false };
            self.pool.bring_into_cache(chunk);
            self.pool.link_after(self.last_chunk.replace(chunk), &self.queue).store(chunk, Relaxed);
            self.claimed.set(self.claimed.get() + self.pool.chunk_words as u64);
        }
        true
    }

    /// There must be room for the words.
    #[inline]
    pub(super) fn push<const N: usize>(&self, words: [u64; N]) {
        let cursor = self.cursor.get();
        let end = cursor.word + N;
        if end <= cursor.chunk_end {
            for (place, word) in self.pool.words[cursor.word..end].iter().zip(words) {
                place.store(word, Relaxed);
            }
            self.cursor.set(Cursor { word: end, ..cursor });
        } else {
            words.into_iter().for_each(|word| self.store_across_chunks(word));
        }
        self.written.set(self.written.get() + N as u64);
    }

    #[cold]
    #[inline(never)]
    fn store_across_chunks(&self, word: u64) {
        let mut cursor = self.cursor.get();
        if cursor.word == cursor.chunk_end {
            cursor = self.pool.step(cursor, &self.queue);
        }
        self.pool.words[cursor.word].store(word, Relaxed);
        self.cursor.set(Cursor { word: cursor.word + 1, ..cursor });
    }

    /// Lets the reader see all that has been pushed.
    #[inline]
    pub(super) fn publish(&self) {
        self.queue.published.store(self.written.get(), Release);
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.queue.closed.store(true, Release);
    }
}

impl Reader {
    /// Makes all that is published readable. Returns whether the writer is gone for good.
    pub(super) fn catch_up(&mut self) -> bool {
        let closed = self.queue.closed.load(Acquire);
        self.visible = self.queue.published.load(Acquire);
        closed
    }

    pub(super) fn has_unread(&self) -> bool {
        self.read < self.visible
    }

    /// Appends at most one chunk of readable words to `out`.
    pub(super) fn read(&mut self, out: &mut Vec<u64>) {
        if self.has_unread() && self.cursor.word == self.cursor.chunk_end {
            let finished = self.cursor.chunk;
            self.cursor = self.pool.step(self.cursor, &self.queue);
            if finished != NO_CHUNK {
                self.pool.release(finished);
            }
        }
        let Cursor { word, chunk_end, .. } = self.cursor;
        let count = (chunk_end - word).min((self.visible - self.read) as usize);
        out.extend(self.pool.words[word..word + count].iter().map(|word| word.load(Relaxed)));
        self.cursor.word += count;
        self.read += count as u64;
    }
}

impl Drop for Reader {
    /// Chunks that a writer may still fill stay claimed.
    fn drop(&mut self) {
        if self.queue.closed.load(Acquire) {
            let mut chunk = match self.cursor.chunk {
                NO_CHUNK => self.queue.first_chunk.load(Relaxed),
                chunk => chunk,
            };
            while chunk != NO_CHUNK {
                let next = self.pool.links[chunk].load(Relaxed);
                self.pool.release(chunk);
                chunk = next;
            }
        }
    }
}
