//! Places each tick in the call tree and says what it was spent on.

use std::collections::BTreeMap;

use jitscope::event::{CodeAddr, Tick, Tier, VmState};
use rustc_hash::FxHashMap;

use super::tree::{FrameIdx, Frames, NodeIdx, ROOT, Tree};
use super::{Activity, LineTicks, Profile, StackIdx, TickCounts};
use crate::isolate::{AddrKind, AddressSpace, Resolved, Tables};
use crate::program::{FunctionIdx, FunctionInfo, FunctionKind, Originals, Point, Program};
use crate::role::{Access, Role};

const GC: &str = "(garbage collector)";

#[derive(Default)]
pub(crate) struct ProfileBuilder {
    tree: Tree<FrameIdx>,
    counts: TickCounts,
    points: FxHashMap<(FunctionIdx, Point), u64>,
    /// The last tick's frames, outermost first. The next tick shares most of them.
    addresses: Vec<CodeAddr>,
    levels: Vec<Level>,
    space_version: u32,
    labels: BTreeMap<&'static str, FrameIdx>,
}

#[derive(Clone, Copy)]
struct Level {
    resolved: Option<Resolved>,
    node: NodeIdx,
}

/// What one tick was spent on, and for whom.
pub(crate) struct Charged {
    pub stack: StackIdx,
    pub activity: Activity,
    /// Set for inline-cache ticks.
    pub access: Option<Access>,
    /// The innermost frame of the program.
    pub owner: Option<Resolved>,
    /// Whether `owner` is sure to be the code that ran or called the engine. Where it is not, it
    /// may be that code's caller.
    pub owner_is_sure: bool,
    /// The program's frame outside `owner`.
    pub caller: Option<Resolved>,
}

impl ProfileBuilder {
    pub fn start_isolate(&mut self) {
        self.addresses.clear();
        self.levels.clear();
    }

    pub fn add(
        &mut self,
        tick: &Tick<'_>,
        call_sites: bool,
        space: &mut AddressSpace,
        tables: &mut Tables,
    ) -> Charged {
        self.follow_frames(tick.frames, space, tables);
        let mut leaf = space.resolve(tick.pc, AddrKind::Running, tables);
        if let Some(leaf) = leaf.as_mut().filter(|leaf| leaf.role == Role::Native) {
            leaf.role = Role::of_native_in(tick.state);
        }
        let leaf_role = leaf.map(|leaf| leaf.role);
        let callback = (tick.callback)
            .and_then(|entry| space.resolve(entry, AddrKind::Running, tables))
            .filter(|callback| !self.is_on_top(callback, leaf));
        // The word is a return address only while the running code has no frame of its own.
        let frameless_caller = (tick.top_of_stack)
            .filter(|word| leaf_role != Some(Role::Program) && tick.frames.first() != Some(word))
            .and_then(|word| space.resolve(word, AddrKind::Return, tables))
            .filter(|caller| caller.role == Role::Program);
        let head = [leaf, callback, frameless_caller];

        let outer_frames = self.levels.iter().rev().filter_map(|level| level.resolved);
        let mut stack = head.into_iter().flatten().chain(outer_frames).peekable();
        let engine_frames =
            std::iter::from_fn(|| stack.next_if(|frame| frame.role != Role::Program));
        let (activity, access) =
            classify(tick.state, leaf_role, call_sites, engine_frames.map(|frame| frame.role));
        let owner = stack.next();
        let caller = stack.find(|frame| frame.role == Role::Program);
        let owner_is_sure = call_sites || !matches!(leaf_role, Some(Role::Ic(_) | Role::Builtin));

        let node = self.leaf_node(activity, head, owner.is_some(), tables);
        self.tree.add_ticks(node, 1);
        self.count(tick, activity, leaf, &tables.program);
        if let Some(owner) = owner.filter(|_| owner_is_sure && activity.is_program_time()) {
            *self.points.entry((owner.function, owner.point)).or_default() += 1;
        }
        Charged { stack: StackIdx(node), activity, access, owner, owner_is_sure, caller }
    }

    pub fn finish(
        self,
        frames: Frames,
        call_sites: bool,
        originals: &mut Originals<'_>,
    ) -> Profile {
        let mut by_line = FxHashMap::<_, u64>::default();
        for ((function, point), ticks) in self.points {
            let place = originals.program.place(function, point).map(|it| originals.place(it));
            let line = place.map_or((function, None), |place| (place.function, Some(place.line)));
            *by_line.entry(line).or_default() += ticks;
        }
        let mut lines: Vec<_> = by_line
            .into_iter()
            .map(|((function, line), ticks)| LineTicks { function, line, ticks })
            .collect();
        lines
            .sort_unstable_by_key(|line| (line.function, std::cmp::Reverse(line.ticks), line.line));
        Profile { ticks: self.counts, call_sites, lines, frames, tree: self.tree }
    }

