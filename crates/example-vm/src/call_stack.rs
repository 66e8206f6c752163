//! Where each running function is. Error messages read it, and so does the sampler, from a signal
//! handler on this same thread. So it is made of atomics, which here are plain loads and stores.

use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use jitscope::event::CodeAddr;

const MAX_DEPTH: usize = 1000;

pub struct CallStack {
    depth: AtomicUsize,
    frames: [Frame; MAX_DEPTH],
}

#[derive(Default)]
pub struct Frame {
    instruction: AtomicU64,
    /// The stack pointer of the function's machine code while that runs, else 0.
    pub machine_sp: AtomicU64,
}

impl CallStack {
    pub fn new() -> Self {
        Self { depth: AtomicUsize::new(0), frames: std::array::from_fn(|_| Frame::default()) }
    }

    /// `None` if the stack is full.
    pub fn push(&self, instruction: CodeAddr) -> Option<&Frame> {
        let depth = self.depth.load(Relaxed);
        let frame = self.frames.get(depth)?;
        frame.set_instruction(instruction);
        // Only now may a sample see the frame.
        self.depth.store(depth + 1, Release);
        Some(frame)
    }

    pub fn pop(&self) {
        self.depth.store(self.depth.load(Relaxed) - 1, Release);
    }

    /// Innermost first.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.frames.iter().take(self.depth.load(Relaxed)).rev()
    }
}

impl Frame {
    /// The address of the bytecode that was last started.
    pub fn instruction(&self) -> CodeAddr {
        CodeAddr(self.instruction.load(Relaxed))
    }

    pub fn set_instruction(&self, instruction: CodeAddr) {
        self.instruction.store(instruction.0, Relaxed);
    }
}
