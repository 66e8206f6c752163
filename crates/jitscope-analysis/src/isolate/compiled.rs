//! One piece of live code.

use jitscope::event::Tier;
use jitscope_core::internal::SourceTable;

use crate::program::{FunctionIdx, Point};
use crate::role::Role;

/// Stands for no version, in every analysis that keeps no history.
pub(super) const NO_VERSION: u32 = u32::MAX;

pub(crate) struct Compiled {
    pub function: FunctionIdx,
    /// Tells apart functions that have the same source but were loaded separately.
    pub instance: u64,
    pub tier: Tier,
    pub role: Role,
    pub source: SourceTable<FunctionIdx, Point>,
    pub deoptimized: bool,
    /// Its index in the history.
    pub version: u32,
}