    fn follow_frames(
        &mut self,
        frames: &[CodeAddr],
        space: &mut AddressSpace,
        tables: &mut Tables,
    ) {
        if self.space_version != space.version() {
            self.space_version = space.version();
            self.start_isolate();
        }
        let outermost_first = frames.iter().rev();
        let shared =
            self.addresses.iter().zip(outermost_first.clone()).take_while(|(a, b)| a == b).count();
        self.addresses.truncate(shared);
        self.levels.truncate(shared);
        let mut node = self.levels.last().map_or(ROOT, |level| level.node);
        for &addr in outermost_first.skip(shared) {
            let resolved = space.resolve(addr, AddrKind::Return, tables);
            if let Some(frame) =
                resolved.filter(|frame| !matches!(frame.role, Role::Interpreter | Role::Glue))
            {
                node = self.tree.child(node, frame.frame);
            }
            self.addresses.push(addr);
            self.levels.push(Level { resolved, node });
        }
    }

    /// Whether a callback already shows among the native frames.
    fn is_on_top(&self, callback: &Resolved, leaf: Option<Resolved>) -> bool {
        let frames =
            leaf.into_iter().chain(self.levels.iter().rev().filter_map(|level| level.resolved));
        frames
            .take_while(|frame| frame.role != Role::Program)
            .any(|frame| frame.function == callback.function)
    }

    fn leaf_node(
        &mut self,
        activity: Activity,
        [leaf, callback, frameless_caller]: [Option<Resolved>; 3],
        has_owner: bool,
        tables: &mut Tables,
    ) -> NodeIdx {
        let mut node = match activity {
            // None of these is the fault of whatever happened to be on the stack.
            Activity::Logging => return self.label(ROOT, FunctionInfo::LOGGING, tables),
            Activity::Idle => return self.label(ROOT, FunctionInfo::IDLE, tables),
            Activity::Gc => self.label(ROOT, GC, tables),
            _ => {
                let outer = self.levels.last().map_or(ROOT, |level| level.node);
                let between = [frameless_caller, callback].into_iter().flatten();
                between.fold(outer, |node, frame| self.tree.child(node, frame.frame))
            }
        };
        match leaf {
            None => node = self.label(node, "(unresolved)", tables),
            Some(leaf) if leaf.role == Role::Interpreter && has_owner => {}
            // A .cpuprofile has only the heading.
            Some(leaf)
                if activity == Activity::Gc && *tables.program[leaf.function].name == *GC => {}
            Some(leaf) => node = self.tree.child(node, leaf.frame),
        }
        node
    }

    fn label(&mut self, parent: NodeIdx, name: &'static str, tables: &mut Tables) -> NodeIdx {
        let frame = *self.labels.entry(name).or_insert_with(|| {
            let label = tables.program.add_function(FunctionInfo::named(name, FunctionKind::Label));
            tables.frames.add(std::iter::once(label), Tier::Unknown)
        });
        self.tree.child(parent, frame)
    }

    fn count(
        &mut self,
        tick: &Tick<'_>,
        activity: Activity,
        leaf: Option<Resolved>,
        program: &Program,
    ) {
        let counts = &mut self.counts;
        counts.total += 1;
        counts.by_activity[activity as usize] += 1;
        *counts.by_state.entry(tick.state).or_default() += 1;
        counts.without_address += u64::from(leaf.is_none() && tick.pc.0 == 0);
        match leaf {
            None => counts.unresolved += 1,
            Some(leaf)
                if leaf.role == Role::Native
                    && program[leaf.function].kind == FunctionKind::Library =>
            {
                counts.without_symbol += 1;
            }
            Some(_) => {}
        }
    }
}

/// `engine_frames` are the frames inside the program's innermost, innermost first.
fn classify(
    state: VmState,
    leaf: Option<Role>,
    call_sites: bool,
    engine_frames: impl Iterator<Item = Role>,
) -> (Activity, Option<Access>) {
    let (mut access, mut logging) = (None, false);
    for role in engine_frames {
        match role {
            Role::Ic(outer) => access = Some(outer),
            Role::IcRuntime(outer) if access.is_none() || outer != Access::Any => {
                access = Some(outer)
            }
            // Such as `Reflect.get`: the program made a call here, not a property access.
            // Without call sites, it may be `forEach` with the frame of its callback left out.
            Role::Builtin if call_sites || !matches!(leaf, Some(Role::Ic(_))) => access = None,
            Role::Logging => logging = true,
            _ => {}
        }
    }
    let activity = match (state, leaf) {
        (VmState::Logging, _) => Activity::Logging,
        _ if logging => Activity::Logging,
        (VmState::Gc, _) => Activity::Gc,
        (VmState::Parser | VmState::BytecodeCompiler | VmState::Compiler, _) => Activity::Compiling,
        (VmState::Idle | VmState::IdleExternal | VmState::AtomicsWait, _) => Activity::Idle,
        _ if access.is_some() && state != VmState::External => Activity::InlineCaches,
        (_, Some(Role::Native | Role::IcRuntime(_))) => Activity::Native,
        (VmState::Js, None) | (_, Some(_)) => Activity::Js,
        (_, None) => Activity::Native,
    };
    (activity, access.filter(|_| activity == Activity::InlineCaches))
}
