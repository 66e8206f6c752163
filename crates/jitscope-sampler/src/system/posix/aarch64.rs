//! Tells from the instructions around an arm64 thread whether it was in a system call.

#![allow(unsafe_code)]

use crate::system::{Registers, SystemCall};

const INSTRUCTION_BYTES: u64 = 4;
const SMALLEST_PAGE: u64 = 4096;
/// `svc`, with any number.
const SUPERVISOR_CALL: u32 = 0xd400_0001;
const NUMBER_BITS: u32 = 0xffff << 5;

/// `was_interrupted` says whether `x0` is the result of a call that a signal has cut short.
///
/// # Safety
///
/// `pc` must be that of the calling thread's signal, so that its page is mapped.
pub(crate) unsafe fn registers(
    [pc, sp, fp, link, x0]: [u64; 5],
    was_interrupted: bool,
) -> Registers {
    // SAFETY: both addresses are aligned and lie in the page of `pc`.
    let is_call = |address: u64| unsafe {
        let instruction = std::ptr::with_exposed_provenance::<u32>(address as usize);
        instruction.read_volatile() & !NUMBER_BITS == SUPERVISOR_CALL
    };
    // To restart a call, the kernel steps back to it and restores its first argument.
    let (system_call, first_argument) = if is_call(pc) {
        (Some(SystemCall::Interrupted), Some(x0))
    } else if !pc.is_multiple_of(SMALLEST_PAGE) && is_call(pc - INSTRUCTION_BYTES) {
        (Some(if was_interrupted { SystemCall::Interrupted } else { SystemCall::Finished }), None)
    } else {
        (None, None)
    };
    Registers { pc, sp, fp, link: Some(link), system_call, first_argument, ..Registers::default() }
}
