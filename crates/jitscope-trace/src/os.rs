//! What tracing needs from the operating system and the CPU.
#![allow(unsafe_code)]

/// Keeps the host's signals off the calling thread, and turns the signals that a failed write
/// raises (`SIGPIPE`, `SIGXFSZ`) into plain errors.
pub(super) fn block_signals() {
    #[cfg(unix)]
    // SAFETY: `sigfillset` initialises the set before it is read, and the old mask may be null.
    unsafe {
        let mut all = std::mem::MaybeUninit::uninit();
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), std::ptr::null_mut());
    }
}

/// Whether [`cycle_counter`] runs at one rate and agrees between cores. Linux checks both, and
/// stops offering the counter when it finds otherwise.
pub(super) fn has_steady_cycle_counter() -> bool {
    const SOURCES: &str = "/sys/devices/system/clocksource/clocksource0/available_clocksource";
    cfg!(target_arch = "x86_64")
        && std::fs::read_to_string(SOURCES).is_ok_and(|s| s.split_whitespace().any(|s| s == "tsc"))
}

#[cfg(target_arch = "x86_64")]
#[inline]
pub(super) fn cycle_counter() -> u64 {
    // SAFETY: every x86-64 CPU has this instruction, and it touches no memory.
    unsafe { std::arch::x86_64::_rdtsc() }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) use jitscope_core::clock::monotonic_nanos as cycle_counter;
