//! Which signal samples take, and whom one is for.

use std::ffi::c_int;

/// There are no real-time signals. V8's own profiler would take `SIGPROF`, so that comes last.
pub(in crate::system) fn spare_signals() -> impl Iterator<Item = c_int> {
    [libc::SIGVTALRM, libc::SIGEMT, libc::SIGPROF].into_iter()
}

pub(in crate::system) fn slot_of_timer(_: &libc::siginfo_t) -> Option<usize> {
    None
}
