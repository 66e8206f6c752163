//! What one long turn did.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::sampled::Sampled;
use crate::cause::{Cause, Verdict};
use crate::costs::{Cost, CostIdx};
use crate::findings::{Judgement, commonest};
use crate::notation::Origin;
use crate::profile::{Activity, Profile, StackIdx};
use crate::program::{FunctionIdx, Originals, Place, Program};

/// A line that took less of a stall than this says nothing of its cause.
const TELLING_FROM_ONE_IN: u32 = 10;

/// A turn of an event loop that kept everything else waiting.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stall {
    /// An index into the analysis's `isolates`.
    pub isolate: usize,
    /// From the start of the run.
    pub start: Duration,
    /// Its length.
    pub duration: Duration,
    /// The part in which the thread ran or was blocked in a call. For the rest it had no CPU.
    pub busy: Duration,
    /// The collector's part.
    pub gc: Duration,
    /// The part that went to recording.
    pub logging: Duration,
    /// The method and path of the request that took most of it, if one did.
    pub request: Option<Arc<str>>,
    /// How many requests it worked for.
    pub request_count: usize,
    /// The line that took most of it, with all that it called outside the user's code.
    pub place: Option<Place>,
    /// Whether it has no place because no line took much of it.
    pub is_spread: bool,
    /// False if only the function of `place` is known.
    pub is_exact: bool,
    /// That line's part.
    pub at_place: Duration,
    /// The package in which most of that was spent, if the line is the user's, or else most of a spread stall.
    pub package: Option<Arc<str>>,
    /// The cause of most of that, or the collector if it took longer and a third of the whole.
    pub verdict: Option<Verdict>,
    /// If the cause is an inline cache, its index into the sites.
    pub site: Option<usize>,
    /// The commonest stack at that line, innermost first.
    pub stack: Vec<FunctionIdx>,
}

/// A stretch of work for a request.
pub(super) struct Work {
    pub id: u32,
    pub request: Arc<str>,
    pub start: Duration,
    pub duration: Duration,
}

/// A stall whose costs have no cause yet.
pub(crate) struct Draft {
    stall: Stall,
    times: BTreeMap<(CostIdx, StackIdx), Duration>,
}

impl Stall {
    /// Whether the thread had no CPU for nearly all of it, so that no line is to blame.
    pub fn is_starved(&self) -> bool {
        self.busy < self.duration / 6
    }
}

impl Draft {
    pub(super) fn new<'s>(
        isolate: usize,
        turn: Range<Duration>,
        samples: impl Iterator<Item = &'s Sampled>,
        work: impl Iterator<Item = &'s Work> + Clone,
    ) -> Self {
        let (start, duration) = (turn.start, turn.end - turn.start);
        let (mut stall, mut times) =
            (Stall { isolate, start, duration, ..Stall::default() }, BTreeMap::new());
        for sample in samples {
            stall.busy += sample.time;
            match sample.activity {
                Activity::Gc => stall.gc += sample.time,
                Activity::Logging => stall.logging += sample.time,
                _ => *times.entry((sample.cost, sample.stack)).or_default() += sample.time,
            }
        }
        stall.busy = stall.busy.min(duration);
        stall.request_count = BTreeSet::from_iter(work.clone().map(|it| it.id)).len();
        stall.request = most(work.map(|it| (&it.request, it.duration)), duration).cloned();
        Self { stall, times }
    }

    pub(super) fn duration(&self) -> Duration {
        self.stall.duration
    }

    pub fn explain(
        self,
        costs: &[Cost],
        judgements: &[Judgement],
        profile: &Profile,
        originals: &mut Originals<'_>,
    ) -> Stall {
        let (Self { mut stall, times }, program) = (self, &*originals.program);
        let cost_of = |row: CostIdx| &costs[row.as_usize()];
        let line_of = |row| place_of(cost_of(row), program).map(|it| (it.function, it.line));
        let line = commonest(times.iter().filter_map(|(key, &time)| Some((line_of(key.0)?, time))));
        let at_line = times.iter().filter(|(key, _)| line_of(key.0) == line).map(|(_, time)| time);
        stall.is_spread =
            line.is_some() && at_line.sum::<Duration>() < stall.busy / TELLING_FROM_ONE_IN;
        let line = line.filter(|_| !stall.is_spread);
        let there = || {
            let at_the_line =
                times.iter().filter(|(key, _)| line.is_some() && line_of(key.0) == line);
            at_the_line.map(|(&(row, stack), &time)| (row, stack, time))
        };
        stall.at_place = there().map(|(.., time)| time).sum::<Duration>().min(stall.duration);
        if let Some((row, stack)) =
            commonest(there().map(|(row, stack, time)| ((row, stack), time)))
        {
            stall.place = place_of(cost_of(row), program);
            stall.is_exact = cost_of(row).called_from.or(cost_of(row).place).is_some();
            stall.stack = profile.functions_on(stack).collect();
        }
        let in_package = |row, time| match program.origin_of(cost_of(row).owner?) {
            Origin::Package(name) => Some((name.clone(), time)),
            _ => None,
        };
        let by_the_user = there().filter(|&(row, ..)| cost_of(row).called_from.is_some());
        stall.package = match stall.is_spread {
            true => {
                most(times.iter().filter_map(|(key, &time)| in_package(key.0, time)), stall.busy)
            }
            false => {
                most(by_the_user.filter_map(|(row, _, time)| in_package(row, time)), stall.at_place)
            }
        };
        let cause_of = |row: CostIdx| {
            let Judgement { verdict, site } = &judgements[row.as_usize()];
            (verdict.cause.name, *site)
        };
        let cause = most(there().map(|(row, _, time)| (cause_of(row), time)), stall.at_place);
        let with_cause = there().filter(|(row, ..)| Some(cause_of(*row)) == cause);
        if stall.gc > stall.at_place.max(stall.busy / 3) {
            stall.verdict = Some((&Cause::GARBAGE_COLLECTION).into());
        } else if let Some(row) = commonest(with_cause.map(|(row, _, time)| (row, time))) {
            let Judgement { verdict, site } = judgements[row.as_usize()].clone();
            (stall.verdict, stall.site) = (Some(verdict), site);
        }
        originals.move_place(&mut stall.place);
        stall
    }
}

fn place_of(cost: &Cost, program: &Program) -> Option<Place> {
    cost.called_from.or(cost.place).or(cost.owner.map(|owner| program.start_of(owner)))
}

/// The value that has more than half of the whole, if one has.
fn most<T: Ord>(values: impl Iterator<Item = (T, Duration)>, whole: Duration) -> Option<T> {
    let mut times = BTreeMap::<T, Duration>::new();
    values.for_each(|(value, time)| *times.entry(value).or_default() += time);
    times.into_iter().find(|(_, time)| *time > whole / 2).map(|(value, _)| value)
}
