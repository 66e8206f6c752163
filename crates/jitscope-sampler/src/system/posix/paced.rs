//! Has a pacer send the signal. macOS always samples in this way, and Linux when it is told to.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use jitscope_core::internal::lock;

use super::signal::{Registration, installed_signal, this_thread};
use crate::system::pacer::{Lease, Pacer, Target};

thread_local! {
    static LIFE: Life = Life(Arc::new(Mutex::new(true)), std::process::id());
}

/// Holds true until its thread ends. A leaked registration must not signal a thread that has gone.
struct Life(Arc<Mutex<bool>>, u32);

struct Signalled<C> {
    thread: usize,
    is_alive: Arc<Mutex<bool>>,
    signal: c_int,
    is_due: &'static AtomicBool,
    cpu_nanos: C,
    /// The CPU time at the first look since the last signal.
    idle_at: Option<u64>,
}

/// A forked child has no pacer, whose lock may be held there for ever.
struct LeaseOfProcess<T>(Option<Lease<T>>, u32);

/// `cpu_nanos` reads the calling thread's CPU time, from any thread.
pub(in crate::system) fn pace(
    registration: &mut Registration,
    cpu_nanos: impl Fn() -> u64 + Send + 'static,
) -> io::Result<Pacer> {
    let (pacer, lease) = Pacer::start(Signalled {
        thread: this_thread(),
        is_alive: LIFE.try_with(|life| life.0.clone()).map_err(io::Error::other)?,
        signal: installed_signal()?,
        is_due: registration.is_due(),
        cpu_nanos,
        idle_at: None,
    })?;
    registration.lease = Some(Box::new(LeaseOfProcess(Some(lease), std::process::id())));
    Ok(pacer)
}

impl<C: Fn() -> u64 + Send + 'static> Target for Signalled<C> {
    fn interrupt(&mut self, _: u64) {
        self.idle_at = None;
        let is_alive = lock(&self.is_alive);
        if *is_alive && !self.is_due.swap(true, Ordering::SeqCst) {
            // SAFETY: the thread cannot end while the lock is held.
            let has_failed = unsafe { libc::pthread_kill(self.thread as _, self.signal) } != 0;
            self.is_due.fetch_and(!has_failed, Ordering::SeqCst);
        }
    }

    fn interrupt_if_busy(&mut self, period: u64) {
        let used = (self.cpu_nanos)();
        if used.saturating_sub(*self.idle_at.get_or_insert(used)) >= period / 2 {
            self.interrupt(period);
        }
    }
}

impl<T> Drop for LeaseOfProcess<T> {
    fn drop(&mut self) {
        if self.1 != std::process::id() {
            std::mem::forget(self.0.take());
        }
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        if self.1 == std::process::id() {
            *lock(&self.0) = false;
        }
    }
}
