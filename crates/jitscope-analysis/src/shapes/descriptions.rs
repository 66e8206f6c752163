//! Describes the shapes that sites saw. Many sites see the same, so each is described once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::dictionary::Viewpoint;
use super::node::ShapeNode;
use super::shape::Shape;
use crate::notation::Step;
use crate::program::{Originals, Place, Program};

#[derive(Default)]
pub(crate) struct Descriptions {
    /// Each entry holds its node, so that the address is not reused.
    shapes: FxHashMap<*const ShapeNode, (Arc<ShapeNode>, Arc<Shape>)>,
    /// Each node with its copy, whose places are in the original files.
    moved: FxHashMap<*const ShapeNode, (Arc<ShapeNode>, Arc<ShapeNode>)>,
}

impl Descriptions {
    pub fn of(
        &mut self,
        node: &Arc<ShapeNode>,
        site: &Viewpoint<'_>,
        originals: &mut Originals<'_>,
    ) -> Arc<Shape> {
        let node = site.way_to(node);
        if let Some((_, shape)) = self.shapes.get(&Arc::as_ptr(&node)) {
            return shape.clone();
        }
        let mut created_at = built_at(&node, originals.program);
        originals.move_place(&mut created_at);
        let moved = if originals.is_empty() { node.clone() } else { self.moved(&node, originals) };
        let shape = Arc::new(moved.describe(created_at));
        self.shapes.insert(Arc::as_ptr(&node), (node, shape.clone()));
        shape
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

/// Steps are shared by all objects that start alike, and each has the place where it was first taken.
/// So the first step may be another object's, and the latest literal is the safer guess.
fn built_at(node: &ShapeNode, program: &Program) -> Option<Place> {
    let chain = node.chain();
    let additions = chain.iter().filter(|node| matches!(node.step, Step::Property(_)));
    let mut places: Vec<_> = additions.filter_map(|node| node.place).collect();
    places.dedup();
    let Some(&last) = places.first() else { return chain.iter().find_map(|node| node.place) };
    let is_editable = |place: Place| program.origin_of(place.function).is_editable();
    places.retain(|&place| is_editable(place) || !is_editable(last));
    let is_literal = |place: &Place| {
        program.text_from(*place).is_some_and(|text| program.notation.starts_literal(text))
    };
    let has_class =
        chain.iter().any(|node| matches!(&node.step, Step::Constructor(name) if !name.is_empty()));
    let first = places.iter().copied().rfind(|it| has_class || it.function == last.function);
    places.iter().copied().find(is_literal).or(first)
}
