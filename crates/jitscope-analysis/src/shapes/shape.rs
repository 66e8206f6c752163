//! A shape as a report shows it.

use std::hash::BuildHasher;
use std::sync::Arc;

use jitscope::event::Representation;
use rustc_hash::FxBuildHasher;

use super::node::{Details, ShapeNode, ShapeProperty, ShapeStep};
use crate::notation::{DictionaryCause, Step};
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
    /// The literal or the constructor that first built such an object, or else its first property.
    pub created_at: Option<Place>,
    /// Set if its properties are in a hash table.
    pub dictionary: Option<DictionaryCause>,
    /// Where it became a dictionary. That is not known if a builtin did it, or if several places may have.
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

impl ShapeNode {
    pub(super) fn describe(self: &Arc<Self>, created_at: Option<Place>) -> Shape {
        let chain = self.chain();
        let mut shape = Shape {
            known: self.details.is_some()
                || !matches!(self.step, Step::Unknown | Step::Unexplained),
            created_at,
            changed_field: self.changed_field.get().cloned(),
            root: chain.last().map_or(self.serial, |root| root.serial),
            node: self.clone(),
            ..Shape::default()
        };
        chain.iter().rev().for_each(|node| node.apply_to(&mut shape));
        if let Some(details) = &self.details {
            details.apply_to(&mut shape);
        } else if let Some(details) = chain.iter().find_map(|node| node.details.as_ref()) {
            shape.instance_type = non_empty(&details.instance_type);
            shape.constructor = shape.constructor.take().or_else(|| details.class());
        }
        shape.names = Fingerprint::of(&shape.properties);
        shape
    }

    fn apply_to(&self, shape: &mut Shape) {
        match &self.step {
            Step::Constructor(name) => shape.constructor = non_empty(name),
            Step::Property(name) if !shape.properties.iter().any(|known| known.name == *name) => {
                let representation = Representation::Unknown;
                let property =
                    ShapeProperty { name: name.clone(), place: self.place, representation };
                if self.widens {
                    shape.widened_field = Some(property.clone());
                }
                shape.properties.push(property);
            }
            Step::Prototype | Step::Unexplained => shape.own_prototype = true,
            Step::Dictionary(cause) => {
                (shape.dictionary, shape.dictionary_at) = (Some(*cause), self.place)
            }
            Step::Fast => shape.dictionary = None,
            _ => {}
        }
    }
}

impl Details {
    fn class(&self) -> Option<Arc<str>> {
        non_empty(&self.constructor).filter(|name| **name != *"Object")
    }

    fn apply_to(&self, shape: &mut Shape) {
        shape.constructor = shape.constructor.take().or_else(|| self.class());
        shape.instance_type = non_empty(&self.instance_type);
        shape.elements_kind = non_empty(&self.elements_kind);
        if self.dictionary {
            shape.dictionary.get_or_insert(DictionaryCause::Other);
            return;
        }
        let from_steps = std::mem::take(&mut shape.properties);
        let place_of = |name: &str| from_steps.iter().find(|known| *known.name == *name)?.place;
        shape.properties = (self.properties.iter())
            .map(|(name, representation)| ShapeProperty {
                name: name.clone(),
                place: place_of(name),
                representation: *representation,
            })
            .collect();
        // The description stops after the first properties; the steps have the rest.
        shape.properties.extend(from_steps.into_iter().skip(self.properties.len()));
    }
}

fn non_empty(text: &Arc<str>) -> Option<Arc<str>> {
    (!text.is_empty()).then(|| text.clone())
}
