//! Reads the context that macOS gives a signal handler. A failed system call sets the carry flag
//! there, and returns the error's number.

#![allow(unsafe_code)]

use crate::system::Registers;

/// What the Mach calls that wait return for a signal: `KERN_ABORTED` and `MACH_RCV_INTERRUPTED`.
const MACH_INTERRUPTIONS: [u64; 2] = [14, 0x1000_4005];

fn was_interrupted(result: u64, has_failed: bool) -> bool {
    if has_failed { result == libc::EINTR as u64 } else { MACH_INTERRUPTIONS.contains(&result) }
}

/// # Safety
///
/// The context must be that of the calling thread's signal.
#[cfg(target_arch = "aarch64")]
pub(in crate::system) unsafe fn registers(context: &libc::ucontext_t) -> Registers {
    const CARRY: u32 = 1 << 29;
    // SAFETY: the kernel has filled in the machine's context, and with it `pc`.
    unsafe {
        let state = &(*context.uc_mcontext).__ss;
        let values = [state.__pc, state.__sp, state.__fp, state.__lr, state.__x[0]];
        let was_interrupted = was_interrupted(state.__x[0], state.__cpsr & CARRY != 0);
        crate::system::posix::aarch64::registers(values, was_interrupted)
    }
}

/// # Safety
///
/// The context must be that of the calling thread's signal.
#[cfg(target_arch = "x86_64")]
pub(in crate::system) unsafe fn registers(context: &libc::ucontext_t) -> Registers {
    use crate::system::SystemCall::{Finished, Interrupted};

    const CARRY: u64 = 1;
    /// The length of the `syscall` instruction.
    const SYSCALL_BYTES: u64 = 2;
    // SAFETY: the kernel has filled in the machine's context.
    let state = unsafe { &(*context.uc_mcontext).__ss };
    // `syscall` leaves its return address in rcx. To restart a call, the kernel steps pc back.
    let system_call = match state.__rcx.wrapping_sub(state.__rip) {
        0 if was_interrupted(state.__rax, state.__rflags & CARRY != 0) => Some(Interrupted),
        0 => Some(Finished),
        SYSCALL_BYTES => Some(Interrupted),
        _ => None,
    };
    let (pc, sp, fp) = (state.__rip, state.__rsp, state.__rbp);
    let first_argument = system_call.map(|_| state.__rdi);
    Registers { pc, sp, fp, link: None, system_call, first_argument, ..Registers::default() }
}
