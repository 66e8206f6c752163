//! Adds up ticks and waits by their owner and by what it called.

use std::time::Duration;

use jitscope::event::Tier;
use jitscope_core::internal::StackFrame;
use rustc_hash::FxHashMap;

use super::cost::{Cost, CostIdx};
use crate::deopts::Setback;
use crate::ics::SiteQuery;
use crate::isolate::Tables;
use crate::profile::{Activity, Charged, NodeIdx, ROOT, SampledStack, Tree};
use crate::program::{FunctionIdx, PositionIdx, Positions, Program};
use crate::role::Role;

/// Causes show at the two ends of a chain of callees. Between them lies recursion, as in a parser.
const OUTER_CALLEES: usize = 40;
const INNER_CALLEES: usize = 8;

#[derive(Default)]
pub(crate) struct CostTable {
    /// In the order first seen, so that a report is the same each time.
    rows: Vec<(Key, u64, Duration)>,
    index: FxHashMap<Key, usize>,
    callees: Tree<FunctionIdx>,
    scratch: Vec<FunctionIdx>,
}

/// The index of an isolate.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Thread(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    owner: Option<Owner>,
    callees: NodeIdx,
    activity: Activity,
    is_sure: bool,
    is_resolved: bool,
    site: Option<SiteQuery>,
    setback: Option<Setback>,
    waiting_thread: Option<Thread>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Owner {
    position: PositionIdx,
    compiled_for: FunctionIdx,
    tier: Tier,
    called_from: Option<PositionIdx>,
}

impl CostTable {
    pub fn add_tick(
        &mut self,
        tick: &Charged,
        stack: SampledStack<'_>,
        site: Option<SiteQuery>,
        setback: Option<Setback>,
        tables: &Tables,
    ) -> CostIdx {
        let key = match tick.activity.is_program_time() {
            true => self.key(stack, tick.activity, tables),
            false => Key::of(tick.activity),
        };
        let (is_sure, is_resolved) = (tick.owner_is_sure, tick.top.leaf.is_some());
        let row = self.row(Key { is_sure, is_resolved, site, setback, ..key });
        self.rows[row.as_usize()].1 += 1;
        row
    }

    pub fn add_wait(
        &mut self,
        stack: SampledStack<'_>,
        duration: Duration,
        thread: Thread,
        tables: &Tables,
    ) -> CostIdx {
        let key = self.key(stack, Activity::Idle, tables);
        let row = self.row(Key { waiting_thread: Some(thread), ..key });
        let waited = &mut self.rows[row.as_usize()].2;
        *waited = waited.saturating_add(duration);
        row
    }

    /// `sites` gives the index of the site that each query led to.
    pub fn finish(
        self,
        positions: &Positions,
        program: &Program,
        sites: &FxHashMap<SiteQuery, usize>,
    ) -> Vec<Cost> {
        let place = |index: PositionIdx| {
            let position = positions.get(index);
            program.place(position.function, position.point)
        };
        let place_or_start =
            |index| place(index).unwrap_or(program.start_of(positions.get(index).function));
        let cost = |(key, ticks, waited): &(Key, u64, Duration)| {
            let nodes = std::iter::successors(Some(key.callees), |&node| {
                Some(self.callees.node(node).parent)
            });
            let nodes = nodes.take_while(|&node| node != ROOT);
            let mut callees: Vec<_> = nodes.map(|node| self.callees.node(node).key).collect();
            callees.reverse();
            Cost {
                owner: key.owner.map(|owner| positions.get(owner.position).function),
                place: key.owner.and_then(|owner| place(owner.position)),
                is_sure: key.is_sure,
                tier: key.owner.map_or(Tier::Unknown, |owner| owner.tier),
                compiled_for: key.owner.map(|owner| owner.compiled_for),
                called_from: key.owner.and_then(|owner| owner.called_from).map(place_or_start),
                callees,
                is_resolved: key.is_resolved,
                site: key.site.and_then(|query| sites.get(&query).copied()),
                ticks: *ticks,
                waited: *waited,
                isolate: key.waiting_thread.map(|thread| thread.0),
                setback: key.setback,
                ..Cost::of(key.activity)
            }
        };
        self.rows.iter().map(cost).collect()
    }

    fn row(&mut self, key: Key) -> CostIdx {
        let index = *self.index.entry(key).or_insert_with(|| {
            self.rows.push((key, 0, Duration::ZERO));
            self.rows.len() - 1
        });
        CostIdx(index as u32)
    }

    fn key(
        &mut self,
        stack: SampledStack<'_>,
        activity: Activity,
        Tables { program, positions, .. }: &Tables,
    ) -> Key {
        let frames = stack.frames().filter(|frame| frame.kind().shows_as_caller());
        let mut calls = frames.flat_map(|frame| {
            positions.chain(frame.position).map(move |(index, at)| (frame, index, at.function))
        });
        self.scratch.clear();
        let owner = calls.find(|&(frame, _, function)| {
            let is_owner = program.origin_of(function).is_editable();
            // What the collector's own frames are says nothing of who is to blame.
            let tells = activity != Activity::Gc || frame.role == Role::Builtin;
            self.scratch.extend((!is_owner && tells).then_some(function));
            is_owner
        });
        let owner = owner.map(|(frame, position, _)| {
            let called_from = stack.users_call().filter(|&call| call != position);
            Owner { position, compiled_for: frame.outer, tier: frame.tier, called_from }
        });
        if let Some(end @ INNER_CALLEES..) = self.scratch.len().checked_sub(OUTER_CALLEES) {
            self.scratch.drain(INNER_CALLEES..end);
        }
        let outermost_first = self.scratch.iter().rev();
        let callees = outermost_first.fold(ROOT, |node, &callee| self.callees.child(node, callee));
        Key { owner, callees, ..Key::of(activity) }
    }
}

impl Key {
    fn of(activity: Activity) -> Self {
        Self {
            owner: None,
            callees: ROOT,
            activity,
            is_sure: true,
            is_resolved: true,
            site: None,
            setback: None,
            waiting_thread: None,
        }
    }
}
