//! Checks every interleaving of the buffer hand-off and of the tracer swap, by compiling their
//! source against loom's primitives.

#[allow(dead_code)]
#[path = "../src/recorder/pool.rs"]
mod pool;
#[allow(dead_code)]
#[path = "../src/slot.rs"]
mod slot;

mod primitives {
    pub use loom::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
    pub use loom::sync::{Mutex, MutexGuard};
    pub use std::sync::Arc;

    pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        mutex.lock().unwrap()
    }
}

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use loom::thread;
use pool::{Pool, Reader, Writer};
use slot::{Slot, View};

/// Returns the words that found room.
fn write(writer: &Writer, words: impl IntoIterator<Item = u64>) -> Vec<u64> {
    let try_write = |&word: &u64| {
        let fits = writer.room() > 0 || writer.grow_to(1);
        if fits {
            writer.push([word]);
            writer.publish();
        }
        fits
    };
    words.into_iter().filter(try_write).collect()
}

/// Returns whether the writer has gone.
fn drain(reader: &mut Reader, words: &mut Vec<u64>) -> bool {
    let closed = reader.catch_up();
    while reader.has_unread() {
        reader.read(words);
    }
    closed
}

#[test]
fn words_arrive_once_and_in_order_while_chunks_are_recycled() {
    loom::model(|| {
        let pool = Arc::new(Pool::new(2, 1));
        let (writer, mut reader) = pool::queue(&pool);
        let writing = thread::spawn(move || write(&writer, 1..=3));
        let mut read = Vec::new();
        let closed = drain(&mut reader, &mut read);
        let written = writing.join().unwrap();
        // The collector reads no more from a thread that it has seen exit.
        assert!(closed || drain(&mut reader, &mut read));
        assert_eq!(read, written);
        drop(reader);
        assert_eq!(pool.free_chunks(), 2);
    });
}

#[test]
fn a_record_that_spans_chunks_is_seen_whole_or_not_at_all() {
    loom::model(|| {
        let (writer, mut reader) = pool::queue(&Arc::new(Pool::new(2, 2)));
        let writing = thread::spawn(move || {
            assert!(writer.grow_to(3));
            writer.push([1, 2, 3]);
            writer.publish();
        });
        let mut read = Vec::new();
        drain(&mut reader, &mut read);
        assert!(read.is_empty() || read == [1, 2, 3], "{read:?}");
        writing.join().unwrap();
    });
}

#[test]
fn two_threads_never_share_a_chunk() {
    loom::model(|| {
        let pool = Arc::new(Pool::new(2, 1));
        let threads = [1, 2].map(|word| {
            let (writer, reader) = pool::queue(&pool);
            (reader, word, thread::spawn(move || write(&writer, [word])))
        });
        for (mut reader, word, writing) in threads {
            assert_eq!(writing.join().unwrap(), [word]);
            let mut read = Vec::new();
            drain(&mut reader, &mut read);
            assert_eq!(read, [word]);
        }
    });
}

#[test]
fn a_chunk_passes_from_one_thread_to_another_only_when_it_has_been_read() {
    loom::model(|| {
        let pool = Arc::new(Pool::new(2, 1));
        let (first_writer, mut first) = pool::queue(&pool);
        let (second_writer, mut second) = pool::queue(&pool);
        write(&first_writer, [1, 2]);
        drop(first_writer);
        let writing = thread::spawn(move || write(&second_writer, [3, 4]));

        let mut read = Vec::new();
        assert!(drain(&mut first, &mut read));
        drop(first);
        assert_eq!(read, [1, 2]);
        let written = writing.join().unwrap();
        drain(&mut second, &mut read);
        assert_eq!(read[2..], written);
        drop(second);
        assert_eq!(pool.free_chunks(), 2);
    });
}

#[test]
fn a_thread_never_goes_back_to_an_older_tracer_and_ends_with_the_newest() {
    loom::model(|| {
        let (slot, view) = (Arc::new(Slot::<u32>::default()), View::new());
        let swapping = thread::spawn({
            let slot = slot.clone();
            move || [slot.replace(1), slot.replace(2)]
        });
        let seen = [(); 2].map(|()| *view.get(&slot, |tracer| tracer));
        assert!(seen.is_sorted());
        assert_eq!(swapping.join().unwrap(), [0, 1]);
        assert_eq!(*view.get(&slot, |tracer| tracer), 2);
    });
}

#[test]
fn an_event_after_a_swap_reaches_the_new_tracer_while_a_span_keeps_the_old() {
    loom::model(|| {
        let (old, view) = (Arc::new("old"), View::new());
        let shared = Arc::new((Slot::default(), primitives::AtomicBool::new(false)));
        let (slot, swapped) = &*shared;
        slot.replace(Some(old.clone()));
        let span = view.get(slot, |tracer| tracer);

        let swapping = thread::spawn({
            let shared = shared.clone();
            move || {
                shared.0.replace(Some(Arc::new("new")));
                shared.1.store(true, Release);
            }
        });
        if swapped.load(Acquire) {
            assert_eq!(view.get(slot, |tracer| tracer).as_deref(), Some(&"new"));
        }
        swapping.join().unwrap();
        view.get(slot, |tracer| tracer);
        assert_eq!(Arc::strong_count(&old), 2);
        drop(span);
        assert_eq!(Arc::strong_count(&old), 1);
    });
}
