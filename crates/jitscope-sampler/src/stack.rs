//! The registers and the stack of an interrupted thread, on x86-64.

#![allow(unsafe_code)]

use std::arch::asm;
use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;

use jitscope_core::event::CodeAddr;

const WORD: u64 = 8;
/// The length of the `syscall` instruction.
const SYSCALL_BYTES: u64 = 2;

/// What a thread was doing when it was sampled. Reads outside the used part of its stack fail.
#[derive(Debug)]
pub struct Stack {
    pc: u64,
    sp: u64,
    fp: u64,
    readable: Range<u64>,
    first_argument: u64,
    pub(super) system_call: Option<SystemCall>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SystemCall {
    /// The signal woke the thread from it.
    Interrupted,
    /// It ended by itself, perhaps after waiting for a disk.
    Finished,
}

impl Stack {
    /// The instruction that was about to run.
    pub fn pc(&self) -> CodeAddr {
        CodeAddr(self.pc)
    }

    /// The stack pointer.
    pub fn sp(&self) -> u64 {
        self.sp
    }

    /// The frame pointer register. Code that keeps no frame pointer may hold anything in it.
    pub fn fp(&self) -> u64 {
        self.fp
    }

    /// If the thread was in a system call, its first argument, which is often a file descriptor.
    pub fn system_call_argument(&self) -> Option<u64> {
        self.system_call.map(|_| self.first_argument)
    }

    /// The word at `address`, if that is aligned and lies between the stack pointer and the stack's
    /// base. On a stack that is not the thread's own, such as a coroutine's, there is none.
    #[inline]
    pub fn read(&self, address: u64) -> Option<u64> {
        let read = || {
            let word;
            // SAFETY: the range is the used part of this thread's stack, which stays mapped and
            // unchanged while the handler runs. Both its ends are aligned. The word may be padding
            // or a sanitizer's red zone, which Rust code must not read.
            unsafe {
                asm!(
                    "mov {word}, [{address}]",
                    word = lateout(reg) word,
                    address = in(reg) address,
                    options(nostack, readonly, preserves_flags),
                );
            }
            word
        };
        (address.is_multiple_of(WORD) && self.readable.contains(&address)).then(read)
    }

    /// The frame-pointer chain, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        self.frames_from(self.fp)
    }

    /// The chain that starts at another frame. It ends where a link does not lead outwards.
    pub fn frames_from(&self, fp: u64) -> impl Iterator<Item = Frame> {
        let frame_at = |fp: u64| {
            self.read(fp)?;
            Some(Frame {
                fp,
                return_address: CodeAddr(self.read(fp + WORD).filter(|&address| address != 0)?),
            })
        };
        std::iter::successors(frame_at(fp), move |frame| {
            frame_at(self.read(frame.fp).filter(|&fp| fp > frame.fp)?)
        })
    }

    pub(super) fn new(context: &libc::ucontext_t, bounds: &Range<u64>) -> Self {
        let register = |name: libc::c_int| context.uc_mcontext.gregs[name as usize] as u64;
        let (pc, sp) = (register(libc::REG_RIP), register(libc::REG_RSP));
        // `syscall` leaves its return address in rcx. To restart a call, the kernel steps pc back.
        let system_call = match register(libc::REG_RCX).wrapping_sub(pc) {
            0 if register(libc::REG_RAX) as i64 == -i64::from(libc::EINTR) => {
                Some(SystemCall::Interrupted)
            }
            0 if register(libc::REG_R11) == register(libc::REG_EFL) => Some(SystemCall::Finished),
            SYSCALL_BYTES => Some(SystemCall::Interrupted),
            _ => None,
        };
        let readable = if bounds.contains(&sp) { sp..bounds.end } else { 0..0 };
        let (fp, first_argument) = (register(libc::REG_RBP), register(libc::REG_RDI));
        Self { pc, sp, fp, readable, first_argument, system_call }
    }
}

/// The addresses of the calling thread's stack.
pub(super) fn bounds() -> io::Result<Range<u64>> {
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
    let low = low.addr() as u64;
    Ok(low..(low + size as u64) / WORD * WORD)
}
