//! Ties the ticks in inline-cache code to sites.
//!
//! That code is shared by all sites and mostly runs without a frame. A sampler that records the top
//! of the stack gives the return address, and so the site. Other ticks do not: their first frame
//! is usually the *caller* of the function that holds the site. All that can be said of such a tick
//! is that it lies in something called from there.

use jitscope::event::{IcState, Tier};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sites::{Address, Sites, only};
use crate::isolate::Compiled;
use crate::profile::Charged;
use crate::program::{FunctionIdx, Place, Point, Program};
use crate::role::Access;

#[derive(Default)]
pub(crate) struct IcTime {
    ticks: FxHashMap<SiteQuery, u64>,
    /// The functions seen running on a call from each point. Only kept for ticks without call sites.
    callees: FxHashSet<((FunctionIdx, Point), FunctionIdx)>,
    /// Pairs of a function and one that was inlined into it.
    inlined: FxHashSet<(FunctionIdx, FunctionIdx)>,
}

/// All that a tick says of its site, which is looked for when every site is known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SiteQuery(SiteHint, Access);

/// What a tick's stack says of its site.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SiteHint {
    At(FunctionIdx, Point),
    /// In this function's own source.
    InFunction(FunctionIdx),
    /// In this function, or one inlined into it.
    InCodeOf(FunctionIdx),
    /// At this point, or in something called from it.
    AtOrBelow(FunctionIdx, Point),
    Nothing,
}

/// The sites that ticks can be tied to when no address says which.
struct Suspects {
    slow_sites: FxHashMap<FunctionIdx, Vec<usize>>,
    callees: FxHashMap<(FunctionIdx, Point), Vec<FunctionIdx>>,
    inlined: FxHashMap<FunctionIdx, Vec<FunctionIdx>>,
}

impl IcTime {
    pub fn code_created(&mut self, code: &Compiled) {
        self.inlined.extend(code.source.inlined().map(|&inlined| (code.function, inlined)));
    }

    pub fn charge(&mut self, tick: &Charged, call_sites: bool) -> Option<SiteQuery> {
        if !call_sites
            && tick.owner_is_sure
            && let (Some(owner), Some(caller)) = (tick.owner, tick.caller)
        {
            self.callees.insert(((caller.function, caller.point), owner.outer));
        }
        let access = tick.access?;
        let hint = match tick.owner {
            None => SiteHint::Nothing,
            Some(owner) if !tick.owner_is_sure => SiteHint::AtOrBelow(owner.function, owner.point),
            Some(owner) if owner.point != Point::Unknown => {
                SiteHint::At(owner.function, owner.point)
            }
            Some(owner) if owner.tier < Tier::MidTier => SiteHint::InFunction(owner.function),
            Some(owner) => SiteHint::InCodeOf(owner.function),
        };
        *self.ticks.entry(SiteQuery(hint, access)).or_default() += 1;
        Some(SiteQuery(hint, access))
    }

    /// Returns the site that each query led to.
    pub(super) fn distribute(
        self,
        sites: &mut Sites,
        program: &Program,
    ) -> Vec<(SiteQuery, usize)> {
        let slow = sites.all.iter().enumerate().filter(|(_, builder)| builder.runs_shared_code());
        let suspects = Suspects {
            slow_sites: grouped(
                slow.filter_map(|(index, builder)| Some((builder.site.place?.function, index))),
            ),
            callees: grouped(self.callees),
            inlined: grouped(self.inlined),
        };
        let mut answers = Vec::new();
        for (query @ SiteQuery(hint, access), ticks) in self.ticks {
            let (index, exact) = match hint {
                SiteHint::At(function, point) => match program.place(function, point) {
                    Some(place) => (sites.at_place(place, access, program), true),
                    None => (suspects.in_function(function, access, sites), false),
                },
                SiteHint::InFunction(function) => {
                    (suspects.in_function(function, access, sites), false)
                }
                SiteHint::InCodeOf(function) => (sites.unplaced(Some(function), access), false),
                SiteHint::AtOrBelow(function, point) => {
                    (suspects.at_or_below(function, point, access, sites, program), false)
                }
                SiteHint::Nothing => (sites.unplaced(None, access), false),
            };
            let builder = &mut sites.all[index];
            builder.site.ticks += ticks;
            builder.exact_ticks += if exact { ticks } else { 0 };
            answers.push((query, index));
        }
        suspects.rate_unplaced_rows(sites);
        answers
    }
}

