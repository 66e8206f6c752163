//! The id of this process, without a system call for each event.

#[cfg(not(unix))]
pub use std::process::id as process_id;

/// It is right in a forked child too.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn process_id() -> u32 {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    static KNOWN: AtomicU32 = AtomicU32::new(0);
    extern "C" fn renew() {
        KNOWN.store(std::process::id(), Relaxed);
    }
    // A lock here could be held for ever in a child, and a second handler does no harm.
    if KNOWN.load(Relaxed) == 0 {
        // SAFETY: the handler only stores a number, which a forked child may do.
        unsafe { libc::pthread_atfork(None, None, Some(renew)) };
        renew();
    }
    KNOWN.load(Relaxed)
}
