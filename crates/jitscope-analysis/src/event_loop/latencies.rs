//! A histogram of latencies that also remembers how those of each length came about.

use std::collections::BTreeMap;
use std::time::Duration;

/// Each class is this many times as long as the one before.
const GROWTH: f64 = 1.02;

/// How a request's latency came about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Split {
    /// The thread was working for it.
    pub own: Duration,
    /// It had to wait for the event loop, which was busy with something else.
    pub behind_others: Duration,
    /// The rest, in which it awaited something, or did work that could not be tied to it.
    pub awaiting: Duration,
}

#[derive(Default)]
pub(super) struct Latencies(BTreeMap<u32, Class>);

#[derive(Clone, Copy, Default)]
struct Class {
    count: u64,
    longest: Duration,
    /// In seconds, in the order of a [`Split`]'s fields.
    sums: [f64; 3],
}

impl Latencies {
    pub fn add(&mut self, split: Split) {
        let sums = [split.own, split.behind_others, split.awaiting].map(|it| it.as_secs_f64());
        let number = (split.total().as_micros() as f64).log(GROWTH) as u32;
        self.add_class(number, Class { count: 1, longest: split.total(), sums });
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(number, class)| self.add_class(number, class));
    }

    pub fn count(&self) -> u64 {
        self.0.values().map(|class| class.count).sum()
    }

    /// The latency that this part of the requests did not exceed.
    pub fn percentile(&self, part: f64) -> Duration {
        let (rank, mut passed) = ((self.count() as f64 * part).ceil() as u64, 0);
        let class = self.0.values().find(|class| {
            passed += class.count;
            passed >= rank
        });
        class.map_or(Duration::ZERO, |class| class.longest)
    }

    pub fn mean_of_slowest(&self, part: f64) -> Split {
        let wanted = (self.count() as f64 * part).ceil();
        let (mut left, mut means) = (wanted, [0.0; 3]);
        for class in self.0.values().rev() {
            let taken = left.min(class.count as f64);
            left -= taken;
            let weight = taken / class.count as f64 / wanted;
            means.iter_mut().zip(class.sums).for_each(|(mean, sum)| *mean += sum * weight);
        }
        let [own, behind_others, awaiting] =
            means.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default());
        Split { own, behind_others, awaiting }
    }

    fn add_class(&mut self, number: u32, more: Class) {
        let class = self.0.entry(number).or_default();
        class.count += more.count;
        class.longest = class.longest.max(more.longest);
        class.sums.iter_mut().zip(more.sums).for_each(|(sum, more)| *sum += more);
    }
}
