//! What counts as costly in one run.

use std::collections::BTreeSet;
use std::time::Duration;

use super::finding::{MIN_SHARE, MIN_TICKS};
use super::places::Item;
use crate::isolate::IsolateInfo;
use crate::profile::TickCounts;

/// Every program waits a little, as for its own files.
const MIN_WAIT: Duration = Duration::from_millis(50);
const MIN_WAIT_SHARE: f64 = 0.05;

pub(crate) const USUAL_INTERVAL: Duration = Duration::from_millis(1);

pub(crate) struct Scale<'a> {
    pub counts: &'a TickCounts,
    /// The time that one tick stands for.
    pub interval: Duration,
    /// For each isolate, how much of its life lies in the time range.
    wall_times: Vec<Duration>,
}

/// The sum of some costs.
pub(super) struct Weight {
    pub ticks: u64,
    pub waited: Duration,
    pub share: f64,
    pub is_wait: bool,
}

impl<'a> Scale<'a> {
    /// `from` and `to` are the ends of the time range.
    pub fn new(
        counts: &'a TickCounts,
        isolates: &[IsolateInfo],
        from: Option<Duration>,
        to: Option<Duration>,
    ) -> Self {
        let interval = isolates.iter().find_map(|it| it.interval).filter(|it| !it.is_zero());
        let wall_time = |isolate: &IsolateInfo| {
            let end =
                isolate.start.saturating_add(isolate.duration).min(to.unwrap_or(Duration::MAX));
            end.saturating_sub(isolate.start.max(from.unwrap_or_default()))
        };
        let wall_times = isolates.iter().map(wall_time).collect();
        Self { counts, interval: interval.unwrap_or(USUAL_INTERVAL), wall_times }
    }

    pub(super) fn time(&self, ticks: u64, waited: Duration) -> Duration {
        let on_cpu = self.interval.saturating_mul(ticks.try_into().unwrap_or(u32::MAX));
        on_cpu.saturating_add(waited)
    }

    pub(super) fn is_costly(&self, ticks: u64) -> bool {
        ticks >= MIN_TICKS && self.counts.share(ticks) >= MIN_SHARE
    }

    pub(super) fn weigh<'i>(&self, items: impl IntoIterator<Item = &'i Item<'i>>) -> Weight {
        let (mut ticks, mut waited, mut isolates) = (0, Duration::ZERO, BTreeSet::new());
        for Item { cost, .. } in items {
            ticks += cost.ticks;
            waited += cost.waited;
            isolates.extend(cost.isolate);
        }
        let wall: Duration = isolates.iter().map(|&isolate| self.wall_times[isolate]).sum();
        let of_wall = self.time(ticks, waited).div_duration_f64(wall).min(1.0);
        let is_wait =
            waited > self.time(ticks, Duration::ZERO).max(MIN_WAIT) && of_wall >= MIN_WAIT_SHARE;
        let share = if is_wait { of_wall } else { self.counts.share(ticks) };
        Weight { ticks, waited, share, is_wait }
    }
}

impl Weight {
    pub fn reaches(&self, min_share: f64) -> bool {
        self.is_wait || (self.ticks >= MIN_TICKS && self.share >= min_share)
    }
}
