//! Windows: a pacer suspends the thread, and runs the handler itself.

#![allow(unsafe_code)]

mod libraries;
mod suspended;
mod system_calls;
mod unwind;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{fmt, io};

use jitscope_core::internal::lock;
pub(crate) use libraries::loaded_libraries;
use suspended::Suspended;
pub(crate) use unwind::native_callers;
use windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits;

use super::Registers;
use super::pacer::{Lease, Pacer};

pub(crate) struct Registration(Option<Lease<Suspended>>);

#[derive(Debug)]
pub(crate) struct Timers {
    pacer: Pacer,
    cpu_nanos: Arc<AtomicU64>,
}

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
}

pub(crate) fn interrupts() -> io::Result<(Registration, Timers)> {
    unwind::prepare();
    let cpu_nanos = Arc::new(AtomicU64::new(0));
    let (pacer, lease) = Pacer::start(Suspended::this_thread(cpu_nanos.clone())?)?;
    Ok((Registration(Some(lease)), Timers { pacer, cpu_nanos }))
}

impl Registration {
    pub fn set_handler(&mut self, handler: impl Fn(&Registers) + Send + Sync + 'static) {
        if let Some(lease) = &self.0
            && let Some(thread) = &mut *lock(&lease.0)
        {
            thread.handler = Box::new(handler);
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // The pacer may have been killed with its lock held.
        if has_lost_its_threads() {
            std::mem::forget(self.0.take());
        }
    }
}

impl fmt::Debug for Registration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Registration")
    }
}

impl Timers {
    pub fn set_wall(&self, period: Duration) {
        self.pacer.set_wall(period);
    }

    pub fn set_cpu(&self, period: Duration) {
        self.pacer.set_cpu(period);
    }

    pub fn cpu_nanos(&self) -> u64 {
        self.cpu_nanos.load(Ordering::Relaxed)
    }

    pub fn times_blocked(&self) -> Option<u64> {
        None
    }
}

pub(crate) fn stack_bounds() -> io::Result<Range<u64>> {
    let (mut low, mut high) = (0, 0);
    // SAFETY: it only writes the two numbers.
    unsafe { GetCurrentThreadStackLimits(&mut low, &mut high) };
    Ok(low as u64..high as u64)
}

pub(crate) fn has_lost_its_threads() -> bool {
    RtlDllShutdownInProgress() != 0
}
