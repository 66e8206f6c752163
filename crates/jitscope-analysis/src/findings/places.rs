//! Gathers costs by the line that they belong to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use jitscope::event::Tier;
use rustc_hash::FxHashMap;

use super::finding::{FindingPlace, PlacePrecision};
use crate::cause::Verdict;
use crate::costs::Cost;
use crate::program::{FunctionIdx, Place, Program};

/// A line of this many characters is minified, and holds many statements.
const MINIFIED_LINE: usize = 500;

/// A cost with its cause.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    /// The cost's place in their list.
    pub index: usize,
    pub cost: &'a Cost,
    pub verdict: &'a Verdict,
    /// Its ticks and its wait together.
    pub time: Duration,
}

/// The costs of one line, or of a function's code that has no positions.
pub(super) struct Line<'a> {
    pub items: Vec<Item<'a>>,
    place: Place,
    precision: PlacePrecision,
}

impl<'a> Line<'a> {
    /// Costliest first. With `at_users_calls`, a package's costs stand at the calls that led there.
    pub fn gather(items: &[Item<'a>], at_users_calls: bool, program: &Program) -> Vec<Self> {
        let mut lines = BTreeMap::<(FunctionIdx, Option<(u32, u32)>), Vec<_>>::new();
        for &item in items {
            let Some(owner) = item.cost.owner else { continue };
            let place = item.cost.called_from.filter(|_| at_users_calls).or(item.cost.place);
            let line =
                place.map(|it| (it.line, if is_minified(it, program) { it.column } else { 0 }));
            let function = place.map_or(owner, |place| place.function);
            lines.entry((function, line)).or_default().push((place, item));
        }
        let mut all: Vec<Self> = Vec::new();
        // A function's lines come before its code without positions, which joins a sole line.
        for ((function, line), placed) in lines.into_iter().rev() {
            let items: Vec<_> = placed.iter().map(|(_, item)| *item).collect();
            let place = commonest(placed.iter().filter_map(|(at, item)| Some(((*at)?, item.time))));
            let may_be_inlined =
                items.iter().any(|it| it.cost.tier >= Tier::MidTier || it.cost.bytes.is_some());
            let same = all.iter().rev().take_while(|it| it.place.function == function).count();
            let precision = match line {
                Some(_) => PlacePrecision::Expression,
                None if same == 1 && items.iter().all(|it| it.is_a_call()) => {
                    all.last_mut().into_iter().for_each(|sole| sole.items.extend(&items));
                    continue;
                }
                None if may_be_inlined => PlacePrecision::FunctionOrInlined,
                None => PlacePrecision::Function,
            };
            all.push(Self { items, place: place.unwrap_or(program.start_of(function)), precision });
        }
        let costliest_first = |line: &Self| (Reverse(line.time()), line.place);
        all.sort_by_cached_key(costliest_first);
        let mut all = Self::join_functions(all, program);
        all.sort_by_cached_key(costliest_first);
        all
    }

    /// A call and its callback are often on one line. That keeps the place of the one that comes first.
    fn join_functions(parts: Vec<Self>, program: &Program) -> Vec<Self> {
        let (mut lines, mut by_number) = (Vec::<Self>::new(), FxHashMap::default());
        for part in parts {
            let can_join = part.is_exact() && !is_minified(part.place, program);
            let script = program[part.place.function].script.filter(|_| can_join);
            let index = script.map_or(lines.len(), |script| {
                *by_number.entry((script, part.place.line)).or_insert(lines.len())
            });
            match lines.get_mut(index) {
                Some(line) => line.items.extend(part.items),
                None => lines.push(part),
            }
        }
        lines
    }

    pub fn time(&self) -> Duration {
        self.items.iter().map(|item| item.time).sum()
    }

    pub fn function(&self) -> FunctionIdx {
        self.place.function
    }

    pub fn is_exact(&self) -> bool {
        self.precision == PlacePrecision::Expression
    }

    pub fn to_place(&self) -> FindingPlace {
        let costs = || self.items.iter().map(|item| item.cost);
        let calls = self.items.iter().filter_map(|it| Some((it.cost.called_from?, it.time)));
        FindingPlace {
            place: self.place,
            precision: self.precision,
            ticks: costs().map(|cost| cost.ticks).sum(),
            waited: costs().map(|cost| cost.waited).sum(),
            generated: None,
            called_from: commonest(calls).filter(|&call| call != self.place),
            suspects: costs().flat_map(|cost| &cost.suspects).copied().collect(),
            costs: self.items.iter().map(|item| item.index).collect(),
        }
    }
}

impl Item<'_> {
    /// Unlike a function's own code and its garbage, a call of one kind comes from few lines.
    fn is_a_call(&self) -> bool {
        !self.cost.callees.is_empty()
            && self.verdict.cause.name != crate::cause::Cause::OWN_CODE.name
    }
}

fn is_minified(place: Place, program: &Program) -> bool {
    program.line_at(place).is_some_and(|line| line.len() > MINIFIED_LINE)
}

/// The value with the most time.
pub(crate) fn commonest<T: Ord>(values: impl Iterator<Item = (T, Duration)>) -> Option<T> {
    let mut times = BTreeMap::<T, Duration>::new();
    values.for_each(|(value, time)| *times.entry(value).or_default() += time);
    times.into_iter().max_by_key(|(_, time)| *time).map(|(value, _)| value)
}
