//! Tells which of the ways to a shared dictionary shape a site's objects took.
//!
//! A wrong place is worse than none. So a way counts only if it is the one place that fits.

use std::sync::{Arc, PoisonError};

use super::node::ShapeNode;
use crate::notation::{DictionaryCause, Step};
use crate::program::FunctionIdx;

/// Past this many ways to one shape, the rest are not kept.
pub(super) const MAX_WAYS_IN: usize = 512;

/// What a site knows of its objects.
pub(crate) struct Viewpoint<'s> {
    /// The property that it names. A keyed site has none.
    pub key: &'s str,
    pub function: Option<FunctionIdx>,
    /// With their serials.
    pub shapes: &'s [(u64, Arc<ShapeNode>)],
}

impl Viewpoint<'_> {
    /// `node` itself, unless it is a dictionary's.
    pub(super) fn way_to(&self, node: &Arc<ShapeNode>) -> Arc<ShapeNode> {
        let Some(ways) = &node.ways_in else { return node.clone() };
        let ways = ways.lock().unwrap_or_else(PoisonError::into_inner);
        let had_the_key = |way: &ShapeNode| {
            let mut steps = std::iter::successors(Some(way), |node| node.parent.as_deref());
            steps.any(|it| matches!(&it.step, Step::Property(name) if **name == *self.key))
        };
        let was_seen_before = |way: &ShapeNode| {
            let parent = way.parent.as_ref().filter(|parent| parent.depth > 0);
            parent.is_some_and(|it| self.shapes.iter().any(|(serial, _)| *serial == it.serial))
        };
        let is_in_its_function = |way: &ShapeNode| {
            self.key.is_empty() && way.place.is_some_and(|it| Some(it.function) == self.function)
        };
        let tests: [&dyn Fn(&ShapeNode) -> bool; 3] =
            [&was_seen_before, &had_the_key, &is_in_its_function];
        let passing = |test: &dyn Fn(&ShapeNode) -> bool| {
            Some(ways.iter().filter(|way| test(way)).collect::<Vec<_>>())
                .filter(|it| !it.is_empty())
        };
        let has_class =
            matches!(node.chain().last().map(|it| &it.step), Some(Step::Constructor(_)));
        let fitting = tests.into_iter().find_map(passing).or_else(|| passing(&|_| has_class));
        let Some(fitting) = fitting else { return anonymous(node, None) };
        let first = fitting[0];
        let is_one_cause = fitting.iter().all(|way| way.step == first.step);
        // Optimised code may give no place for a step that the interpreter has placed.
        let mut placed = fitting.iter().filter(|way| way.place.is_some());
        let way = *placed.next().unwrap_or(&first);
        let line = |way: &ShapeNode| way.place.map(|place| (place.function, place.line));
        match is_one_cause && ways.len() < MAX_WAYS_IN && placed.all(|it| line(it) == line(way)) {
            true => way.clone(),
            false => anonymous(node, is_one_cause.then(|| first.step.clone())),
        }
    }
}

/// A dictionary of the same class, with no history.
fn anonymous(node: &Arc<ShapeNode>, step: Option<Step>) -> Arc<ShapeNode> {
    let root = std::iter::successors(Some(node), |node| node.parent.as_ref()).last();
    Arc::new(ShapeNode {
        serial: node.serial,
        parent: root.filter(|root| matches!(root.step, Step::Constructor(_))).cloned(),
        step: step.unwrap_or(Step::Dictionary(DictionaryCause::Other)),
        details: node.details.clone(),
        ..ShapeNode::default()
    })
}
