//! Aborted compilations and side exits, and the time that they leave to the slow tiers.
//!
//! Neither ends a version of any code, so their cost cannot be followed tick by tick as a deopt's
//! is. It is the unoptimised time, over the whole run, in the lines that they concern. An abort also
//! gets the collections that those lines ran, since only compiled code does without its temporary objects.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::time::Duration;

use jitscope::event::{CompileAbort, SideExits, SourceFrame, Tier};
use rustc_hash::FxHashMap;

use crate::costs::Cost;
use crate::deopts::{DeoptClass, DeoptSite, Setback};
use crate::isolate::Catalog;
use crate::profile::Activity;
use crate::program::{FunctionIdx, Place, Program};

/// An exit costs microseconds, so a few of them cannot account for a tick.
const MIN_EXITS_PER_TICK: u64 = 10;
const ALL_LINES: RangeInclusive<u32> = 0..=u32::MAX;

#[derive(Default)]
pub(crate) struct Bailouts {
    sites: Vec<DeoptSite>,
    index: FxHashMap<(Place, DeoptClass, Box<str>), usize>,
    /// For each function, the lines that a site keeps out of optimised code.
    reach: FxHashMap<FunctionIdx, Vec<(RangeInclusive<u32>, usize)>>,
}

/// The ticks on one line.
#[derive(Clone, Copy, Default)]
struct LineTiers {
    optimised: u64,
    unoptimised: u64,
}

impl Bailouts {
    /// `time` is `None` before the time range, where an abort is not counted but still costs ticks.
    pub fn add_abort(
        &mut self,
        abort: &CompileAbort<'_>,
        time: Option<Duration>,
        catalog: &mut Catalog,
        program: &mut Program,
    ) {
        let place = place_of(&abort.place, catalog, program);
        let root = abort.root.map_or(place.function, |root| catalog.described(&root, program));
        let site = self.count(place, DeoptClass::Abort, abort.reason, 1, time);
        let lines = match abort.first_line {
            0 => ALL_LINES,
            first => first..=abort.last_line.max(first),
        };
        if abort.first_line != 0 {
            let start = Place { function: root, line: abort.first_line, column: 0 };
            self.sites[site].abandoned_loop.get_or_insert(start);
        }
        self.extend_reach(root, lines, site);
        if root != place.function {
            self.extend_reach(place.function, ALL_LINES, site);
        }
    }

    pub fn add_exits(
        &mut self,
        exits: &SideExits<'_>,
        time: Option<Duration>,
        catalog: &mut Catalog,
        program: &mut Program,
    ) {
        let place = place_of(&exits.place, catalog, program);
        let site = self.count(place, DeoptClass::SideExit, exits.reason, exits.count, time);
        self.extend_reach(place.function, ALL_LINES, site);
    }

    /// Gives the sites their ticks, and adds them to `all`. Where exits go on because their path
    /// cannot be compiled, both sites show the time, and the abort gets the finding.
    pub fn charge(mut self, costs: &mut [Cost], all: &mut Vec<DeoptSite>) {
        if self.sites.is_empty() {
            return;
        }
        let mut lines = FxHashMap::<_, LineTiers>::default();
        let mut slow_ticks = FxHashMap::<_, u64>::default();
        for (cost, owner) in costs.iter().filter_map(|cost| Some((cost, cost.owner?))) {
            let line = lines.entry((owner, line_of(cost))).or_default();
            line.optimised += if cost.tier >= Tier::MidTier { cost.ticks } else { 0 };
            line.unoptimised += if is_slowed(cost) { cost.ticks } else { 0 };
            *slow_ticks.entry(owner).or_default() += if is_slowed(cost) { cost.ticks } else { 0 };
        }
        let is_live = |site: &DeoptSite| {
            let Some(Place { function, line, .. }) = site.place else { return false };
            let tiers = lines.get(&(function, line)).copied().unwrap_or_default();
            match site.class() {
                // Most aborts are followed by an attempt that gets past them.
                DeoptClass::Abort => tiers.optimised <= tiers.unoptimised,
                _ => {
                    site.count / MIN_EXITS_PER_TICK
                        >= slow_ticks.get(&function).copied().unwrap_or(0)
                }
            }
        };
        let live: Vec<_> = self.sites.iter().map(is_live).collect();
        for cost in costs.iter_mut().filter(|cost| cost.setback.is_none()) {
            let Some(reach) = cost.owner.and_then(|owner| self.reach.get(&owner)) else { continue };
            for &class in to_blame_for(cost) {
                let holding = reach.iter().filter(|(lines, site)| {
                    live[*site]
                        && self.sites[*site].class() == class
                        && lines.contains(&line_of(cost))
                });
                let nearest = holding.min_by_key(|(lines, site)| {
                    (lines.end() - lines.start(), Reverse(self.sites[*site].count))
                });
                if let Some(&(_, site)) = nearest {
                    self.sites[site].ticks += cost.ticks;
                    self.sites[site].gc_ticks +=
                        if cost.activity == Activity::Gc { cost.ticks } else { 0 };
                    cost.setback = Some(Setback::Deopt(all.len() + site));
                }
            }
        }
        all.append(&mut self.sites);
    }

    fn count(
        &mut self,
        place: Place,
        class: DeoptClass,
        reason: &str,
        count: u64,
        time: Option<Duration>,
    ) -> usize {
        let index = *self.index.entry((place, class, reason.into())).or_insert_with(|| {
            let kind = if class == DeoptClass::Abort { "compile-abort" } else { "side-exit" };
            self.sites.push(DeoptSite::new(Some(place), kind, reason, Some(class)));
            self.sites.len() - 1
        });
        time.into_iter().for_each(|time| self.sites[index].add_records(count, time));
        index
    }

    fn extend_reach(&mut self, function: FunctionIdx, lines: RangeInclusive<u32>, site: usize) {
        let (reach, new) = (self.reach.entry(function).or_default(), (lines, site));
        if !reach.contains(&new) {
            reach.push(new);
        }
    }
}

fn place_of(frame: &SourceFrame<'_>, catalog: &mut Catalog, program: &mut Program) -> Place {
    let function = catalog.described(&frame.function, program);
    Place { function, line: frame.line, column: frame.column }
}

fn line_of(cost: &Cost) -> u32 {
    cost.place.map_or(0, |place| place.line)
}

fn to_blame_for(cost: &Cost) -> &'static [DeoptClass] {
    match cost.activity {
        Activity::Gc => &[DeoptClass::Abort],
        _ if is_slowed(cost) => &[DeoptClass::SideExit, DeoptClass::Abort],
        _ => &[],
    }
}

/// Whether it is time that optimised code would have saved.
fn is_slowed(cost: &Cost) -> bool {
    matches!(cost.tier, Tier::Interpreted | Tier::Baseline)
        && cost.is_sure
        && (cost.is_own_code() || cost.activity == Activity::Compiling)
}
