//! The VM's own work: compiling, timers and memory.

use std::time::Duration;

use super::ScriptId;
use super::macros::record;
use crate::clock::Timestamp;

record! {
    /// A function was parsed, compiled or first run.
    pub struct FunctionStep<'a> {
        /// Such as `parse-function`, `turbofan` or `first-execution`.
        step: &'a str,
        /// The function's bare name.
        name: &'a str,
    }
    defaults {
        /// How long the step took.
        duration: Duration,
    }
    options {
        /// When it ended.
        time: Timestamp,
        /// The function's script.
        script: ScriptId,
        /// The offset at which the function starts.
        start: u32,
        /// The offset at which it ends.
        end: u32,
    }
}

record! {
    /// The cache of compiled scripts was used.
    pub struct CompilationCache<'a> {
        /// `hit` or `put`.
        action: &'a str,
        /// Which cache, such as `script`.
        cache: &'a str,
    }
    options {
        /// When it happened.
        time: Timestamp,
        /// The script.
        script: ScriptId,
        /// The offset at which the cached function starts.
        start: u32,
        /// The offset at which it ends.
        end: u32,
    }
}

record! {
    /// A named stretch of work began or ended.
    pub struct Span<'a> {
        /// Such as `V8.Execute` for a timer, or `scavenge` for a collection.
        name: &'a str,
        /// Which end this is.
        phase: SpanPhase,
    }
    options {
        /// When it happened.
        time: Timestamp,
    }
}

/// Which end of a [`Span`] an event marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpanPhase {
    /// Its start.
    Begin,
    /// Its end.
    End,
    /// A single moment.
    Instant,
}

record! {
    /// A block of the VM's own memory.
    pub struct Allocation<'a> {
        /// What it is for, such as `CodeRange`.
        what: &'a str,
        /// Its address.
        addr: u64,
    }
    defaults {
        /// Its size in bytes; 0 is unknown.
        size: u64,
    }
}
