//! Starts the library's own threads.

use std::io;
use std::thread::{Builder, JoinHandle};

/// Starts a thread that takes none of the host's signals. A host may block a signal on all of its
/// own threads to read it with `sigwait`, and that signal would otherwise kill it here.
pub fn spawn_unsignalled<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    with_signals_blocked(|| Builder::new().name(name.into()).spawn(work))
}

/// A new thread inherits the mask, so there is no moment at which it lacks it.
#[cfg(unix)]
#[allow(unsafe_code)]
fn with_signals_blocked<R>(spawn: impl FnOnce() -> R) -> R {
    // SAFETY: all zeros is a valid `sigset_t`, and each pointer is good for its call.
    unsafe {
        let (mut blocked, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&mut blocked);
        // A fault that is blocked would skip the host's crash handler.
        for fault in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGSYS] {
            libc::sigdelset(&mut blocked, fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        let spawned = spawn();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        spawned
    }
}

#[cfg(not(unix))]
fn with_signals_blocked<R>(spawn: impl FnOnce() -> R) -> R {
    spawn()
}
