//! Keeps the sampler's signals from cutting the event loop's waits short.
//!
//! libuv starts an interrupted wait again, but forgets the idle time up to then. So
//! `performance.eventLoopUtilization()` would show a server that is being sampled as overloaded.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::LazyLock;

use jitscope::clock::monotonic_nanos;

use crate::{imports, loader};

/// Whether libuv's waits go on through signals. The first call sees to that, for good.
pub(crate) fn keep_idle_time_true() -> bool {
    static IS_TAUGHT: LazyLock<bool> = LazyLock::new(|| {
        let Ok(libuv) = loader::find(&[c"uv_backend_fd"]) else { return false };
        // SAFETY: each has the type of the function that it replaces, and the addon stays loaded.
        // Another of Node's threads has been waiting in its own loop since Node started.
        let outcomes = unsafe {
            [
                imports::replace(c"epoll_wait", wait as *const (), libuv.addr()),
                imports::replace(c"epoll_pwait", wait_with_mask as *const (), libuv.addr()),
            ]
        };
        outcomes.iter().any(Result::is_ok)
    });
    *IS_TAUGHT
}

unsafe extern "C" fn wait(
    set: c_int,
    events: *mut libc::epoll_event,
    room: c_int,
    millis: c_int,
) -> c_int {
    // SAFETY: the caller's arguments are passed on.
    unsafe { wait_with_mask(set, events, room, millis, std::ptr::null()) }
}

/// A signal that the program listens for still ends the wait, since libuv's handler writes to a pipe.
unsafe extern "C" fn wait_with_mask(
    set: c_int,
    events: *mut libc::epoll_event,
    room: c_int,
    millis: c_int,
    mask: *const libc::sigset_t,
) -> c_int {
    let (start, mut left) = ((millis > 0).then(monotonic_nanos), millis);
    loop {
        // SAFETY: the caller's arguments are passed on, and errno is this thread's own.
        match unsafe {
            (libc::epoll_pwait(set, events, room, left, mask), *libc::__errno_location())
        } {
            (-1, libc::EINTR) if left != 0 => {}
            (result, _) => return result,
        }
        if let Some(start) = start {
            left = (millis as u64).saturating_sub((monotonic_nanos() - start) / 1_000_000) as c_int;
        }
    }
}
