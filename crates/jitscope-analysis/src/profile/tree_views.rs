//! The call tree by function, top down and bottom up. Inlined calls show as calls.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::tree::{NodeIdx, ROOT, Tree};
use super::{Charge, Profile};
use crate::program::{FunctionIdx, Program};

/// A node of a tree that is listed depth first, with the costliest child first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TreeRow {
    /// 0 for a root.
    pub depth: usize,
    /// The function.
    pub function: FunctionIdx,
    /// The ticks of all stacks that take this path.
    pub ticks: u64,
    /// Top down, those that end here. Bottom up, those with no further caller.
    pub ticks_ending_here: u64,
}

impl Profile {
    /// Callers above their callees, leaving out nodes with fewer than `min_ticks`.
    pub fn top_down(&self, program: &Program, charge: Charge, min_ticks: u64) -> Vec<TreeRow> {
        let (tree, _) = self.function_tree(program, charge);
        let totals = tree.totals();
        let mut rows = Vec::new();
        let mut pending = vec![(ROOT, 0)];
        while let Some((node, depth)) = pending.pop() {
            let (function, ticks) = (tree.node(node).key, totals[node as usize]);
            if node != ROOT {
                let ticks_ending_here = tree.node(node).self_ticks.into();
                rows.push(TreeRow { depth: depth - 1, function, ticks, ticks_ending_here });
            }
            let first = pending.len();
            let shown =
                tree.children(node).filter(|&child| totals[child as usize] >= min_ticks.max(1));
            pending.extend(shown.map(|child| (child, depth + 1)));
            pending[first..]
                .sort_unstable_by_key(|&(child, _)| (totals[child as usize], Reverse(child)));
        }
        rows
    }

    /// Functions above their callers, leaving out nodes with fewer than `min_ticks` or deeper than
    /// `max_depth`.
    pub fn bottom_up(
        &self,
        program: &Program,
        charge: Charge,
        min_ticks: u64,
        max_depth: usize,
    ) -> Vec<TreeRow> {
        let (tree, _) = self.function_tree(program, charge);
        let leaves = (0..).zip(&tree.nodes).filter(|(_, node)| node.self_ticks > 0);
        let stacks = leaves.map(|(index, node)| (index, u64::from(node.self_ticks))).collect();
        let mut rows = Vec::new();
        let mut pending = groups(&tree, stacks, 0, min_ticks);
        while let Some((row, callers)) = pending.pop() {
            rows.push(row);
            if row.depth < max_depth {
                pending.extend(groups(&tree, callers, row.depth + 1, min_ticks));
            }
        }
        rows
    }

    /// With the new node for each of the old.
    pub(super) fn function_tree(
        &self,
        program: &Program,
        charge: Charge,
    ) -> (Tree<FunctionIdx>, Vec<NodeIdx>) {
        let charged = self.charged_nodes(program, charge);
        let mut merged = Tree::default();
        let mut counterpart = vec![ROOT; self.tree.nodes.len()];
        for (index, node) in self.tree.nodes.iter().enumerate().skip(1) {
            counterpart[index] = if charged[index] as usize == index {
                let functions = self.frames.get(node.key).functions.iter();
                functions
                    .fold(counterpart[node.parent as usize], |parent, &f| merged.child(parent, f))
            } else {
                counterpart[charged[index] as usize]
            };
            merged.add_ticks(counterpart[index], node.self_ticks);
        }
        (merged, counterpart)
    }
}

/// Stacks, each as the node that is to be looked at next and its ticks.
type Stacks = Vec<(NodeIdx, u64)>;

/// Groups stacks by their next function and moves them one frame out. The costliest group is last.
fn groups(
    tree: &Tree<FunctionIdx>,
    stacks: Stacks,
    depth: usize,
    min_ticks: u64,
) -> Vec<(TreeRow, Stacks)> {
    let mut groups = FxHashMap::default();
    for (node, ticks) in stacks {
        let (function, parent) = (tree.node(node).key, tree.node(node).parent);
        let empty = || (TreeRow { depth, function, ticks: 0, ticks_ending_here: 0 }, Stacks::new());
        let (row, callers) = groups.entry(function).or_insert_with(empty);
        row.ticks += ticks;
        match parent {
            ROOT => row.ticks_ending_here += ticks,
            parent => callers.push((parent, ticks)),
        }
    }
    let mut groups: Vec<_> =
        groups.into_values().filter(|(row, _)| row.ticks >= min_ticks).collect();
    groups.sort_unstable_by_key(|(row, _)| (row.ticks, Reverse(row.function)));
    groups
}
