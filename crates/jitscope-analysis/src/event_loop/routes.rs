//! Adds requests up by their route.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use jitscope::event::Request;

use super::latencies::{Latencies, Split};
use super::paths::Folder;

/// Past this many, the oldest request is taken to have been given up by its client.
const MOST_OPEN: usize = 100_000;
/// Past this many routes, those that differ in one part are folded.
const FOLD_AT: usize = 2000;
const OTHERS: &str = "(other routes)";

/// The requests with one method, whose paths differ only in their ids.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Route {
    /// Such as `GET /users/:id`.
    pub name: String,
    /// How many were answered.
    pub count: u64,
    /// The CPU time that could be tied to them.
    pub cpu: Duration,
    /// The median, 90th and 99th percentile of their latency, to within 2%.
    pub percentiles: [Duration; 3],
    /// The greatest latency.
    pub longest: Duration,
    /// The mean of the slowest twentieth.
    pub slow: Split,
}

#[derive(Default)]
pub(super) struct Routes {
    open: BTreeMap<u32, Open>,
    tallies: BTreeMap<String, Tally>,
    folder: Folder,
    unanswered: u64,
}

struct Open {
    request: Arc<str>,
    arrived: Duration,
    last_served: Duration,
    split: Split,
    ticks: u64,
}

#[derive(Default)]
struct Tally {
    ticks: u64,
    latencies: Latencies,
}

impl Split {
    /// The latency.
    pub fn total(&self) -> Duration {
        self.own.saturating_add(self.behind_others).saturating_add(self.awaiting)
    }
}

impl Routes {
    pub fn receive(
        &mut self,
        Request { id, method, path, queued, .. }: &Request<'_>,
        now: Duration,
    ) {
        let split = Split { behind_others: *queued, ..Split::default() };
        let (request, arrived) = (format!("{method} {path}").into(), now.saturating_sub(*queued));
        self.open.insert(*id, Open { request, arrived, last_served: now, split, ticks: 0 });
        if self.open.len() > MOST_OPEN {
            self.open.pop_first();
            self.unanswered += 1;
        }
    }

    /// Returns the request's method and path, unless it is not open.
    pub fn serve(
        &mut self,
        id: u32,
        time: &Range<Duration>,
        backlog: Duration,
        ticks: u64,
    ) -> Option<Arc<str>> {
        let open = self.open.get_mut(&id)?;
        open.split.behind_others += backlog.min(time.start.saturating_sub(open.last_served));
        open.split.own = open.split.own.saturating_add(time.end - time.start);
        open.last_served = open.last_served.max(time.end);
        open.ticks += ticks;
        Some(open.request.clone())
    }

    pub fn answer(&mut self, id: u32, now: Duration, is_counted: bool) {
        let Some(open) = self.open.remove(&id).filter(|_| is_counted) else { return };
        let latency = now.saturating_sub(open.arrived);
        // The work that follows the answer costs CPU time, but keeps nobody waiting.
        let own = open.split.own.saturating_sub(open.last_served.saturating_sub(now)).min(latency);
        let behind_others = open.split.behind_others.min(latency - own);
        let mut name = self.folder.route_of(&open.request);
        if self.tallies.len() >= 2 * FOLD_AT && !self.tallies.contains_key(&name) {
            name = OTHERS.into();
        }
        let before = self.tallies.len();
        let tally = self.tallies.entry(name).or_default();
        tally.ticks += open.ticks;
        tally.latencies.add(Split { own, behind_others, awaiting: latency - own - behind_others });
        if self.tallies.len() > before && self.tallies.len() == FOLD_AT {
            self.fold();
        }
    }

    pub fn give_up_on_all(&mut self) {
        self.unanswered += std::mem::take(&mut self.open).len() as u64;
    }

    /// Also returns how many requests got no answer.
    pub fn finish(mut self, interval: Duration) -> (Vec<Route>, u64) {
        self.fold();
        let route = |(name, Tally { ticks, latencies }): (String, Tally)| Route {
            name,
            count: latencies.count(),
            cpu: interval.saturating_mul(ticks.try_into().unwrap_or(u32::MAX)),
            percentiles: [0.5, 0.9, 0.99].map(|part| latencies.percentile(part)),
            longest: latencies.percentile(1.0),
            slow: latencies.mean_of_slowest(0.05),
        };
        let mut routes: Vec<_> = self.tallies.into_iter().map(route).collect();
        routes.sort_by_key(|route| std::cmp::Reverse((route.cpu, route.count)));
        (routes, self.unanswered)
    }

    fn fold(&mut self) {
        while self
            .folder
            .learn_from(self.tallies.iter().map(|(name, it)| (&**name, it.latencies.count())))
        {
            for (name, tally) in std::mem::take(&mut self.tallies) {
                let sum = self.tallies.entry(self.folder.route_of(&name)).or_default();
                sum.ticks += tally.ticks;
                sum.latencies.merge(tally.latencies);
            }
        }
    }
}
