//! What is known of an interrupted thread, on any system and CPU.

use jitscope_core::event::CodeAddr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Registers {
    pub pc: u64,
    pub sp: u64,
    pub fp: u64,
    /// On a CPU whose calls leave the return address in a register.
    pub link: Option<u64>,
    pub system_call: Option<SystemCall>,
    /// That of the system call, unless its result has replaced it.
    pub first_argument: Option<u64>,
    /// The address of the `ucontext_t` that the rest was read from, or 0.
    pub signal_context: usize,
    /// All general registers, by their numbers in unwind tables.
    #[cfg(windows)]
    pub general: [u64; 16],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SystemCall {
    /// The thread was blocked in it.
    Interrupted,
    /// It ended by itself, perhaps after waiting for a disk.
    Finished,
}

/// A caller of native code, with its registers as they will be when that returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caller {
    /// Where it goes on.
    pub return_address: CodeAddr,
    /// Its stack pointer.
    pub sp: u64,
    /// Its frame pointer register.
    pub fp: u64,
}
