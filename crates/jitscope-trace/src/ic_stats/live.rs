//! The batches of a running VM. Each thread has its own, so its lock is contended only by a flush.

use std::sync::{Arc, Mutex};

use jitscope_core::internal::lock;

use super::batch::Batch;
use super::{CATEGORY, IcRecord};
use crate::{Category, Observer, Thread, observers};

/// Adds the record that `build` returns to the calling thread's batch. While the statistics are
/// off, `build` is not called.
#[inline]
pub fn record<'a>(build: impl FnOnce() -> IcRecord<'a>) {
    if category().is_on() {
        build_and_add(build);
    }
}

#[inline]
pub(super) fn category() -> &'static Category {
    crate::category!(CATEGORY)
}

/// Returns a batch that is due, to [`send`] once the caller holds no lock.
pub(super) fn add(record: &IcRecord<'_>) -> Option<Batch> {
    BATCH.try_with(|own| lock(&own.0.batch).push(record)).unwrap_or_else(|_| {
        // The thread is exiting, so the record goes out alone.
        let mut batch = Batch::default();
        batch.push(record).or_else(|| batch.take())
    })
}

pub(super) fn send(batch: Option<Batch>) {
    send_as(None, batch);
}

struct ThreadBatch {
    thread: Thread,
    batch: Mutex<Batch>,
    /// This lock is held during the thread's last flush, so that a trace cannot stop halfway
    /// through it. It is needed because `thread::scope` returns before that flush is done.
    exiting: Mutex<()>,
}

struct FlushAtExit(Arc<ThreadBatch>);

thread_local! {
    static BATCH: FlushAtExit = {
        let (batch, exiting) = Default::default();
        let own = Arc::new(ThreadBatch { thread: Thread::current(), batch, exiting });
        observers::add_without_waiting(&own);
        FlushAtExit(own)
    };
}

#[cold]
#[inline(never)]
fn build_and_add<'a>(build: impl FnOnce() -> IcRecord<'a>) {
    send(add(&build()));
}

fn send_as(thread: Option<Thread>, batch: Option<Batch>) {
    if let Some(batch) = batch {
        batch.with_event(|event| category().add(&event.thread(thread)));
    }
}

impl Observer for ThreadBatch {
    fn flush(&self) {
        let partial = lock(&self.batch).take();
        send_as(Some(self.thread), partial);
        if self.thread != Thread::current() {
            drop(lock(&self.exiting));
        }
    }
}

impl Drop for FlushAtExit {
    fn drop(&mut self) {
        let _exiting = lock(&self.0.exiting);
        self.0.flush();
    }
}
