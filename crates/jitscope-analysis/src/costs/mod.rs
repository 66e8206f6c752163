//! Gives each tick an owner: the innermost expression on its stack that the user can edit.

mod cost;
mod heap;
mod owners;
mod table;

pub(crate) use cost::CostIdx;
pub use cost::{Bytes, Cost};
pub(crate) use heap::Heap;
pub(crate) use owners::owners;
pub(crate) use table::{CostTable, Thread};
