//! macOS: a pacer sends the signal, since no timer there can be aimed at a thread.

#![allow(unsafe_code)]

mod libraries;
mod registers;
mod signals;

use std::io;
use std::ops::Range;
use std::time::Duration;

pub(super) use libc::__error as errno;
pub(crate) use libraries::loaded_libraries;
pub(super) use registers::registers;
pub(super) use signals::{slot_of_timer, spare_signals};

use super::pacer::Pacer;
use super::posix::{self, Registration};

#[derive(Debug)]
pub(crate) struct Timers(Pacer);

pub(crate) fn interrupts() -> io::Result<(Registration, Timers)> {
    // SAFETY: the thread is this one.
    let port = unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) };
    let mut registration = Registration::reserve()?;
    let pacer = posix::pace(&mut registration, move || cpu_nanos_of(port))?;
    Ok((registration, Timers(pacer)))
}

impl Timers {
    pub fn set_wall(&self, period: Duration) {
        self.0.set_wall(period);
    }

    pub fn set_cpu(&self, period: Duration) {
        self.0.set_cpu(period);
    }

    pub fn cpu_nanos(&self) -> u64 {
        jitscope_core::clock::read_nanos(libc::CLOCK_THREAD_CPUTIME_ID)
    }

    pub fn times_blocked(&self) -> Option<u64> {
        None
    }
}

pub(crate) fn stack_bounds() -> io::Result<Range<u64>> {
    // SAFETY: the thread is this one.
    let (high, size) = unsafe {
        let thread = libc::pthread_self();
        (libc::pthread_get_stackaddr_np(thread).addr(), libc::pthread_get_stacksize_np(thread))
    };
    Ok((high - size) as u64..high as u64)
}

/// Zero if the thread has ended.
fn cpu_nanos_of(thread: libc::mach_port_t) -> u64 {
    let mut count = libc::THREAD_BASIC_INFO_COUNT;
    // SAFETY: all zeros is a valid record, and the call writes at most `count` words of it.
    let info = unsafe {
        let mut info: libc::thread_basic_info = std::mem::zeroed();
        libc::thread_info(thread, libc::THREAD_BASIC_INFO as _, (&raw mut info).cast(), &mut count);
        info
    };
    let nanos =
        |it: libc::time_value_t| (it.seconds as u64 * 1_000_000 + it.microseconds as u64) * 1000;
    nanos(info.user_time) + nanos(info.system_time)
}
