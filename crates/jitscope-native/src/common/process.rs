//! Who this process is, and locks that survive its forking.
//!
//! A child has only the thread that forked, so a lock that another thread held would stay held
//! for ever. `fork` therefore waits until no [`ForkSafe`] is locked.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::{Mutex, Once, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, SystemTime};

use jitscope_core::internal::lock;
use jitscope_core::internal::thread_id;

static FORK_GATE: RwLock<()> = RwLock::new(());

thread_local! {
    /// This has no destructor, so it can be used even by a thread that forks while it is exiting.
    static CLOSED_GATE: Cell<Option<ManuallyDrop<RwLockWriteGuard<'static, ()>>>> =
        const { Cell::new(None) };
    static WITHIN_GATE: Cell<bool> = const { Cell::new(false) };
    static TID: Cell<u32> = const { Cell::new(0) };
}

/// A mutex that is never locked in a new child.
#[derive(Debug, Default)]
pub(crate) struct ForkSafe<T>(Mutex<T>);

impl<T> ForkSafe<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    #[inline]
    pub(crate) fn with<R>(&self, use_value: impl FnOnce(&mut T) -> R) -> R {
        watch_forks();
        // A nested call must not take the read lock again. It would wait for a pending fork, which
        // is itself waiting for the first read lock.
        let _no_fork = (!WITHIN_GATE.replace(true))
            .then(|| ForkGuard { _held: FORK_GATE.read().unwrap_or_else(PoisonError::into_inner) });
        use_value(&mut lock(&self.0))
    }
}

/// Makes `fork` wait for as long as it lives.
struct ForkGuard {
    _held: RwLockReadGuard<'static, ()>,
}

impl Drop for ForkGuard {
    fn drop(&mut self) {
        WITHIN_GATE.set(false);
    }
}

/// The kernel's id for this thread.
#[inline]
pub(crate) fn tid() -> u32 {
    if TID.get() == 0 {
        watch_forks();
        TID.set(thread_id());
    }
    TID.get()
}

/// The user that owns the files this process creates.
pub(crate) fn user() -> u32 {
    // SAFETY: `geteuid` takes no argument and cannot fail.
    unsafe { libc::geteuid() }
}

/// When this process started, to a hundredth of a second.
pub(crate) fn start_time() -> Option<SystemTime> {
    const FIELDS_AFTER_NAME: usize = 19;
    const MILLIS_PER_TICK: u64 = 10;
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    let ticks: u64 = stat.rsplit_once(") ")?.1.split(' ').nth(FIELDS_AFTER_NAME)?.parse().ok()?;
    let mut uptime = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `uptime` is a valid place for the result.
    unsafe { libc::clock_gettime(libc::CLOCK_BOOTTIME, &mut uptime) };
    let uptime = Duration::new(uptime.tv_sec as u64, uptime.tv_nsec as u32);
    let age = uptime.checked_sub(Duration::from_millis(ticks * MILLIS_PER_TICK))?;
    SystemTime::now().checked_sub(age)
}

#[inline]
fn watch_forks() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        // SAFETY: the handlers do not unwind, and the child's neither allocates nor waits.
        unsafe { libc::pthread_atfork(Some(close_gate), Some(open_gate), Some(begin_child)) };
    });
}

extern "C" fn close_gate() {
    // A signal handler or VTune's collector may fork from within, and must not wait for itself.
    if !WITHIN_GATE.get() {
        let closed = FORK_GATE.write().unwrap_or_else(PoisonError::into_inner);
        CLOSED_GATE.set(Some(ManuallyDrop::new(closed)));
    }
}

extern "C" fn open_gate() {
    drop(CLOSED_GATE.take().map(ManuallyDrop::into_inner));
}

extern "C" fn begin_child() {
    TID.set(0);
    open_gate();
}
