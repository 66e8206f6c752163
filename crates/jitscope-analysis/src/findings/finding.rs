use std::sync::Arc;
use std::time::Duration;

use crate::cause::{Cause, FindingKind};
use crate::costs::Bytes;
use crate::program::{Place, ScriptPlace};
use crate::storm_kind::StormKind;

/// Fewer ticks than this are too few for a claim: their standard error is a third of them.
pub const MIN_TICKS: u64 = 10;
/// A smaller share of the run is not worth anyone's time.
pub const MIN_SHARE: f64 = 0.005;

/// Something that one edit can mend, with a measured cost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What it is.
    pub subject: Subject,
    /// What it cost on the CPU. No tick counts for two findings.
    pub ticks: u64,
    /// How long it kept its thread blocked.
    pub waited: Duration,
    /// Its part of the program's ticks or, for a wait, of its threads' wall time.
    pub share: f64,
    /// Where the time went. The first stands for the finding, and the rest are costliest first.
    /// There are none if nothing tells where.
    pub places: Vec<FindingPlace>,
    /// What one of its lines did so often that the VM stopped reporting it.
    pub storm: Option<StormKind>,
}

/// What a [`Finding`] is about, as an index into a list of the [`Analysis`](crate::Analysis).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// One of `ics`.
    Ic(usize),
    /// One of `ic_groups`.
    IcGroup(usize),
    /// One of `deopts`.
    Deopt(usize),
    /// One of `unoptimizable`.
    Unoptimizable(usize),
    /// One of `expenses`.
    Expense(usize),
}

/// One of the places of a [`Finding`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FindingPlace {
    /// The expression, or else the start of its function.
    pub place: Place,
    /// Which of those it is.
    pub precision: PlacePrecision,
    /// Its part of the finding's ticks.
    pub ticks: u64,
    /// Its part of the finding's wait.
    pub waited: Duration,
    /// If a source map moved it, where it is in the file that ran.
    pub generated: Option<ScriptPlace>,
    /// If it is in a package, the user's call that most often led there.
    pub called_from: Option<Place>,
    /// If the expression is not known, those that it may be, likeliest first.
    pub suspects: Vec<Place>,
    /// The indexes of the costs that it adds up.
    pub(crate) costs: Vec<usize>,
}

/// How well a [`FindingPlace`] is known, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PlacePrecision {
    /// It is this expression.
    Expression,
    /// It is somewhere in this function.
    Function,
    /// It is in this function, or in one that was inlined into it.
    FunctionOrInlined,
}

/// What the places of a finding have in common, if that is a [`Cause`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expense {
    /// The cause.
    pub cause: &'static Cause,
    /// The cause's own kind, unless most of the time was spent blocked.
    pub kind: FindingKind,
    /// The detail that most of the time has, if there is one. It may quote source.
    pub detail: Option<Arc<str>>,
    /// The cause's fix, if it is known to help on this engine.
    pub fix: Option<&'static str>,
    /// For the collector's time, what was allocated.
    pub bytes: Option<Bytes>,
}

/// Sites that one fix serves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IcGroup {
    /// Indexes into `ics`, costliest first.
    pub sites: Vec<usize>,
    /// What they have in common.
    pub bond: IcBond,
}

/// What the sites of an [`IcGroup`] have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IcBond {
    /// One dictionary slows them all.
    Dictionary,
    /// They access one property in one way, and each is too cheap to be a finding.
    Property,
    /// They have one diagnosis, and each is too cheap to be a finding.
    Diagnosis,
}

/// All the ticks that have one cause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CauseTotal {
    /// The cause's name. Time that is not understood has none.
    pub diagnosis: Option<&'static str>,
    /// What it is, in a few words.
    pub title: String,
    /// How many.
    pub ticks: u64,
}

/// The time that one function spends on one cause.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CausePlace {
    /// The cause.
    pub cause: &'static Cause,
    /// The function's costliest line.
    pub place: Place,
    /// On the CPU.
    pub ticks: u64,
    /// Blocked.
    pub waited: Duration,
}
