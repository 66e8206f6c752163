//! The number by which profilers know a thread. The standard library does not give it.

/// The kernel's id for the calling thread.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn thread_id() -> u32 {
    // SAFETY: it takes no argument and cannot fail. glibc has had a wrapper only since 2.30.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}

/// The kernel's id for the calling thread.
#[cfg(windows)]
#[allow(unsafe_code)]
pub fn thread_id() -> u32 {
    // SAFETY: it takes no argument and cannot fail.
    unsafe { windows_sys::Win32::System::Threading::GetCurrentThreadId() }
}

/// A number that no other thread of the process has.
#[cfg(not(any(target_os = "linux", windows)))]
pub fn thread_id() -> u32 {
    use std::sync::atomic::{AtomicU32, Ordering};
    static NEXT: AtomicU32 = AtomicU32::new(1);
    thread_local!(static ID: u32 = NEXT.fetch_add(1, Ordering::Relaxed));
    ID.with(|id| *id)
}
