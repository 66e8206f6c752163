//! Reads the context that Linux gives a signal handler.

#![allow(unsafe_code)]

use crate::system::Registers;

/// # Safety
///
/// The context must be that of the calling thread's signal.
#[cfg(target_arch = "x86_64")]
pub(in crate::system) unsafe fn registers(context: &libc::ucontext_t) -> Registers {
    use libc::{REG_EFL, REG_R11, REG_RAX, REG_RBP, REG_RCX, REG_RDI, REG_RIP, REG_RSP};

    use crate::system::SystemCall::{Finished, Interrupted};

    /// The length of the `syscall` instruction.
    const SYSCALL_BYTES: u64 = 2;
    let register = |name: libc::c_int| context.uc_mcontext.gregs[name as usize] as u64;
    let [pc, sp, fp] = [REG_RIP, REG_RSP, REG_RBP].map(register);
    // `syscall` leaves its return address in rcx. To restart a call, the kernel steps pc back.
    let system_call = match register(REG_RCX).wrapping_sub(pc) {
        0 if register(REG_RAX) as i64 == -i64::from(libc::EINTR) => Some(Interrupted),
        0 if register(REG_R11) == register(REG_EFL) => Some(Finished),
        SYSCALL_BYTES => Some(Interrupted),
        _ => None,
    };
    let first_argument = system_call.map(|_| register(REG_RDI));
    Registers { pc, sp, fp, link: None, system_call, first_argument, ..Registers::default() }
}

/// # Safety
///
/// The context must be that of the calling thread's signal.
#[cfg(target_arch = "aarch64")]
pub(in crate::system) unsafe fn registers(context: &libc::ucontext_t) -> Registers {
    let libc::mcontext_t { pc, sp, regs: [x0, .., fp, link], .. } = context.uc_mcontext;
    let was_interrupted = x0 as i64 == -i64::from(libc::EINTR);
    // SAFETY: the caller vouches for `pc`.
    unsafe { crate::system::posix::aarch64::registers([pc, sp, fp, link, x0], was_interrupted) }
}
