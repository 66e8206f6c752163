//! One inline cache.

use std::sync::Arc;
use std::time::Duration;

use jitscope::event::{IcKind, IcState};

use crate::notation::DictionaryCause;
use crate::program::{FunctionIdx, Place};
use crate::shapes::{Shape, ShapeProperty};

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
    /// What to write instead, if that is known.
    pub fix: Option<&'static str>,
    /// Its place before any source map.
    pub(crate) generated: Option<Place>,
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

/// The cause of a slow site. Numbers are indexes into its `shapes`.
#[derive(Clone, Debug, PartialEq)]
pub enum Diagnosis {
    /// These two have the same properties in another order.
    PropertyOrder(usize, usize),
    /// Some objects have these properties and others lack them.
    OptionalProperties(Vec<ShapeProperty>),
    /// This one keeps its properties in a hash table.
    Dictionary(usize, DictionaryCause),
    /// This one's class is defined over and over.
    FreshClass(usize),
    /// These two have the same properties but different prototypes.
    Prototypes(usize, usize),
    /// This field had to hold another kind of value, at its `place`.
    Representation(ShapeProperty),
    /// Arrays store their elements in these different ways.
    ElementKinds(Vec<Arc<str>>),
    /// A keyed site is given many property names.
    ManyKeys,
    /// An array is read at this negative index, which is the name of a property.
    NegativeIndex(Box<str>),
    /// Many shapes that all have the property in the same place.
    Homomorphic,
    /// Many shapes, which differ in no one way.
    ManyShapes,
    /// Its ticks show that it is megamorphic, but its shapes were not recorded.
    Megamorphic,
    /// Optimised code calls the engine for it, but its shapes were not recorded.
    NotInlined,
}

impl IcSite {
    /// Whether it has seen more than one shape at a time.
    pub fn is_slow(&self) -> bool {
        self.state >= IcState::Homomorphic
    }

    /// Whether it is slow or has a diagnosis. Lists leave the others out unless asked.
    pub fn is_notable(&self) -> bool {
        self.is_slow() || self.diagnosis.is_some()
    }

    /// Whether it is slow because its objects keep their properties in a hash table.
    pub fn meets_dictionaries(&self) -> bool {
        matches!(self.diagnosis, Some(Diagnosis::Dictionary(..)))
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
