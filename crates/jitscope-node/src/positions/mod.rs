//! Reads from V8's heap which place in the source each instruction comes from.
//!
//! V8 keeps more than it tells. Its log has no positions for baseline and Maglev code before
//! Node 26. Its code events have none for those tiers or for older code, and never say what was
//! inlined. No layout is trusted here: each is found by its form, and a table counts only if it
//! agrees with the code and with the other tables. If it does not, the code has no positions.

mod baseline;
mod bytecode;
mod code_object;
mod decoded;
mod inlining;
mod instructions;
mod maglev;
mod peeled_loops;
mod table;
mod tables;
mod unlisted;

pub(crate) use bytecode::{Layout, Lesson};
pub(crate) use decoded::Positions;
pub(crate) use tables::Tables;
pub(crate) use unlisted::Unlisted;
