//! Inline caches, gathered by their place in the source.

mod diagnosis;
mod site;
mod site_builder;
mod time;

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use jitscope::event::{IcTransition, Tier};
use rustc_hash::{FxBuildHasher, FxHashMap};
pub use site::{Diagnosis, IcSite, Precision, StateChange};
use site_builder::{SiteBuilder, named_key};
use time::IcTime;

use crate::isolate::Resolved;
use crate::profile::Profile;
use crate::program::{FunctionIdx, Originals, Place, Point, Program, ScriptIdx};
use crate::shapes::{Descriptions, ShapeNode};

/// Past this many named sites at one place, the names are data, and share a site.
const MAX_SITES_AT_A_PLACE: usize = 64;

#[derive(Default)]
pub(crate) struct Ics {
    pub time: IcTime,
    sites: Sites,
    /// The placed sites by line and column alone.
    by_line_and_column: FxHashMap<(u32, u32), Vec<usize>>,
    isolate: u32,
}

#[derive(Default)]
struct Sites {
    all: Vec<SiteBuilder>,
    /// Several share a place, as the load and the store of `o.x += 1` can.
    by_address: FxHashMap<Address, Vec<usize>>,
    /// By a hash of kind and key, which finds a site without reading any.
    by_access: FxHashMap<(Address, u64), usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address {
    Source(ScriptIdx, u32, u32),
    /// Somewhere in the code compiled for this function, or nowhere known.
    Within(Option<FunctionIdx>),
}

impl Ics {
    pub fn start_isolate(&mut self) {
        self.isolate += 1;
    }

    /// Before the time range a miss is not `counted`, but still tells the site's state and shapes.
    pub fn add(
        &mut self,
        ic: &IcTransition<'_>,
        time: Duration,
        counted: bool,
        code: Option<Resolved>,
        shape: Option<&Arc<ShapeNode>>,
        program: &Program,
    ) {
        let index = self.site_of(ic, code, program);
        self.sites.all[index].add(ic, time, counted, shape, self.isolate, program.notation);
    }

    pub fn finish(self, originals: &mut Originals<'_>, profile: &Profile) -> Vec<IcSite> {
        let mut sites = self.sites;
        sites.place_by_key();
        self.time.distribute(&mut sites, originals.program);
        let mut shapes = Descriptions::default();
        let mut sites: Vec<_> = (sites.all.into_iter())
            .filter(|builder| builder.site.misses > 0 || builder.site.ticks > 0)
            .map(|builder| builder.finish(profile, &mut shapes, originals))
            .collect();
        sites.sort_by_cached_key(|site| {
            let function_ticks = site.place.map_or(0, |place| profile.ticks_in(place.function));
            (Reverse((site.ticks, site.state, function_ticks, site.misses)), site.place)
        });
        sites
    }

    fn site_of(
        &mut self,
        ic: &IcTransition<'_>,
        code: Option<Resolved>,
        program: &Program,
    ) -> usize {
        let (kind, key) = (ic.kind.as_str(), named_key(ic, program.notation));
        let place = code.and_then(|code| code.place(ic.line, ic.column, program));
        let Some((place, script)) =
            place.and_then(|place| Some((place, program[place.function].script?)))
        else {
            let within = code.map(|code| code.outer);
            return self.sites.find_or_add(Address::Within(within), kind, &key, None);
        };
        let address = Address::Source(script, place.line, place.column);
        if let Some(index) = self.sites.find(address, kind, &key) {
            return index;
        }
        // Without source info, the line may be one of an inlined function in another script. That
        // function ran in a lower tier first, so its site is known.
        let alike = self.by_line_and_column.entry((place.line, place.column)).or_default();
        if code.is_some_and(|code| code.tier >= Tier::MidTier && code.point == Point::Unknown)
            && let Some(&index) = alike.iter().find(|&&index| self.sites.all[index].is(kind, &key))
        {
            return index;
        }
        let index = self.sites.find_or_add(address, kind, &key, Some(place));
        if alike.last() < Some(&index) {
            alike.push(index);
        }
        index
    }
}

impl Sites {
    fn at(&self, address: Address) -> impl Iterator<Item = usize> {
        self.by_address.get(&address).into_iter().flatten().copied()
    }

    fn find(&self, address: Address, kind: &str, key: &str) -> Option<usize> {
        self.by_access.get(&(address, FxBuildHasher.hash_one((kind, key)))).copied()
    }

    fn find_or_add(
        &mut self,
        address: Address,
        kind: &str,
        mut key: &str,
        place: Option<Place>,
    ) -> usize {
        let mut found = self.find(address, kind, key);
        if found.is_none() && self.at(address).count() >= MAX_SITES_AT_A_PLACE {
            key = "";
            found = self.find(address, kind, key);
        }
        found.unwrap_or_else(|| {
            let within = if let Address::Within(function) = address { function } else { None };
            self.by_address.entry(address).or_default().push(self.all.len());
            self.by_access.insert((address, FxBuildHasher.hash_one((kind, key))), self.all.len());
            self.all.push(SiteBuilder::new(kind, key, place, within));
            self.all.len() - 1
        })
    }

    /// Moves misses in code with no positions to the one site that they can belong to, if there is
    /// just one: it has the same kind and key, and has reached the same state.
    fn place_by_key(&mut self) {
        let mut placed = FxHashMap::<_, Vec<_>>::default();
        for (index, SiteBuilder { site, .. }) in self.all.iter().enumerate() {
            if let Some(place) = site.place {
                placed.entry((&site.kind, &site.key)).or_default().push((
                    index,
                    place.function,
                    site.state,
                ));
            }
        }
        let mut moves = Vec::new();
        for (index, SiteBuilder { site, .. }) in self.all.iter().enumerate() {
            let (Some(within), Some(alike)) = (site.within, placed.get(&(&site.kind, &site.key)))
            else {
                continue;
            };
            let possible = || alike.iter().filter(|(.., state)| *state >= site.state);
            let target =
                only(possible()).or_else(|| only(possible().filter(|(_, f, _)| *f == within)));
            moves.extend(target.map(|target| (index, target.0)));
        }
        for (from, to) in moves {
            if let Ok([from, to]) = self.all.get_disjoint_mut([from, to]) {
                to.absorb(from);
            }
        }
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
