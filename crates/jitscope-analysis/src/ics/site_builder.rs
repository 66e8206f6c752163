//! Gathers the misses of one inline cache.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use jitscope::event::{IcState, IcTransition};
use rustc_hash::FxHashSet;

use super::diagnosis::diagnose;
use super::site::{IcSite, Precision, StateChange};
use crate::notation::Notation;
use crate::profile::Profile;
use crate::program::{FunctionIdx, Originals, Place};
use crate::shapes::{Descriptions, ShapeNode, Viewpoint};

/// A miss takes about a microsecond.
const MISSES_IN_A_TICK: u64 = 1000;
const MAX_KEYS: usize = 8;
const MAX_SHAPES_KEPT: usize = 32;
const MAX_SHAPES_COUNTED: usize = 10_000;

pub(super) struct SiteBuilder {
    pub site: IcSite,
    /// The part of the site's ticks that came with its address.
    pub exact_ticks: u64,
    /// Each isolate has shapes of its own, so only one isolate's are comparable.
    seen: Seen,
    most_seen: Seen,
}

#[derive(Default)]
struct Seen {
    isolate: u32,
    /// With their serials, to be searched without following a pointer.
    kept: Vec<(u64, Arc<ShapeNode>)>,
    /// The serials of the others.
    more: FxHashSet<u64>,
}

/// The key that tells a named site from others at the same place.
pub(super) fn named_key<'a>(ic: &IcTransition<'a>, notation: &dyn Notation) -> Cow<'a, str> {
    if ic.kind.is_keyed() { "".into() } else { notation.property_name(ic.key) }
}

impl SiteBuilder {
    pub fn new(kind: &str, key: &str, place: Option<Place>, within: Option<FunctionIdx>) -> Self {
        let site = IcSite {
            kind: kind.into(),
            key: key.into(),
            keys: Vec::new(),
            place,
            within,
            state: IcState::Unknown('?'),
            misses: 0,
            ticks: 0,
            precision: Precision::None,
            history: Vec::new(),
            slow_reason: None,
            shape_count: 0,
            shapes: Vec::new(),
            diagnosis: None,
            fix: None,
            generated: place,
        };
        Self { site, exact_ticks: 0, seen: Seen::default(), most_seen: Seen::default() }
    }

    pub fn is(&self, kind: &str, key: &str) -> bool {
        *self.site.key == *key && *self.site.kind == *kind
    }

    pub fn add(
        &mut self,
        ic: &IcTransition<'_>,
        time: Duration,
        counted: bool,
        shape: Option<&Arc<ShapeNode>>,
        isolate: u32,
        notation: &dyn Notation,
    ) {
        self.site.misses += u64::from(counted);
        self.add_change(StateChange {
            from: ic.old_state,
            to: ic.new_state,
            first: time,
            count: 1,
        });
        let site = &mut self.site;
        if ic.kind.is_keyed() && site.keys.len() < MAX_KEYS {
            let key = notation.property_name(ic.key);
            if !site.keys.iter().any(|known| **known == *key) {
                site.keys.push(key.into());
            }
        }
        if site.slow_reason.is_none() && !ic.slow_reason.is_empty() {
            site.slow_reason = Some(ic.slow_reason.into());
        }
        if self.seen.isolate != isolate {
            self.end_isolate();
            self.seen.isolate = isolate;
        }
        if let Some(shape) = shape {
            self.seen.add(shape);
        }
    }

    /// Whether it can account for much time in the engine's code. Other sites are quick there.
    pub fn runs_shared_code(&self) -> bool {
        let mut shapes = self.seen.kept.iter().chain(&self.most_seen.kept);
        self.site.state >= IcState::Megamorphic
            || self.site.misses >= MISSES_IN_A_TICK
            || shapes.any(|(_, shape)| shape.became_a_dictionary())
    }

    /// Takes over the misses of a row that turned out to be this site.
    pub fn absorb(&mut self, other: &mut Self) {
        self.site.misses += std::mem::take(&mut other.site.misses);
        other.site.history.drain(..).for_each(|change| self.add_change(change));
        if other.seen.isolate == self.seen.isolate {
            other.seen.kept.iter().for_each(|(_, shape)| self.seen.add(shape));
        }
    }

    pub fn finish(
        mut self,
        profile: &Profile,
        shapes: &mut Descriptions,
        originals: &mut Originals<'_>,
    ) -> IcSite {
        self.end_isolate();
        let mut site = self.site;
        originals.move_place(&mut site.place);
        let measured = profile.call_sites && profile.ticks.total > 0;
        site.precision = match site.ticks {
            0 if measured && site.place.is_some() => Precision::Site,
            0 => Precision::None,
            // Ticks without call sites have the address only during a miss, the lesser part of the cost.
            ticks if measured && self.exact_ticks * 2 >= ticks => Precision::Site,
            _ if site.function().is_some() => Precision::Function,
            _ => Precision::None,
        };
        site.shape_count = self.most_seen.count();
        let seen = &self.most_seen.kept;
        let function = site.generated.map(|place| place.function);
        let viewpoint = Viewpoint { key: &site.key, function, shapes: seen };
        site.shapes = seen.iter().map(|(_, node)| shapes.of(node, &viewpoint, originals)).collect();
        // A row with no place pools several sites, whose shapes say nothing together.
        if site.place.is_some() {
            site.diagnosis = diagnose(&site, originals.program.notation);
        }
        site
    }

    fn add_change(&mut self, change: StateChange) {
        let site = &mut self.site;
        site.state = if site.history.is_empty() { change.to } else { site.state.max(change.to) };
        match site
            .history
            .iter_mut()
            .find(|known| (known.from, known.to) == (change.from, change.to))
        {
            Some(known) => known.count += change.count,
            None => site.history.push(change),
        }
    }

    fn end_isolate(&mut self) {
        let seen = std::mem::take(&mut self.seen);
        if seen.count() > self.most_seen.count() {
            self.most_seen = seen;
        }
    }
}

impl Seen {
    fn add(&mut self, shape: &Arc<ShapeNode>) {
        if self.kept.iter().any(|(serial, _)| *serial == shape.serial) {
            return;
        }
        if self.kept.len() < MAX_SHAPES_KEPT {
            self.kept.push((shape.serial, shape.clone()));
        } else if self.count() < MAX_SHAPES_COUNTED {
            self.more.insert(shape.serial);
        }
    }

    fn count(&self) -> usize {
        self.kept.len() + self.more.len()
    }
}
