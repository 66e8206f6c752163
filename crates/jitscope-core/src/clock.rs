//! The clock that events are timed on.
//!
//! ```
//! use jitscope::clock::Timestamp;
//!
//! let before = Timestamp::now();
//! assert!(Timestamp::now() >= before);
//! ```

use std::sync::OnceLock;

/// Microseconds since the origin of the event stream: [`origin_nanos`] in a live VM, and the
/// start of the log in a replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub u64);

impl Timestamp {
    /// The present moment.
    pub fn now() -> Self {
        let origin = origin_nanos();
        Self(monotonic_nanos().saturating_sub(origin) / 1000)
    }
}

/// The [`monotonic_nanos`] reading at which this process's timestamps are zero. It is fixed by
/// the first call.
pub fn origin_nanos() -> u64 {
    static ORIGIN: OnceLock<u64> = OnceLock::new();
    *ORIGIN.get_or_init(monotonic_nanos)
}

/// Reads `CLOCK_MONOTONIC`, which perf and trace files also use. Safe in a signal handler.
#[cfg(all(unix, not(target_os = "macos")))]
pub fn monotonic_nanos() -> u64 {
    read_nanos(libc::CLOCK_MONOTONIC)
}

/// Reads `CLOCK_MONOTONIC_RAW`, since the other counts only microseconds. Safe in a signal handler.
#[cfg(target_os = "macos")]
pub fn monotonic_nanos() -> u64 {
    read_nanos(libc::CLOCK_MONOTONIC_RAW)
}

/// Reads the performance counter, on which all processes agree. It takes no lock.
#[cfg(windows)]
#[allow(unsafe_code)]
pub fn monotonic_nanos() -> u64 {
    use windows_sys::Win32::System::Performance as counter;
    let (mut count, mut per_second) = (0, 1);
    // SAFETY: each call only writes its number.
    unsafe {
        counter::QueryPerformanceCounter(&mut count);
        counter::QueryPerformanceFrequency(&mut per_second);
    }
    (count as u128 * 1_000_000_000 / per_second as u128) as u64
}

#[cfg(unix)]
#[allow(unsafe_code)]
#[doc(hidden)]
pub fn read_nanos(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the result. `Instant` hides its value, so it cannot serve.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Nanoseconds since the first call.
#[cfg(not(any(unix, windows)))]
pub fn monotonic_nanos() -> u64 {
    static START: OnceLock<std::time::Instant> = OnceLock::new();
    START.get_or_init(std::time::Instant::now).elapsed().as_nanos() as u64
}
