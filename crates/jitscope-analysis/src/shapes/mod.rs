//! Shapes, rebuilt from the steps that made them.

mod node;
mod table;

use std::hash::BuildHasher;
use std::sync::Arc;

use jitscope::event::Representation;
pub use node::ShapeStep;
pub(crate) use node::{Descriptions, ShapeNode};
use rustc_hash::FxBuildHasher;
pub(crate) use table::ShapeTable;

use crate::notation::DictionaryCause;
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
    pub(crate) widened_field: Option<ShapeProperty>,
    /// Equal for shapes that grew from the same one.
    pub(crate) root: u64,
    pub(crate) names: Fingerprint,
    node: Arc<ShapeNode>,
}

/// Rules compare every pair of a site's shapes, and this settles most pairs at once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fingerprint {
    /// A hash of the property names in order.
    pub order: u64,
    /// One bit for each name.
    pub bits: u128,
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
