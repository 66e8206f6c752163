//! Samples of a running thread.

use std::time::Duration;

use super::CodeAddr;
use super::macros::record;
use crate::clock::Timestamp;

record! {
    /// One sample. Its addresses refer to the code as reported up to this event.
    pub struct Tick<'a> {
        /// The instruction that was running.
        pc: CodeAddr,
        /// What the VM was doing.
        state: VmState,
    }
    defaults {
        /// Return addresses, innermost first. An interpreted frame is the address of its current
        /// bytecode.
        frames: &'a [CodeAddr],
        /// Samples before this one were lost, in unknown number.
        overflow: bool,
    }
    options {
        /// When it was taken.
        time: Timestamp,
        /// The word at the stack pointer: the return address, if the running code has no frame.
        top_of_stack: CodeAddr,
        /// The entry point of the embedder's callback that was running.
        callback: CodeAddr,
        /// The system's id for the sampled thread.
        thread: u32,
    }
}

/// What a VM's thread is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum VmState {
    /// Running the program.
    #[default]
    Js,
    /// Collecting garbage.
    Gc,
    /// Parsing.
    Parser,
    /// Generating bytecode.
    BytecodeCompiler,
    /// Generating machine code.
    Compiler,
    /// Other work inside the VM.
    Other,
    /// In the embedder's code.
    External,
    /// Blocked in `Atomics.wait`.
    AtomicsWait,
    /// Waiting for work.
    Idle,
    /// Writing its log.
    Logging,
    /// Waiting inside the embedder's code.
    IdleExternal,
    /// In an interpreter, whether native or generated. The time is the innermost frame's own.
    Interpreter,
    /// In code that serves an inline cache: a miss, or a lookup in a shared cache. The time
    /// is that of the site which the innermost frame is at.
    InlineCache,
    /// A state number that has no variant of its own.
    Unknown(u8),
}

impl VmState {
    const BY_NUMBER: [Self; 11] = [
        Self::Js,
        Self::Gc,
        Self::Parser,
        Self::BytecodeCompiler,
        Self::Compiler,
        Self::Other,
        Self::External,
        Self::AtomicsWait,
        Self::Idle,
        Self::Logging,
        Self::IdleExternal,
    ];

    // Far from V8's numbers, which may grow.
    const INTERPRETER: u8 = 100;
    const INLINE_CACHE: u8 = 101;

    /// The state that V8 10 and later give this number. The two that V8 lacks count from 100.
    pub fn from_number(number: u8) -> Self {
        match number {
            Self::INTERPRETER => Self::Interpreter,
            Self::INLINE_CACHE => Self::InlineCache,
            _ => Self::BY_NUMBER.get(usize::from(number)).copied().unwrap_or(Self::Unknown(number)),
        }
    }

    /// The inverse of [`from_number`](Self::from_number).
    #[inline]
    pub fn number(self) -> u8 {
        match self {
            Self::Unknown(number) => number,
            Self::Interpreter => Self::INTERPRETER,
            Self::InlineCache => Self::INLINE_CACHE,
            known => Self::BY_NUMBER.iter().take_while(|&&s| s != known).count() as u8,
        }
    }
}

record! {
    /// Ticks follow.
    pub struct Sampling {
        /// The time between samples.
        interval: Duration,
    }
    defaults {
        /// The ticks have [`Tick::top_of_stack`] wherever it is a return address, so time in code
        /// without a frame can be traced to the instruction that called it.
        call_sites: bool,
        /// [`WaitSample`]s say where the thread is blocked.
        wait_stacks: bool,
    }
}

record! {
    /// The sampled thread was not running. No ticks are reported for this time.
    pub struct Wait {
        /// When the wait began.
        start: Timestamp,
        /// How long it lasted.
        duration: Duration,
    }
    options {
        /// The system's id for the thread.
        thread: u32,
    }
}

record! {
    /// Samples were dropped because nothing collected them in time.
    pub struct LostTicks {
        /// How many.
        count: u64,
    }
}

record! {
    /// Where the sampled thread was blocked. The time is also part of a [`Wait`].
    pub struct WaitSample<'a> {
        /// The stack, as a tick would give it.
        tick: Tick<'a>,
        /// The time that this sample stands for.
        duration: Duration,
    }
}
