//! Linux: the kernel's timers send a real-time signal.

#![allow(unsafe_code)]

mod libraries;
mod registers;
mod signals;
mod timers;

use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;

pub(super) use libc::__errno_location as errno;
pub(crate) use libraries::loaded_libraries;
pub(super) use registers::registers;
pub(super) use signals::{slot_of_timer, spare_signals};
pub(crate) use timers::{Timers, interrupts};

pub(crate) fn stack_bounds() -> io::Result<Range<u64>> {
    let mut attributes = MaybeUninit::uninit();
    let (mut low, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are used and destroyed only after they have been filled in.
    unsafe {
        if let error @ 1.. = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr())
        {
            return Err(io::Error::from_raw_os_error(error));
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    let high = (low.addr() + size) as u64;
    // For the main thread, musl gives only the part that has been used so far.
    let is_main = jitscope_core::internal::thread_id() == std::process::id();
    let size = if cfg!(target_env = "musl") && is_main { main_stack_limit() } else { size as u64 };
    Ok(high.saturating_sub(size)..high)
}

/// The kernel does the reading, and fails where a load would fault. Safe in a signal handler.
pub(crate) fn read_unknown_word(address: u64) -> Option<u64> {
    let mut word = 0_u64;
    let part = |iov_base| libc::iovec { iov_base, iov_len: size_of::<u64>() };
    let (into, from) =
        (part((&raw mut word).cast()), part(std::ptr::without_provenance_mut(address as usize)));
    // SAFETY: it writes only to `word`.
    let count = unsafe { libc::process_vm_readv(libc::getpid(), &into, 1, &from, 1, 0) };
    (count == size_of::<u64>() as isize).then_some(word)
}

fn main_stack_limit() -> u64 {
    /// The kernel maps nothing else this close below the stack.
    const SMALLEST_GAP: u64 = 128 << 20;
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it only fills in the limit.
    unsafe { libc::getrlimit(libc::RLIMIT_STACK, &mut limit) };
    limit.rlim_cur.min(SMALLEST_GAP)
}
