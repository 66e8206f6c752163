use std::time::Duration;

use jitscope::event::Tier;

use crate::deopts::Setback;
use crate::profile::Activity;
use crate::program::{FunctionIdx, Place};

/// The time that one expression spent in one way. Its places are in the code that ran.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cost {
    /// The innermost function of the user or of a package. The runtime's own work has none.
    pub owner: Option<FunctionIdx>,
    /// The expression in it, if the code has a position table.
    pub place: Option<Place>,
    /// False if `owner` may be the caller of the function that spent the time.
    pub is_sure: bool,
    /// The tier of the owner's code.
    pub tier: Tier,
    /// The function that the owner's code was compiled for.
    pub compiled_for: Option<FunctionIdx>,
    /// If the owner is a package's, the user's call that led to it.
    pub called_from: Option<Place>,
    /// The runtime's functions, builtins and native code inside the owner, outermost first.
    pub callees: Vec<FunctionIdx>,
    /// Whether the code that was running is known. It is then the last callee, or else the owner.
    pub is_resolved: bool,
    /// What the ticks were spent on.
    pub activity: Activity,
    /// The inline cache that they served, as an index into the sites.
    pub site: Option<usize>,
    /// The time on the CPU.
    pub ticks: u64,
    /// The time that the thread was blocked. A cost has this or ticks, never both.
    pub waited: Duration,
    /// For a wait, the index of its isolate.
    pub isolate: Option<usize>,
    /// For a part of the collector's time, what the owner allocated to earn it.
    pub bytes: Option<Bytes>,
    /// If the place is not known, the expressions that it may be, likeliest first.
    pub suspects: Vec<Place>,
    /// If it stands for all that one import cost, an index into the costly imports.
    pub import: Option<usize>,
    pub(crate) setback: Option<Setback>,
}

/// The place of a [`Cost`] in their list, which it keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CostIdx(pub(super) u32);

impl CostIdx {
    pub fn as_usize(self) -> usize {
        self.0 as usize
    }
}

/// Estimates from samples of the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bytes {
    /// All that was allocated.
    pub allocated: u64,
    /// The part that outlived a collection.
    pub survived: u64,
}

impl Cost {
    /// Whether it is time in the owner's own code.
    pub fn is_own_code(&self) -> bool {
        self.activity == Activity::Js && self.is_resolved && self.callees.is_empty()
    }

    pub(crate) fn of(activity: Activity) -> Self {
        Self {
            owner: None,
            place: None,
            is_sure: true,
            tier: Tier::Unknown,
            compiled_for: None,
            called_from: None,
            callees: Vec::new(),
            is_resolved: true,
            activity,
            site: None,
            ticks: 0,
            waited: Duration::ZERO,
            isolate: None,
            bytes: None,
            suspects: Vec::new(),
            import: None,
            setback: None,
        }
    }
}

impl Bytes {
    /// A collection visits only what is alive, so a byte that survives costs far more than one that
    /// does not. `benchmarks/survivors.js` measures by how much, and this is the low end.
    const SURVIVOR_WEIGHT: f64 = 40.0;

    /// Whether survivors make most of the collector's work.
    pub fn is_mostly_survivors(self) -> bool {
        self.survived as f64 * Self::SURVIVOR_WEIGHT >= self.allocated as f64
    }

    pub(crate) fn weight(self) -> f64 {
        self.allocated as f64 + self.survived as f64 * Self::SURVIVOR_WEIGHT
    }
}

impl std::ops::AddAssign for Bytes {
    fn add_assign(&mut self, other: Self) {
        self.allocated = self.allocated.saturating_add(other.allocated);
        self.survived = self.survived.saturating_add(other.survived);
    }
}
