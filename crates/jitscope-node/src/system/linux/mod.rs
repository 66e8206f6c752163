//! Linux, with glibc or musl.

#![allow(unsafe_code)]

mod process;
mod waits;

use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::io;
use std::os::fd::RawFd;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::ptr::without_provenance_mut;
use std::sync::LazyLock;

use libc::FILE;
pub(crate) use process::{point_at_nothing, restart};
pub(crate) use waits::keep_idle_time_true;

pub(super) const DESCRIPTORS: &str = "/proc/self/fd";
/// The names by which Node may know `fopen`.
pub(super) const FOPEN: &[&CStr] = &[c"fopen64", c"fopen"];

pub(super) type Write = fn(&[u8]);

/// `cookie_io_functions_t`.
#[repr(C)]
struct StreamFunctions {
    read: usize,
    write: unsafe extern "C" fn(*mut c_void, *const u8, usize) -> isize,
    seek_and_close: [usize; 2],
}

unsafe extern "C" {
    pub(super) static stdout: *mut FILE;
    fn fopencookie(cookie: *mut c_void, mode: *const c_char, with: StreamFunctions) -> *mut FILE;
}

pub(super) fn path_of(descriptor: RawFd) -> Option<PathBuf> {
    std::fs::read_link(format!("{DESCRIPTORS}/{descriptor}")).ok()
}

/// A stream that needs no descriptor, and hands what it is given to `write`.
pub(super) fn new_stream(write: &'static Write) -> *mut FILE {
    unsafe extern "C" fn pass_on(cookie: *mut c_void, text: *const u8, length: usize) -> isize {
        if length > 0 {
            // SAFETY: the C library passes the cookie below, and that many bytes.
            unsafe { (*cookie.cast::<Write>())(std::slice::from_raw_parts(text, length)) };
        }
        length as isize
    }
    let functions = StreamFunctions { read: 0, write: pass_on, seek_and_close: [0; 2] };
    // SAFETY: the functions that are null are optional, and the cookie is only read.
    unsafe { fopencookie(std::ptr::from_ref(write).cast_mut().cast(), c"w".as_ptr(), functions) }
}

/// Unlike `/proc/self/mem`, the system call needs no descriptor. But emulators such as QEMU lack it.
pub(crate) fn read_memory(address: u64, buffer: &mut [u8]) -> usize {
    static PROCESS: LazyLock<i32> = LazyLock::new(|| std::process::id() as i32);
    static MEMORY: LazyLock<io::Result<File>> = LazyLock::new(|| File::open("/proc/self/mem"));
    let iov_len = buffer.len();
    let to = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len };
    let from = libc::iovec { iov_base: without_provenance_mut(address as usize), iov_len };
    // SAFETY: the kernel writes only within the buffer, and checks the other address itself.
    match unsafe { libc::process_vm_readv(*PROCESS, &to, 1, &from, 1, 0) }.try_into() {
        Ok(length) => length,
        Err(_) if io::Error::last_os_error().raw_os_error() == Some(libc::ENOSYS) => {
            MEMORY.as_ref().map_or(0, |memory| memory.read_at(buffer, address).unwrap_or(0))
        }
        Err(_) => 0,
    }
}

/// How long ago the kernel last got data for a TCP socket. It counts in steps of up to 10 ms.
pub(crate) fn nanos_since_data(socket: u32) -> Option<u64> {
    let mut length = size_of::<libc::tcp_info>() as libc::socklen_t;
    // SAFETY: all zeros is a valid `tcp_info`, and the call writes no more than `length`.
    unsafe {
        let mut info: libc::tcp_info = std::mem::zeroed();
        let place = (&raw mut info).cast();
        let status =
            libc::getsockopt(socket as i32, libc::SOL_TCP, libc::TCP_INFO, place, &mut length);
        (status == 0).then(|| u64::from(info.tcpi_last_data_recv) * 1_000_000)
    }
}
