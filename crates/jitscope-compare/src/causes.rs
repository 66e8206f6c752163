//! Problems that are a cause in a function, such as `JSON.parse` in `load`.
//!
//! Which function a cause's time falls to varies from run to run, as code is inlined or not. So one
//! counts as new only if the whole run's time in that cause has grown to match.

use std::time::Duration;

use jitscope_analysis::{Cause, CausePlace, FindingKind};

use crate::summary::{Summary, Timed};

/// Their subjects are this and the cause's name.
pub(crate) const CAUSE: &str = "cause ";
/// Any new code has some cause's time in it, so that must cost more than a new slow site.
const MIN_NEW_SHARE: f64 = 0.02;
/// How far a cause's share of the run varies by chance, as a part of itself. It depends on when the
/// collector runs and on how soon code is optimised, and so on the machine's load.
const SPREAD: f64 = 1.0;
const MIN_WAIT: Duration = Duration::from_millis(100);
const STANDARD_ERRORS: f64 = 3.0;

/// Whether a cause is a problem. A hot line is the function's own time, which is compared as such.
pub(crate) fn is_problem(cause: &Cause) -> bool {
    cause.kind.is_some_and(|kind| kind != FindingKind::HotLine) && cause.diagnosis().is_some()
}

/// The part of a wait that the program is to blame for. How long the engine waits for its own threads
/// depends on the machine's load, and how long a read takes on what the system has cached.
pub(crate) fn blamed_wait(CausePlace { cause, waited, .. }: &CausePlace) -> Duration {
    let is_blamed = cause.kind == Some(FindingKind::Call) && !cause.waits_for_disk;
    if is_blamed && *waited >= MIN_WAIT { *waited } else { Duration::ZERO }
}

/// The collector's time is divided by an estimate, and an import's cause can hang on a few ticks. So
/// the causes of each count together.
pub(crate) fn family<'p>(kind: &'p str, subject: &'p str) -> &'p str {
    let is_pooled =
        [FindingKind::Allocation, FindingKind::Load].iter().any(|it| it.as_str() == kind);
    if is_pooled { kind } else { subject }
}

impl Summary {
    /// Whether `problem`, which is one of its own, is new or far greater than in `other`.
    pub(crate) fn has_new_cause(&self, problem: &Timed, other: &Self) -> bool {
        let family = family(&problem.kind, &problem.id.subject);
        let in_all = |side: &Self| {
            side.causes.iter().find(|it| it.id.subject == family).map_or(0.0, Timed::mean)
        };
        let here = other.problems.iter().find(|it| it.id == problem.id).map_or(0.0, Timed::mean);
        let (ms, ms_before) = (in_all(self), in_all(other));
        let (share, before) = (self.share(problem.mean()), other.share(ms_before));
        let counting =
            STANDARD_ERRORS * (before / other.ticks(other.mean(|run| run.ms)).max(1.0)).sqrt();
        // A cost that is paid once, such as a first call's, gains share when the rest gets faster.
        let has_grown =
            self.ticks(ms - ms_before) >= STANDARD_ERRORS * self.ticks(ms + ms_before).sqrt();
        share >= MIN_NEW_SHARE
            && has_grown
            && other.share(here) * 4.0 < share
            && self.share(ms) - before >= (share / 2.0).max(before * SPREAD + counting)
    }
}
