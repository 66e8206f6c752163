//! macOS.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use libc::FILE;

use crate::napi::{Call, Value};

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

/// The sampler's signal interrupts `kevent`, and libuv then forgets how long it has waited.
pub(crate) fn keep_idle_time_true() -> bool {
    false
}
