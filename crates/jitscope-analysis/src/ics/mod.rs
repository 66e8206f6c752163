//! Inline caches, gathered by their place in the source.

mod diagnosis;
mod entries;
mod site;
mod site_builder;
mod sites;
mod time;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use jitscope::event::{IcTransition, Tier};
use rustc_hash::FxHashMap;
pub use site::{Diagnosis, IcSite, Precision, StateChange};
use site_builder::named_key;
use sites::{Address, Sites};
use time::IcTime;
pub(crate) use time::SiteQuery;

use crate::isolate::Resolved;
use crate::profile::Profile;
use crate::program::{Originals, Point, Program};
use crate::shapes::{Descriptions, ShapeNode};

#[derive(Default)]
pub(crate) struct Ics {
    pub time: IcTime,
    sites: Sites,
    /// The placed sites by line and column alone.
    by_line_and_column: FxHashMap<(u32, u32), Vec<usize>>,
    isolate: u32,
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

    /// Also returns the index of the site that each query led to.
    pub fn finish(
        self,
        originals: &mut Originals<'_>,
        profile: &Profile,
    ) -> (Vec<IcSite>, FxHashMap<SiteQuery, usize>) {
        let mut sites = self.sites;
        sites.place_by_key();
        let answers = self.time.distribute(&mut sites, originals.program);
        let (mut shapes, mut new_index) = (Descriptions::default(), vec![0; sites.all.len()]);
        let mut sites: Vec<_> = (sites.all.into_iter().enumerate())
            .filter(|(_, builder)| builder.site.misses > 0 || builder.site.ticks > 0)
            .map(|(index, builder)| (index, builder.finish(profile, &mut shapes, originals)))
            .collect();
        sites.sort_by_cached_key(|(_, site)| {
            let function_ticks = site.place.map_or(0, |place| profile.ticks_in(place.function));
            (Reverse((site.ticks, site.state, function_ticks, site.misses)), site.place)
        });
        sites.iter().enumerate().for_each(|(new, (old, _))| new_index[*old] = new);
        let answers = answers.into_iter().map(|(query, old)| (query, new_index[old]));
        (sites.into_iter().map(|(_, site)| site).collect(), answers.collect())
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
