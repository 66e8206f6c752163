//! Counts those who want samples, and settles the interval between samples.

use std::io;
use std::ops::RangeInclusive;
use std::time::Duration;

pub(super) const DEFAULT_INTERVAL: Duration = Duration::from_millis(1);
/// A signal takes up to 40 µs, so a thread that was sampled more often would do little else.
const INTERVALS: RangeInclusive<Duration> = Duration::from_micros(50)..=Duration::from_secs(3600);

/// The demands on one sampler. One that always runs has a demand of its own.
#[derive(Debug)]
pub(super) struct Demands {
    count: usize,
    interval: Duration,
    usual_interval: Duration,
    is_closed: bool,
}

impl Demands {
    pub fn new(interval: Duration, on_demand: bool) -> Self {
        let count = usize::from(!on_demand);
        Self { count, interval, usual_interval: interval, is_closed: false }
    }

    /// Returns `None` if nobody wants samples.
    pub fn interval(&self) -> Option<Duration> {
        (self.count > 0 && !self.is_closed).then_some(self.interval)
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn remove(&mut self) {
        self.count -= 1;
    }

    pub fn add(&mut self, wish: Option<Duration>) -> Option<Duration> {
        if self.count == 0 {
            self.interval = wish.unwrap_or(self.usual_interval);
        }
        self.count += 1;
        self.interval()
    }
}

pub(super) fn checked_interval(interval: Duration) -> io::Result<Duration> {
    const REFUSAL: &str = "the interval must be from 50 µs to an hour";
    let refuse = || io::Error::new(io::ErrorKind::InvalidInput, REFUSAL);
    INTERVALS.contains(&interval).then_some(interval).ok_or_else(refuse)
}
