//! From ticks to named stacks, and from those to the tree that V8's CPU profiles are made of.

use std::sync::Arc;

use foldhash::HashMap;
use jitscope_core::event::{CodeAddr, Tick, VmState};

use super::code_index::{CodeIndex, Frame};

pub type NativeNames<'h> = dyn FnMut(CodeAddr) -> Option<String> + Send + 'h;

// DevTools knows these names.
pub const IDLE: &str = "(idle)";
const GARBAGE_COLLECTOR: &str = "(garbage collector)";
const PROGRAM: &str = "(program)";

/// Past this, new stacks are cut at the deepest known node, so memory stays bounded.
const MAX_NODES: usize = 1 << 20;
const ROOT: u32 = 1;

pub struct CallTree {
    children: HashMap<(u32, Arc<Frame>), u32>,
    /// The nodes that have not been taken, oldest first.
    pub new_nodes: Vec<Node>,
}

pub struct Node {
    /// Counts from 1.
    pub id: u32,
    pub parent: Option<u32>,
    pub frame: Arc<Frame>,
}

impl Default for CallTree {
    fn default() -> Self {
        let root = Node { id: ROOT, parent: None, frame: Frame::named("(root)") };
        Self { children: HashMap::default(), new_nodes: vec![root] }
    }
}

impl CallTree {
    /// Returns the id of the innermost node. `stack` is outermost first.
    pub fn add(&mut self, stack: &[Arc<Frame>]) -> u32 {
        let mut node = ROOT;
        for frame in stack {
            let Some(child) = self.child(node, frame) else { break };
            node = child;
        }
        node
    }

    fn child(&mut self, parent: u32, frame: &Arc<Frame>) -> Option<u32> {
        let key = (parent, frame.clone());
        if let Some(&id) = self.children.get(&key) {
            return Some(id);
        }
        (self.children.len() < MAX_NODES).then(|| {
            let id = ROOT + 1 + self.children.len() as u32;
            self.children.insert(key, id);
            self.new_nodes.push(Node { id, parent: Some(parent), frame: frame.clone() });
            id
        })
    }
}

/// Outermost first. Addresses that have no name are left out.
pub fn stack_of(
    tick: &Tick<'_>,
    index: &CodeIndex,
    native_names: &mut NativeNames<'_>,
) -> Vec<Arc<Frame>> {
    if matches!(tick.state, VmState::Idle | VmState::IdleExternal) {
        return vec![Frame::named(IDLE)];
    }
    // The pc of a callback lies somewhere in the embedder, and its entry point says more.
    let pc = tick.callback.unwrap_or(tick.pc);
    let running = index.find(pc);
    let callers = tick.frames.iter().map(|&addr| (addr, index.find_call(addr)));

    // A function that called frameless code is found only at the top of the stack.
    let first_caller = callers.clone().next().and_then(|(_, place)| Some(place?.start));
    let skipped_caller = (tick.top_of_stack)
        .filter(|_| running.is_none_or(|place| !place.code.frame.is_function))
        .and_then(|addr| index.find_call(addr))
        .filter(|place| place.code.frame.is_function && Some(place.start) != first_caller)
        .map(|place| (place.start, Some(place)));

    let mut stack = Vec::new();
    for (addr, place) in [(pc, running)].into_iter().chain(skipped_caller).chain(callers) {
        match place {
            Some(place) => stack.extend(place.frames().cloned()),
            None => stack.extend(native_names(addr).map(Frame::named)),
        }
    }
    if tick.state == VmState::Gc {
        let callees = stack.iter().take_while(|frame| !frame.is_function).count();
        stack.insert(callees, Frame::named(GARBAGE_COLLECTOR));
    }
    if stack.is_empty() {
        stack.push(Frame::named(PROGRAM));
    }
    stack.reverse();
    stack
}
