//! Which shape each id stands for in one isolate, as of the latest event.

use std::sync::{Arc, OnceLock, PoisonError};

use jitscope::event::{
    Representation, ShapeChange, ShapeChangeKind, ShapeDetails, ShapeId, ShapeMove,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dictionary::MAX_WAYS_IN;
use super::node::{Details, ShapeNode, ShapeProperty};
use crate::notation::{Notation, Step};
use crate::program::Place;

/// Engines allow about a thousand properties in a shape. A longer chain comes from going to a
/// dictionary and back, and is cut so that dropping it cannot overflow the stack.
const MAX_DEPTH: u32 = 1100;

#[derive(Default)]
pub(crate) struct ShapeTable {
    by_id: FxHashMap<ShapeId, Arc<ShapeNode>>,
    last_serial: u64,
    /// Shapes are retired in a run, from the leaves of the tree up to the field that changed.
    deprecated: Vec<(Arc<ShapeNode>, Option<Place>)>,
    /// The few words that descriptions are made of.
    words: FxHashSet<Arc<str>>,
}

impl ShapeTable {
    pub fn get(&mut self, id: ShapeId) -> &Arc<ShapeNode> {
        self.by_id.entry(id).or_insert_with(|| {
            self.last_serial += 1;
            Arc::new(ShapeNode { serial: self.last_serial, ..ShapeNode::default() })
        })
    }

    /// An engine may first list the shapes that it started with, before any script is running.
    pub fn create(&mut self, id: ShapeId, program_is_running: bool) {
        self.last_serial += 1;
        let step = if program_is_running { Step::Unexplained } else { Step::Unknown };
        self.by_id.insert(
            id,
            Arc::new(ShapeNode { serial: self.last_serial, step, ..ShapeNode::default() }),
        );
    }

    pub fn relocate(&mut self, moved: &ShapeMove) {
        match self.by_id.remove(&moved.from) {
            Some(node) => self.by_id.insert(moved.to, node),
            None => self.by_id.remove(&moved.to),
        };
    }

    pub fn describe(&mut self, details: &ShapeDetails<'_>, notation: &dyn Notation) {
        let node = self.get(details.shape);
        // Sites may hold this node by now, and must see it when it is retired.
        if node.details.is_some() && !matches!(node.step, Step::Unknown | Step::Unexplained) {
            return;
        }
        let described = Details {
            instance_type: self.word(details.instance_type),
            elements_kind: self.word(details.elements_kind),
            constructor: self.word(details.constructor),
            dictionary: details.dictionary,
            properties: (details.properties.iter())
                .map(|property| {
                    (self.word(&notation.property_name(property.name)), property.representation)
                })
                .collect(),
        };
        self.edit(details.shape).details = Some(Arc::new(described));
    }

    pub fn change(
        &mut self,
        change: &ShapeChange<'_>,
        place: Option<Place>,
        notation: &dyn Notation,
    ) {
        let from = change.from.map(|from| self.get(from).clone());
        if change.kind == ShapeChangeKind::Deprecate {
            return self.deprecated.extend(from.map(|from| (from, place)));
        }
        let step = notation.step_of(change);
        let serial = |node: &Option<Arc<ShapeNode>>| node.as_ref().map(|node| node.serial);
        let widens = (self.deprecated.last()).is_some_and(|(retired, _)| {
            retired.step == step && serial(&retired.parent) == serial(&from)
        });
        self.end_deprecation();
        let Some(to) = change.to else { return };
        let parent = from.filter(|from| from.depth < MAX_DEPTH && step != Step::Literal);
        let depth = parent.as_ref().map_or(0, |parent| parent.depth + 1);
        if let Step::Dictionary(_) = step {
            return self
                .add_way_in(to, ShapeNode { parent, depth, step, place, ..ShapeNode::default() });
        }
        let known = self.get(to);
        if known.step == step && known.place.is_some() && serial(&known.parent) == serial(&parent) {
            return;
        }
        let node = self.edit(to);
        (node.depth, node.ways_in) = (depth, None);
        (node.parent, node.step, node.place) = (parent, step, place);
        (node.changed_field, node.widens) = (OnceLock::new(), widens);
    }

    /// The way to a dictionary is reported each time that an object takes it.
    fn add_way_in(&mut self, id: ShapeId, mut way: ShapeNode) {
        let known = self.get(id);
        (way.serial, way.details) = (known.serial, known.details.clone());
        if known.ways_in.is_none() {
            *self.edit(id) = ShapeNode { ways_in: Some(Arc::default()), ..way.clone() };
        }
        let Some(ways) = &self.get(id).ways_in else { return };
        let mut ways = ways.lock().unwrap_or_else(PoisonError::into_inner);
        let from = |way: &ShapeNode| way.parent.as_ref().map(|parent| parent.serial);
        // The first report is the most exact, as it comes from the interpreter.
        let is_new = !ways.iter().rev().any(|it| from(it) == from(&way) && it.step == way.step);
        // A way that leads from the dictionary back to it would keep itself alive.
        let is_loop = || way.chain().iter().skip(1).any(|node| node.ways_in.is_some());
        if is_new && ways.len() < MAX_WAYS_IN && !is_loop() {
            ways.push(Arc::new(way));
        }
    }

    pub fn end_deprecation(&mut self) {
        if let Some((root, place)) = self.deprecated.last()
            && let Step::Property(name) = &root.step
        {
            let field = ShapeProperty {
                name: name.clone(),
                place: *place,
                representation: Representation::Unknown,
            };
            for (node, _) in &self.deprecated {
                node.changed_field.get_or_init(|| field.clone());
            }
        }
        self.deprecated.clear();
    }

    /// A node that others hold is copied first, so no chain can come to contain itself.
    fn edit(&mut self, id: ShapeId) -> &mut ShapeNode {
        self.get(id);
        Arc::make_mut(self.by_id.entry(id).or_default())
    }

    fn word(&mut self, text: &str) -> Arc<str> {
        self.words.get(text).cloned().unwrap_or_else(|| {
            let word = Arc::<str>::from(text);
            self.words.insert(word.clone());
            word
        })
    }
}
