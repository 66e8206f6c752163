//! Shapes, rebuilt from the steps that made them, and how they differ.

mod diagnosis;
mod node;
mod table;

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

pub use diagnosis::Diagnosis;
pub(crate) use diagnosis::diagnose;
use jitscope::event::Representation;
pub(crate) use node::{Descriptions, ShapeNode};
pub use node::{ShapeStep, Step};
use rustc_hash::FxBuildHasher;
pub(crate) use table::ShapeTable;

use crate::program::Place;

/// One shape that an inline cache saw.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Shape {
    /// Whether anything is known of it. The engine's own shapes, such as those of arrays, have no
    /// history, and are known only if they were described.
    pub known: bool,
    /// Its class. Plain objects have none.
    pub constructor: Option<Arc<str>>,
    /// Its named properties, in order.
    pub properties: Vec<ShapeProperty>,
    /// Where the last step to it was first taken.
    pub created_at: Option<Place>,
    /// Set if its properties are in a hash table.
    pub dictionary: Option<DictionaryCause>,
    /// Where it became a dictionary. The engine does not say if a builtin did it.
    pub dictionary_at: Option<Place>,
    /// Such as `JS_ARRAY_TYPE`, if the shape was described.
    pub instance_type: Option<Arc<str>>,
    /// Such as `HOLEY_SMI_ELEMENTS`, if the shape was described.
    pub elements_kind: Option<Arc<str>>,
    /// Whether it was given a prototype of its own, as by `Object.create`.
    pub own_prototype: bool,
    /// Set if the engine retired it because this field had to hold another kind of value.
    pub changed_field: Option<ShapeProperty>,
    /// Set if it took the place of a retired shape, for the sake of this field.
    widened_field: Option<ShapeProperty>,
    /// Equal for shapes that grew from the same one.
    root: u64,
    names: Fingerprint,
    node: Arc<ShapeNode>,
}

/// Rules compare every pair of a site's shapes, and this settles most pairs at once.
#[derive(Clone, Copy, Debug, Default)]
struct Fingerprint {
    /// A hash of the property names in order.
    order: u64,
    /// One bit for each name.
    bits: u128,
}

/// A property of a [`Shape`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeProperty {
    /// Its name.
    pub name: Arc<str>,
    /// Where it was first added.
    pub place: Option<Place>,
    /// How its value is stored.
    pub representation: Representation,
}

/// Why an object's properties went into a hash table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DictionaryCause {
    /// A property was deleted.
    Delete,
    /// It got too many properties.
    TooManyProperties,
    /// Any other reason, or none that is known.
    Other,
}

impl Shape {
    /// The steps that made it, from the first.
    pub fn steps(&self) -> Vec<ShapeStep> {
        self.node.steps()
    }
}

impl Fingerprint {
    fn of(properties: &[ShapeProperty]) -> Self {
        properties.iter().fold(Self::default(), |Self { order, bits }, property| {
            let hash = FxBuildHasher.hash_one(&property.name);
            Self { order: FxBuildHasher.hash_one((order, hash)), bits: bits | 1 << (hash % 128) }
        })
    }
}

/// A key as the program would write it. V8 logs symbols as `symbol("name" hash 1a2b)`, with a hash
/// that differs in each run.
pub(crate) fn property_name(key: &str) -> Cow<'_, str> {
    let Some(inner) = key.strip_prefix("symbol(").and_then(|rest| rest.strip_suffix(')')) else {
        return key.into();
    };
    match inner.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')) {
        Some((private, _)) if private.starts_with('#') => private.into(),
        Some((description, _)) => format!("[{description}]").into(),
        None => "[symbol]".into(),
    }
}
