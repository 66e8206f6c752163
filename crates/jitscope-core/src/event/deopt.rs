//! Optimisation given up.

use super::macros::{record, spelled};
use super::{CodeAddr, Function, SourceFrame, SourcePoint};
use crate::clock::Timestamp;

record! {
    /// Optimised code was left or invalidated.
    pub struct Deopt<'a> {
        /// The start of the optimised code.
        code: CodeAddr,
        /// How it came about.
        kind: DeoptKind<'a>,
        /// The VM's own words, such as `wrong map`.
        reason: &'a str,
    }
    defaults {
        /// The code's size in bytes.
        size: u32,
        /// The place in the source. Its inlining is one of the code's own.
        source: SourcePoint,
        /// The same place spelled out, then each call that it was inlined at.
        locations: &'a [Location<'a>],
    }
    options {
        /// When it happened.
        time: Timestamp,
        /// The instruction that gave up.
        pc: CodeAddr,
        /// Bytes from the frame pointer to the stack pointer at that instruction.
        fp_to_sp: i32,
    }
}

record! {
    /// A line and column in a named script.
    pub struct Location<'a> {
        /// The script's path or URL.
        script: &'a str,
        /// From 1.
        line: u32,
        /// From 1.
        column: u32,
    }
}

spelled! {
    /// How a [`Deopt`] came about.
    pub enum DeoptKind {
        /// A check in the code failed.
        Eager = "deopt-eager",
        /// A call returned into code that had been invalidated.
        Lazy = "deopt-lazy",
        /// A path with no feedback was reached.
        Soft = "deopt-soft",
        /// Something that the code relied on changed elsewhere.
        DependencyChange = "dependency-change",
    }
}

record! {
    /// The VM will not optimise this function again.
    pub struct OptimizationDisabled<'a> {
        /// The function's bare name.
        function: &'a str,
        /// The VM's own words.
        reason: &'a str,
    }
}

record! {
    /// The compiler gave up, as when a tracing JIT aborts a trace. No code need exist.
    ///
    /// Its cost is the time that the abandoned lines, and the function that the compiler had
    /// reached, spend in the interpreter or in baseline code.
    pub struct CompileAbort<'a> {
        /// What the compiler could not get past.
        place: SourceFrame<'a>,
        /// The VM's own words, such as `NYI: bytecode FNEW`.
        reason: &'a str,
    }
    defaults {
        /// The first line of the loop that was being compiled, or 0 for a whole function.
        first_line: u32,
        /// The loop's last line.
        last_line: u32,
    }
    options {
        /// The function that was being compiled, unless it is that of `place`.
        root: Function<'a>,
        /// When it happened.
        time: Timestamp,
    }
}

record! {
    /// Compiled code was left for a slower tier, and stays valid. Count the exits, and report the
    /// counts now and then.
    ///
    /// Their cost is the time that the function spends in the interpreter or in baseline code.
    pub struct SideExits<'a> {
        /// Where the program goes on.
        place: SourceFrame<'a>,
        /// How many there have been here since the last report.
        count: u64,
    }
    defaults {
        /// The VM's own words, such as `type guard`.
        reason: &'a str,
    }
    options {
        /// When the last one happened.
        time: Timestamp,
    }
}
