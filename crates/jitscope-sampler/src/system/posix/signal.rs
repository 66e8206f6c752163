//! The signal, and the table by which it finds its thread's handler.
//!
//! The handler cannot use a thread-local variable: in a shared library, reaching one may allocate.
//! So it looks for the slots that its thread owns. Only that thread frees a slot, so a handler that
//! finds itself the owner knows that what the slot points to is still there.

#![allow(unsafe_code)]

use std::any::Any;
use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

#[cfg(target_os = "linux")]
use crate::system::linux as native;
#[cfg(target_os = "macos")]
use crate::system::macos as native;
use crate::system::{Handler, Registers};

const MAX_THREADS: usize = 4096;
const FREE: usize = 0;

static SLOTS: [Slot; MAX_THREADS] = [const { Slot::free() }; MAX_THREADS];
/// No slot past these has ever been taken.
static SLOTS_USED: AtomicUsize = AtomicUsize::new(0);

struct Slot {
    owner: AtomicUsize,
    handler: AtomicPtr<Handler>,
    /// A pacer's signal for this slot is on its way. Unlike a timer's, it carries no index.
    is_due: AtomicBool,
}

/// A slot that the calling thread owns. It must be dropped on that thread.
pub(crate) struct Registration {
    pub(in crate::system) index: usize,
    /// Keeps alive what the slot points to.
    handler: Option<Arc<Handler>>,
    /// Ends a pacer's signals when it is dropped.
    pub(super) lease: Option<Box<dyn Any + Send + Sync>>,
}

impl Slot {
    const fn free() -> Self {
        let (handler, is_due) = (AtomicPtr::new(null_mut()), AtomicBool::new(false));
        Self { owner: AtomicUsize::new(FREE), handler, is_due }
    }
}

impl Registration {
    pub(in crate::system) fn reserve() -> io::Result<Self> {
        let take = |slot: &Slot| {
            slot.owner
                .compare_exchange(FREE, this_thread(), Ordering::Acquire, Ordering::Relaxed)
                .is_ok()
        };
        let index = SLOTS.iter().position(take);
        let index = index.ok_or_else(|| {
            io::Error::other(format!("{MAX_THREADS} threads are being sampled already"))
        })?;
        SLOTS_USED.fetch_max(index + 1, Ordering::SeqCst);
        SLOTS[index].is_due.store(false, Ordering::SeqCst);
        Ok(Self { index, handler: None, lease: None })
    }

    pub fn set_handler(&mut self, on_signal: impl Fn(&Registers) + Send + Sync + 'static) {
        let handler: Arc<Handler> = Arc::new(Box::new(on_signal));
        SLOTS[self.index].handler.store(Arc::as_ptr(&handler).cast_mut(), Ordering::SeqCst);
        self.handler = Some(handler);
    }

    pub(super) fn is_due(&self) -> &'static AtomicBool {
        &SLOTS[self.index].is_due
    }
}

impl fmt::Debug for Registration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Registration").field(&self.index).finish()
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.lease = None;
        SLOTS[self.index].handler.store(null_mut(), Ordering::SeqCst);
        SLOTS[self.index].owner.store(FREE, Ordering::Release);
    }
}

pub(super) fn this_thread() -> usize {
    // SAFETY: it only reads the thread register.
    unsafe { libc::pthread_self() as usize }
}

/// Takes the first spare signal that has no handler. Ours stays for good, since a signal may be on
/// its way at any time and would kill the process without one.
pub(in crate::system) fn installed_signal() -> io::Result<c_int> {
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
    let signal = SIGNAL.get_or_init(|| native::spare_signals().find(install));
    signal.ok_or_else(|| io::Error::other("every signal that could take samples is in use"))
}

unsafe extern "C" fn handle(_: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` and `ucontext_t`. A handler is alive for the
    // reason given at the top, and errno is this thread's own.
    unsafe {
        let (errno, timed) = (*native::errno(), native::slot_of_timer(&*info));
        let slots = timed.map_or(0..SLOTS_USED.load(Ordering::SeqCst), |index| index..index + 1);
        for slot in SLOTS.get(slots).unwrap_or_default() {
            if slot.owner.load(Ordering::Relaxed) == this_thread()
                && (timed.is_some() || slot.is_due.swap(false, Ordering::SeqCst))
                && let Some(on_signal) = slot.handler.load(Ordering::SeqCst).as_ref()
            {
                let signal_context = context.expose_provenance();
                on_signal(&Registers { signal_context, ..native::registers(&*context.cast()) });
            }
        }
        *native::errno() = errno;
    }
}
