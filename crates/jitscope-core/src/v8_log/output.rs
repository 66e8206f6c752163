//! Records on their way to the writer.
//!
//! Events are spelled under one lock and written under another. While a carrier is at work, other
//! threads leave their records to it and go on, so none of them waits for the disk. The sampler is
//! a carrier during each of its writes, and a log that has a thread of its own always has one.

use std::io::{self, Write};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::line::Records;
use crate::Event;
use crate::sync::lock;

/// A log fails once its writer is this far behind.
const MAX_BACKLOG: usize = 256 << 20;
/// How long a log's own thread lets records gather, so that most events need not wake it.
const GATHERING: Duration = Duration::from_millis(2);

pub(super) struct Output {
    queue: Mutex<Queue>,
    has_own_thread: bool,
    has_records: Condvar,
    writer: Mutex<Writer>,
}

#[derive(Default)]
struct Queue {
    records: Records,
    carriers: usize,
    is_closed: bool,
    /// Whoever comes after a failed write must hear of it, since its records were in that write.
    failure: Option<(io::ErrorKind, String)>,
}

struct Writer {
    to: Box<dyn Write + Send>,
    batch: String,
}

impl Output {
    pub fn new(to: Box<dyn Write + Send>, has_own_thread: bool) -> Self {
        Self {
            queue: Mutex::new(Queue { carriers: has_own_thread.into(), ..Queue::default() }),
            has_own_thread,
            has_records: Condvar::new(),
            writer: Mutex::new(Writer { to, batch: String::new() }),
        }
    }

    pub fn add(&self, event: &Event<'_>) -> io::Result<()> {
        let mut queue = lock(&self.queue);
        queue.status()?;
        let backlog = queue.records.text.len();
        if backlog > MAX_BACKLOG {
            let limit = MAX_BACKLOG >> 20;
            return Err(io::Error::other(format!("writing has fallen {limit} MiB behind")));
        }
        queue.records.add_event(event);
        if queue.carriers > 0 {
            if backlog == 0 && self.has_own_thread {
                self.has_records.notify_one();
            }
            return Ok(());
        }
        let carries = matches!(event, Event::Tick(_) | Event::Waited(_) | Event::WaitSampled(_));
        queue.carriers += usize::from(carries);
        drop(queue);
        if carries { self.carry(false) } else { self.write_batch(&mut lock(&self.writer)) }
    }

    /// Returns when all records so far have been written.
    pub fn flush(&self) -> io::Result<()> {
        lock(&self.queue).carriers += 1;
        self.carry(true)
    }

    /// The body of the log's own thread.
    pub fn run(&self) {
        loop {
            let is_idle = |queue: &mut Queue| queue.records.text.is_empty() && !queue.is_closed;
            let queue = self.has_records.wait_while(lock(&self.queue), is_idle);
            let is_closed = queue.unwrap_or_else(PoisonError::into_inner).is_closed;
            if self.write_batch(&mut lock(&self.writer)).is_err() || is_closed {
                return;
            }
            std::thread::sleep(GATHERING);
        }
    }

    /// Writes what the log's own thread has not got to, and ends that thread.
    pub fn close(&self) {
        if !lock(&self.queue).records.text.is_empty() {
            // Whoever wants the error flushes first.
            let _ = self.write_batch(&mut lock(&self.writer));
        }
        lock(&self.queue).is_closed = true;
        self.has_records.notify_one();
    }

    /// Writes until nothing is left or another carrier remains, and then stops being a carrier.
    fn carry(&self, flushes: bool) -> io::Result<()> {
        let writer = &mut *lock(&self.writer);
        let mut outcome = self.write_batch(writer);
        if flushes {
            outcome = outcome.and_then(|()| writer.to.flush());
        }
        loop {
            let mut queue = lock(&self.queue);
            if outcome.is_err() || queue.carriers > 1 || queue.records.text.is_empty() {
                queue.carriers -= 1;
                return outcome;
            }
            drop(queue);
            outcome = self.write_batch(writer);
        }
    }

    fn write_batch(&self, Writer { to, batch }: &mut Writer) -> io::Result<()> {
        batch.clear();
        {
            let mut queue = lock(&self.queue);
            queue.status()?;
            std::mem::swap(batch, &mut queue.records.text);
        }
        to.write_all(batch.as_bytes()).inspect_err(|error| {
            lock(&self.queue).failure = Some((error.kind(), error.to_string()))
        })
    }
}

impl Queue {
    fn status(&self) -> io::Result<()> {
        self.failure.as_ref().map_or(Ok(()), |(kind, text)| Err(io::Error::new(*kind, &**text)))
    }
}
