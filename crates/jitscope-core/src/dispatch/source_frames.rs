//! The table of frames that a VM knows only by function and line.
//!
//! Each distinct frame gets two bytes of made-up code. Ticks then hold nothing but addresses, so
//! every listener and every reader of the log can name them, and a stack can mix both kinds.

use std::collections::HashMap;
use std::sync::Arc;

use crate::event::{CodeAddr, FunctionId, Position};

/// No system maps memory here unless asked to, and JavaScript's numbers can still hold it.
pub(super) const FIRST_ADDRESS: u64 = 1 << 51;
/// A frame's address is the second byte, so it serves as a return address too.
pub(super) const CODE_BYTES: u32 = 2;

#[derive(Default)]
pub(super) struct SourceFrames {
    pub declared: HashMap<FunctionId, Arc<Declared>>,
    /// By a hash of the whole frame, which spares a copy of its names.
    pub known: HashMap<u64, Known>,
    /// How many listeners have ever joined.
    pub joins: u64,
}

pub(super) struct Declared {
    pub name: Box<str>,
    pub script: Box<str>,
    pub line: u32,
    pub column: u32,
    pub positions: Box<[Position]>,
}

#[derive(Clone, Copy)]
pub(super) struct Known {
    pub start: CodeAddr,
    /// The count of joins when its code was last reported.
    pub reported_at: Option<u64>,
}

/// Whether an address only stands for a `SourceFrame`.
pub fn is_made_up(addr: CodeAddr) -> bool {
    (FIRST_ADDRESS..2 * FIRST_ADDRESS).contains(&addr.0)
}

impl SourceFrames {
    /// Each frame's code is reported again when it is next used.
    pub fn listener_joined(&mut self) {
        self.joins += 1;
    }
}
