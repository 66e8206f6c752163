//! A shape as the last of a chain of steps.
//!
//! Nodes are shared and counted, so a site keeps the shapes that it saw however their ids are
//! reused, and all others go when their id does.

use std::sync::{Arc, OnceLock};

use jitscope::event::Representation;
use rustc_hash::FxHashMap;

use super::{Fingerprint, Shape, ShapeProperty};
use crate::notation::{DictionaryCause, Step};
use crate::program::{Originals, Place};

#[derive(Clone, Debug, Default)]
pub(crate) struct ShapeNode {
    pub serial: u64,
    pub(super) parent: Option<Arc<ShapeNode>>,
    pub(super) depth: u32,
    pub(super) step: Step,
    pub(super) place: Option<Place>,
    pub(super) details: Option<Arc<Details>>,
    pub(super) changed_field: OnceLock<ShapeProperty>,
    /// This step repeats a retired one, with room for another kind of value.
    pub(super) widens: bool,
}

/// One step on the way to a [`Shape`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShapeStep {
    /// Equal where shapes of one site share the step.
    pub id: u64,
    /// What was done.
    pub step: Step,
    /// Where it was first done.
    pub place: Option<Place>,
}

#[derive(Debug)]
pub(super) struct Details {
    pub instance_type: Arc<str>,
    pub elements_kind: Arc<str>,
    pub constructor: Arc<str>,
    pub dictionary: bool,
    pub properties: Box<[(Arc<str>, Representation)]>,
}

/// Many sites see the same shapes, so each is described once.
#[derive(Default)]
pub(crate) struct Descriptions {
    shapes: FxHashMap<*const ShapeNode, Arc<Shape>>,
    /// Each node with its copy, whose places are in the original files.
    moved: FxHashMap<*const ShapeNode, (Arc<ShapeNode>, Arc<ShapeNode>)>,
}

impl Descriptions {
    pub fn of(&mut self, node: &Arc<ShapeNode>, originals: &mut Originals<'_>) -> Arc<Shape> {
        let node = if originals.is_empty() { node.clone() } else { self.moved(node, originals) };
        // A shape holds its node, so the address is not reused.
        self.shapes.entry(Arc::as_ptr(&node)).or_insert_with(|| Arc::new(node.describe())).clone()
    }

    fn moved(&mut self, node: &Arc<ShapeNode>, originals: &mut Originals<'_>) -> Arc<ShapeNode> {
        if let Some((_, copy)) = self.moved.get(&Arc::as_ptr(node)) {
            return copy.clone();
        }
        let mut copy = ShapeNode::clone(node);
        copy.parent = node.parent.as_ref().map(|parent| self.moved(parent, originals));
        originals.move_place(&mut copy.place);
        copy.changed_field
            .get_mut()
            .into_iter()
            .for_each(|field| originals.move_place(&mut field.place));
        self.moved.entry(Arc::as_ptr(node)).or_insert((node.clone(), Arc::new(copy))).1.clone()
    }
}

impl ShapeNode {
    pub(super) fn steps(&self) -> Vec<ShapeStep> {
        let step =
            |node: &Self| ShapeStep { id: node.serial, step: node.step.clone(), place: node.place };
        self.chain().into_iter().rev().map(step).collect()
    }

    fn chain(&self) -> Vec<&Self> {
        std::iter::successors(Some(self), |node| node.parent.as_deref()).collect()
    }

    fn describe(self: &Arc<Self>) -> Shape {
        let chain = self.chain();
        let mut shape = Shape {
            known: self.details.is_some()
                || !matches!(self.step, Step::Unknown | Step::Unexplained),
            created_at: chain.iter().find_map(|node| node.place),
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

    pub fn became_a_dictionary(&self) -> bool {
        matches!(self.step, Step::Dictionary(cause) if cause != DictionaryCause::Other)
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
