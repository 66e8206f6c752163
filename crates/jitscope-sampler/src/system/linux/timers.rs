//! The timers that signal a thread.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io;
use std::mem::zeroed;
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::time::Duration;

use jitscope_core::clock::read_nanos;
use jitscope_core::internal::thread_id;

use crate::system::pacer::Pacer;
use crate::system::posix::{self, Registration};

/// With the value `thread`, Linux samples as macOS does.
const CHOICE_VARIABLE: &str = "JITSCOPE_TIMER";

#[derive(Debug)]
pub(crate) enum Timers {
    Kernel { wall: Timer, cpu: Timer },
    Paced(Pacer),
}

/// A timer that signals the thread that made it.
#[derive(Debug)]
pub(crate) struct Timer {
    id: usize,
    /// Timers are not inherited, and in a child the id may come to mean another.
    process: u32,
}

pub(crate) fn interrupts() -> io::Result<(Registration, Timers)> {
    let mut registration = Registration::reserve()?;
    let timers = if std::env::var_os(CHOICE_VARIABLE).is_some_and(|choice| choice == "thread") {
        let mut clock = 0;
        // SAFETY: the thread is this one, and the call only fills in the clock.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        Timers::Paced(posix::pace(&mut registration, move || read_nanos(clock))?)
    } else {
        let timer = |clock| Timer::new(clock, registration.index);
        let wall = timer(libc::CLOCK_MONOTONIC)?;
        Timers::Kernel { wall, cpu: timer(libc::CLOCK_THREAD_CPUTIME_ID)? }
    };
    Ok((registration, timers))
}

impl Timers {
    pub fn set_wall(&self, period: Duration) {
        match self {
            Self::Kernel { wall, .. } => wall.repeat(period),
            Self::Paced(pacer) => pacer.set_wall(period),
        }
    }

    pub fn set_cpu(&self, period: Duration) {
        match self {
            Self::Kernel { cpu, .. } => cpu.repeat(period),
            Self::Paced(pacer) => pacer.set_cpu(period),
        }
    }

    pub fn cpu_nanos(&self) -> u64 {
        read_nanos(libc::CLOCK_THREAD_CPUTIME_ID)
    }

    pub fn times_blocked(&self) -> Option<u64> {
        // SAFETY: all zeros is a valid `rusage`, and the call only fills it in.
        let usage = unsafe {
            let mut usage: libc::rusage = zeroed();
            libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
            usage
        };
        matches!(self, Self::Kernel { .. }).then_some(usage.ru_nvcsw as u64)
    }
}

impl Timer {
    fn new(clock: libc::clockid_t, slot: usize) -> io::Result<Self> {
        let (signal, mut id) = (posix::installed_signal()?, null_mut());
        // SAFETY: all zeros is a valid `sigevent`, and both pointers are good for the call.
        let failed = unsafe {
            let mut event: libc::sigevent = zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_notify_thread_id = thread_id() as c_int;
            event.sigev_signo = signal;
            event.sigev_value.sival_ptr = std::ptr::without_provenance_mut(slot);
            libc::timer_create(clock, &mut event, &mut id) != 0
        };
        if failed {
            Err(io::Error::last_os_error())
        } else {
            Ok(Self { id: id.expose_provenance(), process: std::process::id() })
        }
    }

    fn repeat(&self, interval: Duration) {
        let period = libc::timespec {
            tv_sec: interval.as_secs() as _,
            tv_nsec: interval.subsec_nanos().into(),
        };
        let setting = libc::itimerspec { it_interval: period, it_value: period };
        if self.process == std::process::id() {
            // SAFETY: the timer exists until `self` is dropped.
            unsafe {
                libc::timer_settime(with_exposed_provenance_mut(self.id), 0, &setting, null_mut())
            };
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if self.process == std::process::id() {
            // SAFETY: the timer exists, and is not used again.
            unsafe { libc::timer_delete(with_exposed_provenance_mut(self.id)) };
        }
    }
}
