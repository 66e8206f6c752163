//! The registers and the stack of an interrupted thread.

#![allow(unsafe_code)]

use std::arch::asm;
use std::ffi::c_void;
use std::ops::Range;

use jitscope_core::event::CodeAddr;

use crate::system::{self, Caller, Registers, SystemCall};

const WORD: u64 = 8;
/// The base of a fiber's stack is not known, and is taken to be at most this far off.
const MAX_FIBER_BYTES: u64 = 8 << 20;
/// On arm64, the rest of a return address may hold its signature.
const ADDRESS_BITS: u64 = match () {
    () if cfg!(target_arch = "x86_64") => u64::MAX,
    () if cfg!(target_os = "macos") => (1 << 47) - 1,
    () => (1 << 48) - 1,
};

#[cfg(target_arch = "x86_64")]
macro_rules! load_word {
    () => {
        "mov {word}, [{address}]"
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! load_word {
    () => {
        "ldr {word}, [{address}]"
    };
}

/// What a thread was doing when it was sampled. Reads outside the used part of its stack fail.
#[derive(Debug)]
pub struct Stack {
    registers: Registers,
    readable: Range<u64>,
}

/// A frame of the frame-pointer chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The address of its saved frame pointer. Its own slots lie below.
    pub fp: u64,
    /// Where it returns to.
    pub return_address: CodeAddr,
}

impl Stack {
    /// The instruction that was about to run.
    pub fn pc(&self) -> CodeAddr {
        CodeAddr(self.registers.pc)
    }

    /// The stack pointer.
    pub fn sp(&self) -> u64 {
        self.registers.sp
    }

    /// The frame pointer register. Code that keeps no frame pointer may hold anything in it.
    pub fn fp(&self) -> u64 {
        self.registers.fp
    }

    /// Where the running code returns to, if it has built no frame and called nothing: the link
    /// register on arm64, and the word at the stack pointer on x86-64.
    pub fn leaf_return_address(&self) -> Option<CodeAddr> {
        let word = self.registers.link.or_else(|| self.read(self.sp()))?;
        Some(CodeAddr(word & ADDRESS_BITS))
    }

    /// Whether the thread was in a system call, or had just returned from one.
    pub fn is_in_system_call(&self) -> bool {
        self.system_call().is_some()
    }

    /// If the thread was in a system call, its first argument, which is often a file descriptor.
    /// It is not known on Windows, nor on arm64 once the call has ended.
    pub fn system_call_argument(&self) -> Option<u64> {
        self.registers.first_argument
    }

    /// The word at `address`, if that is aligned and lies between the stack pointer and the stack's
    /// base. On a stack that is not the thread's own, such as a fiber's, each read is a system call
    /// on Linux, and fails elsewhere.
    #[inline]
    pub fn read(&self, address: u64) -> Option<u64> {
        let read = || {
            let word;
            // SAFETY: the range is the used part of this thread's stack, which stays mapped and
            // unchanged while the handler runs. Both its ends are aligned. The word may be padding
            // or a sanitizer's red zone, which Rust code must not read.
            unsafe {
                asm!(
                    load_word!(),
                    word = lateout(reg) word,
                    address = in(reg) address,
                    options(nostack, readonly, preserves_flags),
                );
            }
            word
        };
        match address.is_multiple_of(WORD) {
            true if self.readable.contains(&address) => Some(read()),
            true if self.readable.is_empty() => self.read_fiber(address),
            _ => None,
        }
    }

    /// The `ucontext_t` of the signal, for a VM's own stack walker such as HotSpot's
    /// `AsyncGetCallTrace`. It lasts until the hook returns. On Windows it is null.
    pub fn signal_context(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.registers.signal_context)
    }

    /// The frame-pointer chain, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        self.frames_from(self.fp())
    }

    /// The chain that starts at another frame. It ends where a link does not lead outwards.
    pub fn frames_from(&self, fp: u64) -> impl Iterator<Item = Frame> {
        let frame_at = |fp: u64| {
            self.read(fp)?;
            Some(Frame {
                fp,
                return_address: CodeAddr(
                    self.read(fp + WORD).filter(|&it| it != 0)? & ADDRESS_BITS,
                ),
            })
        };
        std::iter::successors(frame_at(fp), move |frame| {
            frame_at(self.read(frame.fp).filter(|&fp| fp > frame.fp)?)
        })
    }

    /// On Windows, where native code keeps no chain of frame pointers, its callers by its unwind
    /// tables. They go up to the first that is generated code. Elsewhere there are none.
    pub fn native_callers(&self) -> impl Iterator<Item = Caller> {
        system::native_callers(&self.registers, |address| self.read(address))
    }

    #[cold]
    fn read_fiber(&self, address: u64) -> Option<u64> {
        let is_near = address.checked_sub(self.sp())? < MAX_FIBER_BYTES;
        is_near.then(|| system::read_unknown_word(address))?
    }

    pub(super) fn system_call(&self) -> Option<SystemCall> {
        self.registers.system_call
    }

    pub(super) fn new(registers: &Registers, bounds: &Range<u64>) -> Self {
        let (sp, end) = (registers.sp, bounds.end / WORD * WORD);
        Self { registers: *registers, readable: if bounds.contains(&sp) { sp..end } else { 0..0 } }
    }
}
