//! One finding for the collector's time, where nothing says who allocated.

use std::time::Duration;

use super::finding::{Expense, Finding, Subject};
use super::{Findings, Scale};
use crate::cause::{Cause, FindingKind};
use crate::costs::Cost;
use crate::profile::Activity;

/// Every program collects a little, and a finding with no place must be worth the search.
const MIN_SHARE: f64 = 0.1;

static COLLECTING: Cause = Cause {
    kind: Some(FindingKind::Allocation),
    why: "The collector's work grows with what the program allocates, and above all with how much \
          of that stays alive. This recording does not say which lines allocate.",
    ..Cause::GARBAGE_COLLECTION
};

impl Findings {
    pub fn add_collections(
        &mut self,
        own_cause: Option<&'static Cause>,
        costs: &[Cost],
        scale: &Scale<'_>,
    ) {
        let unclaimed =
            costs.iter().filter(|it| it.activity == Activity::Gc && it.setback.is_none());
        let ticks = unclaimed.map(|it| it.ticks).sum();
        let share = scale.counts.share(ticks);
        if !scale.is_costly(ticks) || share < MIN_SHARE {
            return;
        }
        let (cause, kind) = (own_cause.unwrap_or(&COLLECTING), FindingKind::Allocation);
        let (subject, waited) = (Subject::Expense(self.expenses.len()), Duration::ZERO);
        self.expenses.push(Expense { cause, kind, detail: None, fix: cause.fix, bytes: None });
        let is_costlier =
            |it: &Finding| scale.time(it.ticks, it.waited) > scale.time(ticks, waited);
        let rank = self.list.partition_point(is_costlier);
        self.list.insert(
            rank,
            Finding { subject, ticks, waited, share, places: Vec::new(), storm: None },
        );
    }
}
