//! macOS.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use jitscope::clock::monotonic_nanos;
use libc::FILE;

use crate::napi::{Call, Value};
use crate::{imports, loader};

pub(super) const DESCRIPTORS: &str = "/dev/fd";
/// The names by which Node may know `fopen`.
pub(super) const FOPEN: &[&CStr] = &[c"fopen", c"fopen$DARWIN_EXTSN"];

pub(super) type Write = fn(&[u8]);
type RawWrite = unsafe extern "C" fn(*const c_void, *const u8, c_int) -> c_int;

unsafe extern "C" {
    #[link_name = "__stdoutp"]
    pub(super) static stdout: *mut FILE;
    safe static mach_task_self_: libc::mach_port_t;
    fn funopen(
        cookie: *const c_void,
        read: usize,
        write: RawWrite,
        seek: usize,
        close: usize,
    ) -> *mut FILE;
    fn mach_vm_read_overwrite(
        task: libc::mach_port_t,
        from: u64,
        length: u64,
        to: *mut u8,
        copied: *mut u64,
    ) -> c_int;
}

pub(super) fn path_of(descriptor: RawFd) -> Option<PathBuf> {
    let mut path = [0_u8; libc::PATH_MAX as usize];
    // SAFETY: the buffer has the size that this command fills.
    (unsafe { libc::fcntl(descriptor, libc::F_GETPATH, path.as_mut_ptr()) } == 0).then_some(())?;
    Some(OsStr::from_bytes(CStr::from_bytes_until_nul(&path).ok()?.to_bytes()).into())
}

/// A stream that needs no descriptor, and hands what it is given to `write`.
pub(super) fn new_stream(write: &'static Write) -> *mut FILE {
    unsafe extern "C" fn pass_on(cookie: *const c_void, text: *const u8, length: c_int) -> c_int {
        if length > 0 {
            // SAFETY: the C library passes the cookie below, and that many bytes.
            unsafe { (*cookie.cast::<Write>())(std::slice::from_raw_parts(text, length as usize)) };
        }
        length
    }
    // SAFETY: the functions that are null are optional, and the cookie is only read.
    unsafe { funopen(std::ptr::from_ref(write).cast(), 0, pass_on, 0, 0) }
}

pub(crate) fn read_memory(address: u64, buffer: &mut [u8]) -> usize {
    super::read_whole_pages(address, buffer, |from, to| {
        // SAFETY: the kernel writes only within the buffer, and checks the other address itself.
        unsafe {
            mach_vm_read_overwrite(mach_task_self_, from, to.len() as u64, to.as_mut_ptr(), &mut 0)
                == 0
        }
    })
}

pub(crate) fn restart(_: &Call) -> Result<Value, String> {
    Err("macOS does not tell which descriptors it inherited".into())
}

/// The sampler's signal interrupts `kevent`, and libuv would then forget how long it has waited.
pub(crate) fn keep_idle_time_true() -> bool {
    static IS_TAUGHT: LazyLock<bool> = LazyLock::new(|| {
        // SAFETY: it has the type of `kevent`, and the addon stays loaded. Another of Node's threads
        // has been waiting in its own loop since Node started.
        let replace = |libuv: *mut c_void| unsafe {
            imports::replace(c"kevent", wait as *const (), libuv.addr())
        };
        loader::find(&[c"uv_backend_fd"]).and_then(replace).is_ok()
    });
    *IS_TAUGHT
}

/// A signal that the program listens for still ends the wait, since libuv's handler writes to a pipe.
unsafe extern "C" fn wait(
    queue: c_int,
    changes: *const libc::kevent,
    mut change_count: c_int,
    events: *mut libc::kevent,
    room: c_int,
    mut limit: *const libc::timespec,
) -> c_int {
    const NANOS: u64 = 1_000_000_000;
    // SAFETY: the limit is null or the caller's.
    let nanos = unsafe { limit.as_ref() }.map(|it| it.tv_sec as u64 * NANOS + it.tv_nsec as u64);
    let end = nanos.map(|nanos| monotonic_nanos() + nanos);
    let mut left;
    loop {
        // SAFETY: the caller's arguments are passed on, and errno is this thread's own.
        match unsafe {
            (libc::kevent(queue, changes, change_count, events, room, limit), *libc::__error())
        } {
            // The changes were made before the wait began.
            (-1, libc::EINTR) => change_count = 0,
            (result, _) => return result,
        }
        if let Some(nanos) = end.map(|end| end.saturating_sub(monotonic_nanos())) {
            left = libc::timespec { tv_sec: (nanos / NANOS) as _, tv_nsec: (nanos % NANOS) as _ };
            limit = &raw const left;
        }
    }
}
