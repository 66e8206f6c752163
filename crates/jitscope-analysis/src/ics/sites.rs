//! The sites found so far, by their place and by what they access.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::site_builder::SiteBuilder;
use crate::program::{FunctionIdx, Place, ScriptIdx};

/// Past this many named sites at one place, the names are data, and share a site.
const MAX_SITES_AT_A_PLACE: usize = 64;

#[derive(Default)]
pub(super) struct Sites {
    pub all: Vec<SiteBuilder>,
    /// Several share a place, as the load and the store of `o.x += 1` can.
    by_address: FxHashMap<Address, Vec<usize>>,
    /// By a hash of kind and key, which finds a site without reading any.
    by_access: FxHashMap<(Address, u64), usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Address {
    Source(ScriptIdx, u32, u32),
    /// Somewhere in the code compiled for this function, or nowhere known.
    Within(Option<FunctionIdx>),
}

impl Sites {
    pub fn at(&self, address: Address) -> impl Iterator<Item = usize> {
        self.by_address.get(&address).into_iter().flatten().copied()
    }

    pub fn find(&self, address: Address, kind: &str, key: &str) -> Option<usize> {
        self.by_access.get(&(address, FxBuildHasher.hash_one((kind, key)))).copied()
    }

    pub fn find_or_add(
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
    pub fn place_by_key(&mut self) {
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

pub(super) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
