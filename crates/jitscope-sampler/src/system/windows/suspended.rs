//! Stops a thread, and works out whether it has been running.
//!
//! Windows counts a thread's CPU time in steps of 16 ms, and a thread can be suspended whether or not
//! it runs. So the time is estimated from where each look finds the thread, and is kept within a step
//! of the count.

#![allow(unsafe_code)]

use std::io;
use std::mem::zeroed;
use std::os::windows::io::{AsRawHandle, BorrowedHandle, OwnedHandle, RawHandle};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jitscope_core::clock::monotonic_nanos;
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Diagnostics::Debug::{
    CONTEXT, CONTEXT_CONTROL_AMD64, CONTEXT_INTEGER_AMD64, GetThreadContext,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, GetThreadTimes, ResumeThread, SuspendThread,
};

use super::system_calls::{Call, SystemCalls};
use crate::system::pacer::Target;
use crate::system::{Handler, Registers, SystemCall};

const CLOCK_STEP_NANOS: u64 = 15_625_000;

pub(super) struct Suspended {
    pub handler: Handler,
    thread: OwnedHandle,
    calls: &'static SystemCalls,
    /// The sum of the time for which the thread is thought to have run.
    cpu_nanos: Arc<AtomicU64>,
    /// How far that is ahead of Windows' count.
    lead_nanos: i64,
    counted_nanos: u64,
    /// When the thread was last looked at, and when it last showed a sign of life.
    looked_at: u64,
    moved_at: u64,
    registers: Registers,
}

/// The kernel needs it aligned, which its declaration does not say.
#[repr(C, align(16))]
struct Context(CONTEXT);

/// The thread must run again even if a handler panics.
struct Resume(RawHandle);

impl Drop for Resume {
    fn drop(&mut self) {
        // SAFETY: the handle outlives this.
        unsafe { ResumeThread(self.0) };
    }
}

impl Suspended {
    pub fn this_thread(cpu_nanos: Arc<AtomicU64>) -> io::Result<Self> {
        // SAFETY: this handle always stands for the calling thread.
        let thread =
            unsafe { BorrowedHandle::borrow_raw(GetCurrentThread()) }.try_clone_to_owned()?;
        Ok(Self {
            handler: Box::new(|_| ()),
            counted_nanos: counted_nanos(&thread),
            thread,
            calls: SystemCalls::get(),
            cpu_nanos,
            lead_nanos: 0,
            looked_at: monotonic_nanos(),
            moved_at: 0,
            registers: Registers::default(),
        })
    }

    fn look(&mut self, period: u64, tells_of_waits: bool) {
        let (thread, counted) = (self.thread.as_raw_handle(), counted_nanos(&self.thread));
        // SAFETY: the handle is open, and nothing locks or allocates until the thread runs again.
        // Reading the context waits until the thread has really stopped.
        unsafe {
            let mut context: Context = zeroed();
            context.0.ContextFlags = CONTEXT_CONTROL_AMD64 | CONTEXT_INTEGER_AMD64;
            if SuspendThread(thread) == u32::MAX {
                return;
            }
            let _resume = Resume(thread);
            if GetThreadContext(thread, &mut context.0) != 0
                && let Some(registers) = self.judge(registers(&context.0), counted, period)
                && (tells_of_waits || registers.system_call != Some(SystemCall::Interrupted))
            {
                (self.handler)(&registers);
            }
        }
    }

    /// `None` if the thread has only been waiting for a CPU.
    fn judge(&mut self, mut registers: Registers, counted: u64, period: u64) -> Option<Registers> {
        let now = monotonic_nanos();
        let elapsed = now - std::mem::replace(&mut self.looked_at, now);
        let newly_counted =
            counted.saturating_sub(std::mem::replace(&mut self.counted_nanos, counted));
        let has_moved = std::mem::replace(&mut self.registers, registers) != registers;
        if has_moved || newly_counted > 0 {
            self.moved_at = now;
        }
        let step = CLOCK_STEP_NANOS as i64;
        self.lead_nanos = (self.lead_nanos - newly_counted as i64).clamp(-2 * step, step);
        registers.system_call = match self.calls.at(registers.pc) {
            Some(Call::Wait) => Some(SystemCall::Interrupted),
            Some(Call::Other) if now - self.moved_at > 2 * CLOCK_STEP_NANOS => {
                Some(SystemCall::Interrupted)
            }
            Some(Call::Other) => Some(SystemCall::Finished),
            // An empty loop changes no register either.
            None if !has_moved && self.lead_nanos >= 0 => return None,
            None => None,
        };
        if registers.system_call != Some(SystemCall::Interrupted) {
            let ran = elapsed.min(period.max(-self.lead_nanos.min(0) as u64));
            self.lead_nanos += ran as i64;
            self.cpu_nanos.fetch_add(ran, Ordering::Relaxed);
        }
        Some(registers)
    }
}

impl Target for Suspended {
    fn interrupt(&mut self, period: u64) {
        self.look(period, true);
    }

    fn interrupt_if_busy(&mut self, period: u64) {
        self.look(period, false);
    }
}

fn registers(it: &CONTEXT) -> Registers {
    let general = [
        it.Rax, it.Rcx, it.Rdx, it.Rbx, it.Rsp, it.Rbp, it.Rsi, it.Rdi, it.R8, it.R9, it.R10,
        it.R11, it.R12, it.R13, it.R14, it.R15,
    ];
    Registers { pc: it.Rip, sp: it.Rsp, fp: it.Rbp, general, ..Registers::default() }
}

fn counted_nanos(thread: &OwnedHandle) -> u64 {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and the call only writes the four times.
    unsafe { GetThreadTimes(thread.as_raw_handle(), &mut start, &mut end, &mut kernel, &mut user) };
    let nanos =
        |it: FILETIME| (u64::from(it.dwHighDateTime) << 32 | u64::from(it.dwLowDateTime)) * 100;
    nanos(kernel) + nanos(user)
}
