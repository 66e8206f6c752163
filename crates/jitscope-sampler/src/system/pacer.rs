//! Timers for a system that has none which interrupt one thread: a thread of ours keeps the time.

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use jitscope_core::clock::monotonic_nanos;
use jitscope_core::internal::lock;

/// On Windows only a sleep is precise, and nothing can cut one short. So the last part of a wait is slept.
const SLEPT_NANOS: u64 = 20_000_000;

/// A sampled thread, as its pacer sees it.
pub(super) trait Target: Send + 'static {
    /// Has the handler run, one `period` of wall time after the last.
    fn interrupt(&mut self, period: u64);
    /// Has the handler run if the thread is back at work. It is asked once in each `period`.
    fn interrupt_if_busy(&mut self, period: u64);
}

#[derive(Debug)]
pub(crate) struct Pacer {
    periods: Arc<Periods>,
    thread: Thread,
}

/// The target is not touched again once this has been dropped.
pub(super) struct Lease<T>(pub Arc<Mutex<Option<T>>>);

/// In nanoseconds.
#[derive(Debug, Default)]
struct Periods {
    wall: AtomicU64,
    cpu: AtomicU64,
    wall_was_set: AtomicBool,
}

impl Pacer {
    pub(super) fn start<T: Target>(target: T) -> io::Result<(Self, Lease<T>)> {
        let (periods, target) = (Arc::new(Periods::default()), Arc::new(Mutex::new(Some(target))));
        let (followed, leased) = (Arc::downgrade(&periods), target.clone());
        let thread = thread::Builder::new().name("jitscope pacer".into());
        let thread = thread.spawn(move || keep_time(&followed, &leased))?.thread().clone();
        Ok((Self { periods, thread }, Lease(target)))
    }

    /// Waking a thread takes no lock, so this and the next are safe in a signal handler.
    pub fn set_wall(&self, period: Duration) {
        self.periods.wall.store(period.as_nanos() as u64, SeqCst);
        self.periods.wall_was_set.store(true, SeqCst);
        self.thread.unpark();
    }

    pub fn set_cpu(&self, period: Duration) {
        self.periods.cpu.store(period.as_nanos() as u64, SeqCst);
        self.thread.unpark();
    }
}

impl Drop for Pacer {
    fn drop(&mut self) {
        // The thread ends when it finds that its periods have gone.
        self.periods = Arc::default();
        self.thread.unpark();
    }
}

fn keep_time<T: Target>(periods: &Weak<Periods>, target: &Mutex<Option<T>>) -> Option<()> {
    let mut due = 0;
    loop {
        let (periods, now) = (periods.upgrade()?, monotonic_nanos());
        let was_set = periods.wall_was_set.swap(false, SeqCst);
        let (wall, cpu) = (periods.wall.load(SeqCst), periods.cpu.load(SeqCst));
        drop(periods);
        if was_set {
            due = now + wall;
        }
        if wall > 0 && now >= due {
            lock(target).as_mut()?.interrupt(wall);
            due += ((now - due) / wall + 1) * wall;
        } else if cpu > 0 {
            lock(target).as_mut()?.interrupt_if_busy(cpu);
        }
        let until_due = (wall > 0).then(|| due.saturating_sub(monotonic_nanos()));
        match until_due.into_iter().chain((cpu > 0).then_some(cpu)).min() {
            None => thread::park(),
            Some(nanos @ ..=SLEPT_NANOS) => thread::sleep(Duration::from_nanos(nanos)),
            Some(nanos) => thread::park_timeout(Duration::from_nanos(nanos - SLEPT_NANOS / 2)),
        }
    }
}

impl<T> Drop for Lease<T> {
    fn drop(&mut self) {
        let target = lock(&self.0).take();
        drop(target);
    }
}
