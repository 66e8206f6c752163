//! The signal, its timers, and the table by which a signal finds its thread's handler.
//!
//! The handler cannot use a thread-local variable: in a shared library, reaching one may allocate.
//! Each timer carries the index of a slot instead. Only the thread that owns a slot frees it, so a
//! handler that finds itself the owner knows that what the slot points to is still there.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, io};

use jitscope_core::internal::thread_id;

const MAX_THREADS: usize = 4096;
const FREE: usize = 0;
/// Programs that use real-time signals mostly take the first few.
const SIGNALS_LEFT_ALONE: c_int = 4;

static SLOTS: [Slot; MAX_THREADS] =
    [const { Slot { owner: AtomicUsize::new(FREE), handler: AtomicPtr::new(null_mut()) } };
        MAX_THREADS];

struct Slot {
    owner: AtomicUsize,
    handler: AtomicPtr<Handler>,
}

/// What one thread does when its signal arrives.
struct Handler(Box<dyn Fn(&libc::ucontext_t) + Send + Sync>);

/// A slot that the calling thread owns. It must be dropped on that thread.
pub(super) struct Registration {
    index: usize,
    /// Keeps alive what the slot points to.
    handler: Option<Arc<Handler>>,
}

/// A timer that signals the thread that made it.
#[derive(Debug)]
pub(super) struct Timer {
    id: usize,
    /// Timers are not inherited, and in a child the id may come to mean another.
    process: u32,
}

impl Registration {
    pub fn reserve() -> io::Result<Self> {
        let take = |slot: &Slot| {
            slot.owner
                .compare_exchange(FREE, this_thread(), Ordering::Acquire, Ordering::Relaxed)
                .is_ok()
        };
        let index = SLOTS.iter().position(take);
        let index = index.ok_or_else(|| {
            io::Error::other(format!("{MAX_THREADS} threads are being sampled already"))
        })?;
        Ok(Self { index, handler: None })
    }

    /// `on_signal` runs in the signal handler, so it must neither lock nor allocate.
    pub fn set_handler(&mut self, on_signal: impl Fn(&libc::ucontext_t) + Send + Sync + 'static) {
        let handler = Arc::new(Handler(Box::new(on_signal)));
        SLOTS[self.index].handler.store(Arc::as_ptr(&handler).cast_mut(), Ordering::SeqCst);
        self.handler = Some(handler);
    }

    pub fn timer(&self, clock: libc::clockid_t) -> io::Result<Timer> {
        let signal = installed_signal()?;
        let mut id = null_mut();
        // SAFETY: all zeros is a valid `sigevent`, and both pointers are good for the call.
        let failed = unsafe {
            let mut event: libc::sigevent = zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_notify_thread_id = thread_id() as c_int;
            event.sigev_signo = signal;
            event.sigev_value.sival_ptr = std::ptr::without_provenance_mut(self.index);
            libc::timer_create(clock, &mut event, &mut id) != 0
        };
        if failed {
            Err(io::Error::last_os_error())
        } else {
            Ok(Timer { id: id.expose_provenance(), process: std::process::id() })
        }
    }
}

impl fmt::Debug for Registration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Registration").field(&self.index).finish()
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        SLOTS[self.index].handler.store(null_mut(), Ordering::SeqCst);
        SLOTS[self.index].owner.store(FREE, Ordering::Release);
    }
}

impl Timer {
    /// Fires every `interval`, or never if that is zero. Safe in a signal handler.
    pub fn repeat(&self, interval: Duration) {
        let period = libc::timespec {
            tv_sec: interval.as_secs() as _,
            tv_nsec: interval.subsec_nanos().into(),
        };
        let setting = libc::itimerspec { it_interval: period, it_value: period };
        if self.process == std::process::id() {
            // SAFETY: the timer exists until `self` is dropped.
            unsafe {
                libc::timer_settime(
                    std::ptr::with_exposed_provenance_mut(self.id),
                    0,
                    &setting,
                    null_mut(),
                )
            };
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if self.process == std::process::id() {
            // SAFETY: the timer exists, and is not used again.
            unsafe { libc::timer_delete(std::ptr::with_exposed_provenance_mut(self.id)) };
        }
    }
}

/// The CPU time that the calling thread has used. Safe in a signal handler.
pub(super) fn thread_cpu_nanos() -> u64 {
    jitscope_core::clock::read_nanos(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// How often the calling thread has given up the CPU to wait. Safe in a signal handler.
pub(super) fn times_blocked() -> u64 {
    // SAFETY: all zeros is a valid `rusage`, and the call only fills it in.
    unsafe {
        let mut usage: libc::rusage = zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage.ru_nvcsw as u64
    }
}

fn this_thread() -> usize {
    // SAFETY: it only reads the thread register.
    unsafe { libc::pthread_self() as usize }
}

/// Takes the first real-time signal that has no handler. Ours stays for good, since a signal may
/// be on its way at any time and would kill the process without one.
fn installed_signal() -> io::Result<c_int> {
    static SIGNAL: OnceLock<Option<c_int>> = OnceLock::new();
    let install = |&signal: &c_int| {
        // SAFETY: all zeros is a valid `sigaction`, and `handle` has the type that SA_SIGINFO asks for.
        unsafe {
            let (mut old, mut new): (libc::sigaction, libc::sigaction) = (zeroed(), zeroed());
            new.sa_sigaction = handle as *const () as usize;
            new.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(signal, std::ptr::null(), &mut old) == 0
                && old.sa_sigaction == libc::SIG_DFL
                && libc::sigaction(signal, &new, null_mut()) == 0
        }
    };
    let signal = SIGNAL
        .get_or_init(|| (libc::SIGRTMIN() + SIGNALS_LEFT_ALONE..libc::SIGRTMAX()).find(install));
    signal.ok_or_else(|| io::Error::other("every real-time signal is in use"))
}

unsafe extern "C" fn handle(_: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` and `ucontext_t`. The handler is alive for the
    // reason given at the top, and errno is this thread's own.
    unsafe {
        if (*info).si_code == libc::SI_TIMER
            && let Some(slot) = SLOTS.get((*info).si_value().sival_ptr.addr())
            && slot.owner.load(Ordering::Relaxed) == this_thread()
            && let Some(Handler(on_signal)) = slot.handler.load(Ordering::SeqCst).as_ref()
        {
            let errno = *libc::__errno_location();
            on_signal(&*context.cast());
            *libc::__errno_location() = errno;
        }
    }
}
