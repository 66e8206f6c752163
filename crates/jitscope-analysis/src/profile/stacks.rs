//! The sampled stacks themselves, for formats that hold them all.

use jitscope::event::Tier;

use super::tree::{NodeIdx, ROOT};
use super::{Charge, Profile};
use crate::program::{FunctionIdx, Program};

/// A stack of a [`Profile`]: a frame on top of a stack with a lower number. The empty one is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StackIdx(pub u32);

/// The stacks by function alone: tiers are merged, and inlined calls show as calls.
#[derive(Debug)]
pub struct CallTree {
    /// Parents come before their children.
    pub nodes: Vec<CallNode>,
    node_of_stack: Vec<NodeIdx>,
}

/// A node of a [`CallTree`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CallNode {
    /// The function.
    pub function: FunctionIdx,
    /// The index of its caller's node.
    pub parent: Option<usize>,
    /// The ticks of the stacks that end here.
    pub self_ticks: u64,
}

impl Profile {
    /// The distinct frames: a tier, and a function followed by those inlined at that point.
    pub fn frames(&self) -> impl Iterator<Item = (Tier, &[FunctionIdx])> {
        self.frames.iter().map(|frame| (frame.tier, &*frame.functions))
    }

    /// Each stack from number 1: the stack below it, and the index of its top in
    /// [`frames`](Self::frames).
    pub fn stacks(&self) -> impl ExactSizeIterator<Item = (StackIdx, usize)> {
        self.tree.nodes[1..].iter().map(|node| (StackIdx(node.parent), node.key.as_usize()))
    }

    /// The functions on a stack, innermost first.
    pub(crate) fn functions_on(&self, stack: StackIdx) -> impl Iterator<Item = FunctionIdx> {
        self.tree.functions_on(stack.0, &self.frames)
    }

    /// Merges the stacks by function.
    pub fn call_tree(&self, program: &Program, charge: Charge) -> CallTree {
        let (tree, node_of_stack) = self.function_tree(program, charge);
        let nodes = tree.nodes[1..].iter().map(|node| CallNode {
            function: node.key,
            parent: (node.parent != ROOT).then(|| node.parent as usize - 1),
            self_ticks: node.self_ticks.into(),
        });
        CallTree { nodes: nodes.collect(), node_of_stack }
    }
}

impl CallTree {
    /// The index of the node at which a sampled stack ends.
    pub fn node_of(&self, stack: StackIdx) -> usize {
        self.node_of_stack[stack.0 as usize] as usize - 1
    }

    /// A node's function and those of its callers, innermost first.
    pub fn path(&self, node: usize) -> impl Iterator<Item = FunctionIdx> {
        let nodes = std::iter::successors(Some(node), |&node| self.nodes[node].parent);
        nodes.map(|node| self.nodes[node].function)
    }
}
