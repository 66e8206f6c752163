//! A shape as the last of a chain of steps.
//!
//! Nodes are shared and counted, so a site keeps the shapes that it saw however their ids are
//! reused, and all others go when their id does.

use std::sync::{Arc, Mutex, OnceLock};

use jitscope::event::Representation;

use crate::notation::Step;
use crate::program::Place;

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
    /// All dictionaries of a class share one shape. These are the last steps of the ways to it.
    pub(super) ways_in: Option<Arc<Mutex<Vec<Arc<ShapeNode>>>>>,
}

/// One step on the way to a shape.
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

/// A property of a shape.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ShapeProperty {
    /// Its name.
    pub name: Arc<str>,
    /// Where it was first added.
    pub place: Option<Place>,
    /// How its value is stored.
    pub representation: Representation,
}

impl ShapeNode {
    pub(super) fn steps(&self) -> Vec<ShapeStep> {
        let step =
            |node: &Self| ShapeStep { id: node.serial, step: node.step.clone(), place: node.place };
        self.chain().into_iter().rev().map(step).collect()
    }

    /// From the last step to the first.
    pub(super) fn chain(&self) -> Vec<&Self> {
        std::iter::successors(Some(self), |node| node.parent.as_deref()).collect()
    }

    pub fn became_a_dictionary(&self) -> bool {
        self.ways_in.is_some()
    }
}
