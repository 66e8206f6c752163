//! What a turn needs to know of a sample.

use std::time::Duration;

use crate::costs::CostIdx;
use crate::profile::{Activity, StackIdx};

/// A tick, or a sample of a wait.
#[derive(Clone, Copy)]
pub(crate) struct Sampled {
    pub at: Duration,
    /// The time that it stands for.
    pub time: Duration,
    pub cost: CostIdx,
    pub stack: StackIdx,
    /// [`Activity::Idle`] for a wait.
    pub activity: Activity,
    pub is_under_loader: bool,
}