impl Suspects {
    fn of(&self, function: FunctionIdx, access: Access, sites: &Sites) -> Vec<usize> {
        let all = self.slow_sites.get(&function).into_iter().flatten().copied();
        all.filter(|&index| access.can_serve(&sites.all[index].site.kind)).collect()
    }

    fn with_inlined(&self, function: FunctionIdx) -> impl Iterator<Item = FunctionIdx> {
        self.inlined.get(&function).into_iter().flatten().copied().chain([function])
    }

    fn in_function(&self, function: FunctionIdx, access: Access, sites: &mut Sites) -> usize {
        let suspects = self.of(function, access, sites);
        only(suspects.into_iter()).unwrap_or_else(|| sites.unplaced(Some(function), access))
    }

    fn at_or_below(
        &self,
        function: FunctionIdx,
        point: Point,
        access: Access,
        sites: &mut Sites,
        program: &Program,
    ) -> usize {
        let place = program.place(function, point);
        let mut suspects = self.of(function, access, sites);
        suspects.retain(|&index| place.is_none() || sites.all[index].site.place == place);
        let callees = self.callees.get(&(function, point));
        // An unknown callee could hold the site, unless the point is surely an access and no call.
        if callees.is_none() && place.is_none_or(|place| may_be_a_call(place, program)) {
            return sites.unplaced(None, access);
        }
        let below = callees.into_iter().flatten().flat_map(|&callee| self.with_inlined(callee));
        suspects.extend(below.flat_map(|callee| self.of(callee, access, sites)));
        suspects.sort_unstable();
        suspects.dedup();
        let holders: FxHashSet<_> =
            suspects.iter().filter_map(|&i| Some(sites.all[i].site.place?.function)).collect();
        only(suspects.into_iter())
            .unwrap_or_else(|| sites.unplaced(only(holders.into_iter()), access))
    }

    /// A function's pooled ticks are as bad as the worst site that they may have come from.
    fn rate_unplaced_rows(&self, sites: &mut Sites) {
        for index in 0..sites.all.len() {
            let row = &sites.all[index].site;
            let suspects =
                row.within.filter(|_| row.ticks > 0).and_then(|f| self.slow_sites.get(&f));
            let states = suspects.into_iter().flatten().map(|&site| sites.all[site].site.state);
            sites.all[index].site.state = states.fold(row.state, IcState::max);
        }
    }
}

impl Sites {
    /// A site that never missed has no row yet.
    fn at_place(&mut self, place: Place, access: Access, program: &Program) -> usize {
        let Some(script) = program[place.function].script else {
            return self.unplaced(Some(place.function), access);
        };
        let address = Address::Source(script, place.line, place.column);
        let kind = access.usual_kind().as_str();
        let able = self.at(address).filter(|&index| access.can_serve(&self.all[index].site.kind));
        let best = able
            .max_by_key(|&index| (self.all[index].site.state, *self.all[index].site.kind == *kind));
        best.unwrap_or_else(|| self.find_or_add(address, kind, "", Some(place)))
    }

    fn unplaced(&mut self, within: Option<FunctionIdx>, access: Access) -> usize {
        self.find_or_add(Address::Within(within), access.usual_kind().as_str(), "", None)
    }
}

/// A method call has the same position as the load of the method.
fn may_be_a_call(place: Place, program: &Program) -> bool {
    let source = program.script_of(place.function).and_then(|script| script.source.as_ref());
    source.and_then(|source| source.split_line(place.line, place.column)).is_none_or(|(_, rest)| {
        let after_name =
            rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_$#".contains(c));
        after_name.trim_start().starts_with(['(', '`'])
            || after_name.starts_with("?.(")
            || rest.starts_with("new ")
    })
}

fn grouped<K: Eq + std::hash::Hash, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> FxHashMap<K, Vec<V>> {
    let mut groups = FxHashMap::<K, Vec<V>>::default();
    pairs.into_iter().for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
