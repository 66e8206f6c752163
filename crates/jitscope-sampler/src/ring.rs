//! Entries on their way from one signal handler to one reader, as words in a ring:
//!
//! ```text
//! frame count, HEAD_WORDS words of head, the frames
//! ```

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

pub(super) const HEAD_WORDS: usize = 8;
pub(super) type Head = [u64; HEAD_WORDS];

pub(super) struct Ring {
    words: Box<[AtomicU64]>,
    /// Both only grow, and wrap around the words.
    written: AtomicUsize,
    read: AtomicUsize,
}

/// An entry that the reader cannot see yet.
#[derive(Debug)]
pub(super) struct Draft<'r> {
    words: &'r [AtomicU64],
    written: &'r AtomicUsize,
    start: usize,
    frames: usize,
}

impl Ring {
    pub fn with_room_for(words: usize) -> Self {
        let words = (0..words.next_power_of_two()).map(|_| AtomicU64::new(0)).collect();
        Self { words, written: AtomicUsize::new(0), read: AtomicUsize::new(0) }
    }

    /// `None` if an entry with this many frames would not fit.
    pub fn draft(&self, most_frames: usize) -> Option<Draft<'_>> {
        let start = self.written.load(Ordering::Relaxed);
        let used = start - self.read.load(Ordering::Acquire);
        let draft = Draft { words: &self.words, written: &self.written, start, frames: 0 };
        (used + 1 + HEAD_WORDS + most_frames <= self.words.len()).then_some(draft)
    }

    pub fn is_empty(&self) -> bool {
        self.read.load(Ordering::Relaxed) == self.written.load(Ordering::Acquire)
    }

    /// Takes the entries that are there now, and none that come meanwhile.
    pub fn drain<F>(
        &self,
        frames: &mut Vec<F>,
        to_frame: fn(u64) -> F,
        take: impl FnMut(Head, &mut Vec<F>),
    ) {
        self.drain_while(|| true, frames, to_frame, take);
    }

    /// Like [`drain`](Self::drain), but may stop early. Returns whether it took them all.
    pub fn drain_while<F>(
        &self,
        goes_on: impl Fn() -> bool,
        frames: &mut Vec<F>,
        to_frame: fn(u64) -> F,
        mut take: impl FnMut(Head, &mut Vec<F>),
    ) -> bool {
        let word =
            |index: usize| self.words[index & (self.words.len() - 1)].load(Ordering::Relaxed);
        let (mut next, end) =
            (self.read.load(Ordering::Relaxed), self.written.load(Ordering::Acquire));
        while next < end && goes_on() {
            let head = std::array::from_fn(|index| word(next + 1 + index));
            let first_frame = next + 1 + HEAD_WORDS;
            next = first_frame + word(next) as usize;
            frames.clear();
            frames.extend((first_frame..next).map(word).map(to_frame));
            self.read.store(next, Ordering::Release);
            take(head, frames);
        }
        next == end
    }
}

impl Draft<'_> {
    pub fn frames(&self) -> usize {
        self.frames
    }

    #[inline]
    pub fn push(&mut self, frame: u64) {
        self.set(1 + HEAD_WORDS + self.frames, frame);
        self.frames += 1;
    }

    pub fn publish(self, head: Head) {
        self.set(0, self.frames as u64);
        (1..).zip(head).for_each(|(index, word)| self.set(index, word));
        self.written.store(self.start + 1 + HEAD_WORDS + self.frames, Ordering::Release);
    }

    #[inline]
    fn set(&self, index: usize, word: u64) {
        self.words[(self.start + index) & (self.words.len() - 1)].store(word, Ordering::Relaxed);
    }
}
