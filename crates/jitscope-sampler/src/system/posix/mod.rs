//! What Linux and macOS share: a signal interrupts the thread, and its handler takes the sample.

#[cfg(target_arch = "aarch64")]
pub(super) mod aarch64;
mod paced;
mod signal;

pub(super) use paced::pace;
pub(crate) use signal::Registration;
#[cfg(target_os = "linux")]
pub(super) use signal::installed_signal;

use super::Registers;
use crate::Caller;

/// Native code is followed by its frame pointers alone.
pub(crate) fn native_callers(
    _: &Registers,
    _: impl Fn(u64) -> Option<u64>,
) -> impl Iterator<Item = Caller> {
    std::iter::empty()
}

/// `exit` leaves the other threads running until the very end.
pub(crate) fn has_lost_its_threads() -> bool {
    false
}
