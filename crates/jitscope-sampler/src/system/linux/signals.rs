//! Which signal samples take, and whom one is for.

#![allow(unsafe_code)]

use std::ffi::c_int;

/// Programs that use real-time signals mostly take the first few.
const SIGNALS_LEFT_ALONE: c_int = 4;

pub(in crate::system) fn spare_signals() -> impl Iterator<Item = c_int> {
    libc::SIGRTMIN() + SIGNALS_LEFT_ALONE..libc::SIGRTMAX()
}

/// The slot that a signal is for, if a timer sent it.
pub(in crate::system) fn slot_of_timer(info: &libc::siginfo_t) -> Option<usize> {
    // SAFETY: a timer's signal has a value.
    (info.si_code == libc::SI_TIMER).then(|| unsafe { info.si_value() }.sival_ptr.addr())
}
