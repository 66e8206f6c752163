//! The recorder's clock. Threads read the CPU's cycle counter, which is cheaper than
//! `CLOCK_MONOTONIC`, and the collector converts the readings soon afterwards.

use jitscope_core::clock::monotonic_nanos;

use crate::os;

/// The rate is measured over one to two times this, so that it follows NTP's adjustments.
const BASELINE_NANOS: u64 = 1_000_000_000;
const FRACTION_BITS: u32 = 32;

#[derive(Clone, Copy)]
pub(super) struct TickSource {
    cycles: bool,
}

pub(super) struct TickConverter {
    pub(super) source: TickSource,
    baseline: ClockPair,
    next_baseline: ClockPair,
    latest: ClockPair,
    /// This is a fixed-point number.
    nanos_per_tick: i64,
}

/// One moment on both clocks.
#[derive(Clone, Copy)]
struct ClockPair {
    ticks: u64,
    nanos: u64,
}

impl TickSource {
    pub(super) fn fastest() -> Self {
        Self { cycles: os::has_steady_cycle_counter() }
    }

    #[inline]
    pub(super) fn now(self) -> u64 {
        if self.cycles { os::cycle_counter() } else { monotonic_nanos() }
    }

    /// Takes the tightest of several tries, since the thread can be preempted during one.
    fn anchor(self) -> ClockPair {
        let attempt = || {
            let (before, nanos, after) = (self.now(), monotonic_nanos(), self.now());
            (before.abs_diff(after), ClockPair { ticks: before.midpoint(after), nanos })
        };
        let tighter = |best: (u64, ClockPair), _| std::cmp::min_by_key(best, attempt(), |it| it.0);
        (0..4).fold(attempt(), tighter).1
    }
}

impl TickConverter {
    pub(super) fn new(source: TickSource) -> Self {
        let now = source.anchor();
        let nanos_per_tick = 1 << FRACTION_BITS;
        Self { source, baseline: now, next_baseline: now, latest: now, nanos_per_tick }
    }

    /// Prepares to convert the readings taken since the last call.
    pub(super) fn synchronize(&mut self) {
        self.latest = self.source.anchor();
        let nanos = u128::from(self.latest.nanos - self.baseline.nanos) << FRACTION_BITS;
        let ticks = self.latest.ticks.saturating_sub(self.baseline.ticks);
        if let Some(rate) = nanos.checked_div(ticks.into()) {
            self.nanos_per_tick = rate as i64;
        }
        if self.latest.nanos - self.next_baseline.nanos > BASELINE_NANOS {
            self.baseline = std::mem::replace(&mut self.next_baseline, self.latest);
        }
    }

    #[inline]
    pub(super) fn nanos(&self, ticks: u64) -> u64 {
        let since_latest = i128::from(ticks.wrapping_sub(self.latest.ticks).cast_signed());
        let nanos = (since_latest * i128::from(self.nanos_per_tick)) >> FRACTION_BITS;
        self.latest.nanos.saturating_add_signed(nanos as i64)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn either_source_converts_to_the_monotonic_clock() {
        const SLACK_NANOS: u64 = 100_000;
        for source in [TickSource::fastest(), TickSource { cycles: false }] {
            let mut converter = TickConverter::new(source);
            std::thread::sleep(Duration::from_millis(10));
            let (before, ticks, after) = (monotonic_nanos(), source.now(), monotonic_nanos());
            std::thread::sleep(Duration::from_millis(10));
            converter.synchronize();
            assert!((before - SLACK_NANOS..after + SLACK_NANOS).contains(&converter.nanos(ticks)));
        }
    }
}
