//! One inline cache.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use jitscope::event::{IcKind, IcState, IcTransition};
use rustc_hash::FxHashSet;

use crate::profile::Profile;
use crate::program::{FunctionIdx, Originals, Place};
use crate::shapes::{Descriptions, Diagnosis, Shape, ShapeNode, diagnose, property_name};

/// A miss takes about a microsecond.
const MISSES_IN_A_TICK: u64 = 1000;
const MAX_KEYS: usize = 8;
const MAX_SHAPES_KEPT: usize = 32;
const MAX_SHAPES_COUNTED: usize = 10_000;

/// One inline cache, or the misses and ticks that could not be placed at one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IcSite {
    /// Such as `LoadIC`.
    pub kind: Box<str>,
    /// The property. Empty at a keyed site.
    pub key: Box<str>,
    /// The first few keys of a keyed site.
    pub keys: Vec<Box<str>>,
    /// Where it is.
    pub place: Option<Place>,
    /// For a row with no place: the function whose compiled code holds it, perhaps by inlining.
    pub within: Option<FunctionIdx>,
    /// The worst state that it reached.
    pub state: IcState,
    /// How often it missed. This is no measure of time.
    pub misses: u64,
    /// The ticks spent in its lookups and misses.
    pub ticks: u64,
    /// How sure `ticks` is.
    pub precision: Precision,
    /// Each distinct change of state, in the order first seen.
    pub history: Vec<StateChange>,
    /// Why the VM chose a slow handler, if it said.
    pub slow_reason: Option<Box<str>>,
    /// How many shapes it missed on in one isolate, up to 10,000.
    pub shape_count: usize,
    /// The first 32 of them.
    pub shapes: Vec<Arc<Shape>>,
    /// Why it is slow, where a rule fits.
    pub diagnosis: Option<Diagnosis>,
}

/// How ticks were tied to an [`IcSite`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// At least half of them by the address of this very site.
    Site,
    /// By the function alone.
    Function,
    /// Not at all: nothing is known of the site's cost.
    None,
}

/// One kind of step in an [`IcSite`]'s history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateChange {
    /// The state before.
    pub from: IcState,
    /// The state after.
    pub to: IcState,
    /// When it first happened.
    pub first: Duration,
    /// How often it happened.
    pub count: u64,
}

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

impl IcSite {
    /// Whether it has seen more than one shape at a time.
    pub fn is_slow(&self) -> bool {
        self.state >= IcState::Polymorphic
    }

    /// Whether it is slow or has a diagnosis. Lists leave the others out unless asked.
    pub fn is_notable(&self) -> bool {
        self.is_slow() || self.diagnosis.is_some()
    }

    /// The function that holds it, if that much is known.
    pub fn function(&self) -> Option<FunctionIdx> {
        self.place.map(|place| place.function).or(self.within)
    }

    /// Whether its key is computed.
    pub fn is_keyed(&self) -> bool {
        IcKind::from_spelling(&self.kind).is_keyed()
    }
}

/// The key that tells a named site from others at the same place.
pub(super) fn named_key<'a>(ic: &IcTransition<'a>) -> Cow<'a, str> {
    if ic.kind.is_keyed() { "".into() } else { property_name(ic.key) }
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
            let key = property_name(ic.key);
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
            // V8's own ticks have the address only during a miss, the lesser part of the cost.
            ticks if measured && self.exact_ticks * 2 >= ticks => Precision::Site,
            _ if site.function().is_some() => Precision::Function,
            _ => Precision::None,
        };
        site.shape_count = self.most_seen.count();
        site.shapes =
            self.most_seen.kept.iter().map(|(_, node)| shapes.of(node, originals)).collect();
        // A row with no place pools several sites, whose shapes say nothing together.
        if site.place.is_some() {
            site.diagnosis = diagnose(&site);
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
