//! Samples of what a program allocates.

use super::ScriptId;
use super::macros::record;
use crate::clock::Timestamp;

record! {
    /// What one stack has allocated since its last report, as estimated from samples of the heap.
    pub struct HeapSample<'a> {
        /// The functions that were running, innermost first.
        stack: &'a [HeapFrame],
    }
    defaults {
        /// The bytes that it allocated.
        allocated: u64,
        /// The bytes, allocated at any time, that have outlived their first collection.
        survived: u64,
    }
    options {
        /// When the samples were read.
        time: Timestamp,
    }
}

record! {
    /// A function on the stack of a [`HeapSample`], known by where it starts.
    pub struct HeapFrame {
        /// Its script.
        script: ScriptId,
        /// From 1.
        line: u32,
        /// From 1.
        column: u32,
    }
}
