//! Every distinct stack, as a tree of frames.

use jitscope::event::Tier;
use rustc_hash::FxHashMap;

use crate::program::FunctionIdx;

/// The distinct frames. A frame is a tier and a function, with the functions inlined at that point.
#[derive(Debug, Default)]
pub(crate) struct Frames {
    frames: Vec<Frame>,
    /// For each frame with one more function inside it.
    index: FxHashMap<(Option<FrameIdx>, FunctionIdx, Tier), FrameIdx>,
    scratch: Vec<FunctionIdx>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FrameIdx(u32);

#[derive(Debug)]
pub(super) struct Frame {
    /// Outermost first.
    pub functions: Box<[FunctionIdx]>,
    pub tier: Tier,
}

/// A tree in which a node's children differ by their key. Parents come before their children.
#[derive(Debug)]
pub(crate) struct Tree<K> {
    pub nodes: Vec<Node<K>>,
    /// Most nodes have at most one child, which needs no hashing.
    later_children: FxHashMap<(NodeIdx, K), NodeIdx>,
}

pub(crate) type NodeIdx = u32;
pub(crate) const ROOT: NodeIdx = 0;

#[derive(Debug, Default)]
pub(crate) struct Node<K> {
    pub key: K,
    pub parent: NodeIdx,
    /// `ROOT` means none, here and in `next_sibling`.
    pub first_child: NodeIdx,
    pub next_sibling: NodeIdx,
    pub self_ticks: u32,
}

pub(crate) enum Visit {
    Enter(NodeIdx),
    Leave(NodeIdx),
}

impl FrameIdx {
    pub(super) fn as_usize(self) -> usize {
        self.0 as usize
    }
}

impl Frames {
    pub fn add(
        &mut self,
        innermost_first: impl Iterator<Item = FunctionIdx>,
        tier: Tier,
    ) -> FrameIdx {
        self.scratch.clear();
        self.scratch.extend(innermost_first);
        self.scratch.reverse();
        let mut frame = None;
        for (depth, &function) in self.scratch.iter().enumerate() {
            frame = Some(*self.index.entry((frame, function, tier)).or_insert_with(|| {
                self.frames.push(Frame { functions: self.scratch[..=depth].into(), tier });
                FrameIdx(self.frames.len() as u32 - 1)
            }));
        }
        frame.unwrap_or_default()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Frame> {
        self.frames.iter()
    }

    pub(super) fn get(&self, frame: FrameIdx) -> &Frame {
        &self.frames[frame.as_usize()]
    }
}

impl<K: Default> Default for Tree<K> {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], later_children: FxHashMap::default() }
    }
}

impl<K: Copy + Eq + std::hash::Hash> Tree<K> {
    #[inline]
    pub fn child(&mut self, parent: NodeIdx, key: K) -> NodeIdx {
        let first = self.nodes[parent as usize].first_child;
        let new = self.nodes.len() as NodeIdx;
        let mut next_sibling = ROOT;
        if first == ROOT {
            self.nodes[parent as usize].first_child = new;
        } else if self.nodes[first as usize].key == key {
            return first;
        } else {
            let child = *self.later_children.entry((parent, key)).or_insert(new);
            if child != new {
                return child;
            }
            next_sibling = std::mem::replace(&mut self.nodes[first as usize].next_sibling, new);
        }
        self.nodes.push(Node { key, parent, first_child: ROOT, next_sibling, self_ticks: 0 });
        new
    }

    pub fn add_ticks(&mut self, node: NodeIdx, ticks: u32) {
        let count = &mut self.nodes[node as usize].self_ticks;
        *count = count.saturating_add(ticks);
    }

    pub fn node(&self, node: NodeIdx) -> &Node<K> {
        &self.nodes[node as usize]
    }

    pub fn children(&self, parent: NodeIdx) -> impl Iterator<Item = NodeIdx> {
        let existing = |node: NodeIdx| (node != ROOT).then_some(node);
        let first = existing(self.node(parent).first_child);
        std::iter::successors(first, move |&node| existing(self.node(node).next_sibling))
    }

    /// For each node, its ticks and those of all below it.
    pub fn totals(&self) -> Vec<u64> {
        let mut totals: Vec<_> = self.nodes.iter().map(|node| u64::from(node.self_ticks)).collect();
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            totals[node.parent as usize] += totals[index];
        }
        totals
    }

    /// Walks every node but the root, depth first, without recursion.
    pub fn walk(&self) -> impl Iterator<Item = Visit> {
        let first = self.children(ROOT).next().map(Visit::Enter);
        std::iter::successors(first, |visit| match *visit {
            Visit::Enter(node) => {
                Some(self.children(node).next().map_or(Visit::Leave(node), Visit::Enter))
            }
            Visit::Leave(node) => match self.node(node) {
                Node { next_sibling: ROOT, parent: ROOT, .. } => None,
                Node { next_sibling: ROOT, parent, .. } => Some(Visit::Leave(*parent)),
                Node { next_sibling, .. } => Some(Visit::Enter(*next_sibling)),
            },
        })
    }
}

impl Tree<FrameIdx> {
    /// Innermost first.
    pub fn functions_on(
        &self,
        node: NodeIdx,
        frames: &Frames,
    ) -> impl Iterator<Item = FunctionIdx> {
        std::iter::successors(Some(node), |&node| Some(self.node(node).parent))
            .take_while(|&node| node != ROOT)
            .flat_map(|node| frames.get(self.node(node).key).functions.iter().rev().copied())
    }
}
