//! The positions of one piece of code, ready for use.

use jitscope::event::{Position, SourcePoint};

#[derive(Clone, Default)]
pub(crate) struct Positions {
    /// Each holds until the next.
    pub entries: Vec<Position>,
    pub inlinings: Vec<InlinedCall>,
}

#[derive(Clone, Copy)]
pub(crate) struct InlinedCall {
    /// It lies in an earlier inlining or in none.
    pub site: SourcePoint,
    /// The address of the callee's `SharedFunctionInfo`, which is its id in V8's log.
    pub callee: u64,
}
