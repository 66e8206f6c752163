//! Gives the collector's time to those who allocate.
//!
//! The stack during a collection shows who asked for the last bytes, and not whose objects make it
//! long. So the time is divided by samples of the heap. Those name a compiled function, with all
//! that was inlined into it, and the stacks of collections then tell which of its lines allocate.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jitscope::event::Tier;

use super::cost::{Bytes, Cost};
use crate::notation::Origin;
use crate::profile::Activity;
use crate::program::{FunctionIdx, Place, Program};

/// Fewer ticks than this do not show that a function has only one line that allocates.
const MIN_EVIDENCE: u64 = 3;
/// The part of a function's allocation that one line must make, to be named alone.
const DOMINANT: f64 = 0.7;
const MAX_SUSPECTS: usize = 4;

#[derive(Default)]
pub(crate) struct Heap {
    by_owner: BTreeMap<Option<FunctionIdx>, Allocator>,
}

/// Ticks by line, with one place on that line.
type Lines = BTreeMap<(FunctionIdx, u32), (u64, Place)>;

#[derive(Default)]
struct Allocator {
    bytes: Bytes,
    /// The ticks of the collections that each of its lines set off.
    collections: Lines,
    /// The ticks in its own code on the lines that allocate, which stand in if those are too few.
    own_code: Lines,
    called_from: Option<Place>,
}

impl Heap {
    /// `stack` is innermost first.
    pub fn add(
        &mut self,
        mut stack: impl Iterator<Item = FunctionIdx>,
        bytes: Bytes,
        program: &Program,
    ) {
        let owner = stack.find(|&function| program.origin_of(function).is_editable());
        self.by_owner.entry(owner).or_default().bytes += bytes;
    }

    /// Empties the collector's costs, and adds one for each function that allocated.
    pub fn divide(mut self, costs: &mut Vec<Cost>, program: &Program) {
        let total_weight: f64 = self.by_owner.values().map(|it| it.bytes.weight()).sum();
        if total_weight == 0.0 {
            return;
        }
        costs.iter().for_each(|cost| self.learn_from(cost, program));
        let collecting = costs.iter_mut().filter(|it| it.activity == Activity::Gc);
        let ticks: u64 =
            collecting.map(|it| std::mem::replace(it, Cost::of(Activity::Gc)).ticks).sum();
        // Rounding the running sum keeps the total exact.
        let (mut weight, mut given) = (0.0, 0);
        for (owner, allocator) in self.by_owner {
            weight += allocator.bytes.weight();
            let due = ((ticks as f64 * weight / total_weight).round() as u64).min(ticks);
            costs.push(Cost { ticks: due - given, ..allocator.cost(owner, program) });
            given = due;
        }
    }

    fn learn_from(&mut self, cost: &Cost, program: &Program) {
        let Some(allocator) = self.by_owner.get_mut(&cost.compiled_for) else { return };
        allocator.called_from = allocator.called_from.or(cost.called_from);
        let Some(place) = cost.place else { return };
        let builtin = cost.callees.first().map(|&callee| &*program[callee].name);
        let can_allocate = || {
            program
                .text_from(place)
                .is_some_and(|text| program.notation.can_allocate(text, builtin))
        };
        let lines = match cost.activity {
            Activity::Gc if cost.tier < Tier::MidTier || can_allocate() => {
                &mut allocator.collections
            }
            _ if cost.is_own_code() && can_allocate() => &mut allocator.own_code,
            _ => return,
        };
        lines.entry((place.function, place.line)).or_insert((0, place)).0 += cost.ticks;
    }
}

impl Allocator {
    fn cost(self, owner: Option<FunctionIdx>, program: &Program) -> Cost {
        let has_collections =
            self.collections.values().map(|line| line.0).sum::<u64>() >= MIN_EVIDENCE;
        let lines = if has_collections { self.collections } else { self.own_code };
        let mut lines: Vec<_> = lines.into_values().collect();
        lines.sort_by_key(|&(ticks, _)| Reverse(ticks));
        let evidence: u64 = lines.iter().map(|line| line.0).sum();
        // The survivors may all come from a line that allocates little.
        let surviving = self.bytes.survived as f64 / self.bytes.allocated.max(1) as f64;
        let needed = match self.bytes.is_mostly_survivors() {
            true => DOMINANT.max(1.0 - surviving / 2.0),
            false => DOMINANT,
        };
        let is_dominant =
            |ticks| evidence >= MIN_EVIDENCE && ticks as f64 >= needed * evidence as f64;
        let place = lines.first().filter(|line| is_dominant(line.0)).map(|line| line.1);
        let suspects = lines.iter().filter(|_| place.is_none()).take(MAX_SUSPECTS);
        let owner = place.map(|place| place.function).or(owner);
        let is_users = owner.is_some_and(|owner| *program.origin_of(owner) == Origin::User);
        Cost {
            owner,
            place,
            called_from: self.called_from.filter(|_| !is_users),
            bytes: Some(self.bytes),
            suspects: suspects.map(|line| line.1).collect(),
            ..Cost::of(Activity::Gc)
        }
    }
}
