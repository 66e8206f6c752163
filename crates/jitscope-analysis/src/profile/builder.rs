//! Places each tick in the call tree and says what it was spent on.

use std::collections::BTreeMap;

use jitscope::event::{CodeAddr, Tick, Tier, VmState};
use jitscope_core::internal::{Callers, Heading, StackEntry, StackFrame, StackTop, is_made_up};
use rustc_hash::FxHashMap;

use super::tree::{FrameIdx, Frames, NodeIdx, ROOT, Tree};
use super::{Activity, LineTicks, Profile, StackIdx, TickCounts};
use crate::isolate::{AddrKind, AddressSpace, Resolved, Tables};
use crate::loading::LoadState;
use crate::program::{
    FunctionIdx, FunctionInfo, FunctionKind, Originals, Point, PositionIdx, Program,
};
use crate::role::{Access, Role};

#[derive(Default)]
pub(crate) struct ProfileBuilder {
    tree: Tree<FrameIdx>,
    counts: TickCounts,
    points: FxHashMap<(FunctionIdx, Point), u64>,
    /// The last tick's frames, outermost first. The next tick shares most of them.
    addresses: Vec<CodeAddr>,
    levels: Vec<Level>,
    space_version: u32,
    headings: BTreeMap<Heading, FrameIdx>,
    latest: NodeIdx,
}

#[derive(Clone, Copy)]
struct Level {
    resolved: Option<Resolved>,
    node: NodeIdx,
    /// The user's innermost call, here or further out.
    users_call: Option<PositionIdx>,
    loading: LoadState,
}

/// The frames of the latest sample.
#[derive(Clone, Copy)]
pub(crate) struct SampledStack<'b> {
    top: StackTop<Resolved>,
    levels: &'b [Level],
}

impl SampledStack<'_> {
    /// Innermost first.
    pub fn frames(self) -> impl Iterator<Item = Resolved> {
        let head = [self.top.leaf, self.top.callback, self.top.frameless_caller];
        head.into_iter().flatten().chain(self.levels.iter().rev().filter_map(|it| it.resolved))
    }

    /// The innermost position in the user's own code.
    pub fn users_call(self) -> Option<PositionIdx> {
        let mut head = [self.top.leaf, self.top.frameless_caller].into_iter().flatten();
        head.find_map(|frame| frame.users_position).or_else(|| self.levels.last()?.users_call)
    }

    pub fn loading(self) -> LoadState {
        let head = [self.top.frameless_caller, self.top.leaf].into_iter().flatten();
        let outer = self.levels.last().map_or_else(LoadState::default, |level| level.loading);
        head.fold(outer, |state, frame| state.enter(&frame))
    }

    /// It lacks the code that was running.
    pub fn callers(self) -> StackIdx {
        StackIdx(self.levels.last().map_or(ROOT, |level| level.node))
    }
}

/// What one tick was spent on, and for whom.
pub(crate) struct Charged {
    pub stack: StackIdx,
    pub top: StackTop<Resolved>,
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

    /// Looks up the frames of a sample, and counts nothing.
    pub fn locate(
        &mut self,
        tick: &Tick<'_>,
        space: &mut AddressSpace,
        tables: &mut Tables,
    ) -> StackTop<Resolved> {
        self.follow_frames(tick.frames, space, tables);
        let callers = self.levels.iter().rev().filter_map(|level| level.resolved);
        StackTop::of(tick, callers, |at, kind| space.resolve(at, kind, tables))
    }

    /// `top` must be that of the latest sample.
    pub fn stack(&self, top: StackTop<Resolved>) -> SampledStack<'_> {
        SampledStack { top, levels: &self.levels }
    }

    pub fn add(
        &mut self,
        tick: &Tick<'_>,
        call_sites: bool,
        space: &mut AddressSpace,
        tables: &mut Tables,
    ) -> Charged {
        let mut top = self.locate(tick, space, tables);
        if let Some(leaf) = &mut top.leaf {
            leaf.role = leaf.role.in_state(tick.state);
        }
        let (leaf, leaf_role) = (top.leaf, top.leaf.map(|leaf| leaf.role));

        let mut stack = self.stack(top).frames().peekable();
        let engine_frames =
            std::iter::from_fn(|| stack.next_if(|frame| frame.role != Role::Program));
        let (activity, access) =
            classify(tick.state, leaf_role, call_sites, engine_frames.map(|frame| frame.role));
        let owner = stack.next();
        let caller = stack.find(|frame| frame.role == Role::Program);
        drop(stack);
        let owner_is_sure = call_sites || !matches!(leaf_role, Some(Role::Ic(_) | Role::Builtin));

        // Only the frames tell that native code is writing the log.
        let state = if activity == Activity::Logging { VmState::Logging } else { tick.state };
        let node = self.leaf_node(top, state, owner.is_some(), tables);
        self.latest = node;
        self.tree.add_ticks(node, 1);
        self.count(tick, activity, leaf, &tables.program);
        let has_callers =
            top.frameless_caller.is_some() || self.levels.iter().any(|it| it.resolved.is_some());
        let is_walked = leaf.is_some_and(|it| it.tier != Tier::Interpreted) && !is_made_up(tick.pc);
        self.counts.without_callers +=
            u64::from(is_walked && !has_callers && activity.is_program_time());
        if let Some(owner) = owner.filter(|_| owner_is_sure && activity.is_program_time()) {
            *self.points.entry((owner.function, owner.point)).or_default() += 1;
        }
        Charged { stack: StackIdx(node), top, activity, access, owner, owner_is_sure, caller }
    }

    /// Counts a tick that stands for part of a collector's pause, and has no stack.
    pub fn add_pause(&mut self, tables: &mut Tables) -> Charged {
        self.start_isolate();
        let heading = self.heading(Heading::GarbageCollector, tables);
        let node = self.tree.child(ROOT, heading);
        self.tree.add_ticks(node, 1);
        self.counts.add(VmState::Gc, Activity::Gc);
        Charged {
            stack: StackIdx(node),
            top: StackTop { leaf: None, callback: None, frameless_caller: None },
            activity: Activity::Gc,
            access: None,
            owner: None,
            owner_is_sure: true,
            caller: None,
        }
    }

    /// The functions on the latest tick's stack, innermost first.
    pub fn latest_stack(&self, frames: &Frames) -> impl Iterator<Item = FunctionIdx> {
        self.tree.functions_on(self.latest, frames)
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
        space.prefetch(&frames[..frames.len() - shared]);
        let (mut node, mut users_call, mut loading) = (self.levels.last())
            .map_or((ROOT, None, LoadState::default()), |it| (it.node, it.users_call, it.loading));
        for &addr in outermost_first.skip(shared) {
            let resolved = space.resolve(addr, AddrKind::Return, tables);
            if let Some(frame) = resolved.filter(|frame| frame.kind().shows_as_caller()) {
                node = self.tree.child(node, frame.frame);
            }
            self.addresses.push(addr);
            users_call = resolved.and_then(|frame| frame.users_position).or(users_call);
            loading = resolved.map_or(loading, |frame| loading.enter(&frame));
            self.levels.push(Level { resolved, node, users_call, loading });
        }
    }

    fn leaf_node(
        &mut self,
        top: StackTop<Resolved>,
        state: VmState,
        has_owner: bool,
        tables: &mut Tables,
    ) -> NodeIdx {
        let (callers, entries) = top.layout(state, has_owner);
        let is_program = |level: &&Level| level.resolved.is_some_and(|it| it.role == Role::Program);
        let innermost = match callers {
            Callers::None => None,
            Callers::UpToProgram => self.levels.iter().rfind(is_program),
            Callers::All => self.levels.last(),
        };
        let mut node = innermost.map_or(ROOT, |level| level.node);
        for entry in entries.into_iter().flatten() {
            let frame = match entry {
                StackEntry::Heading(heading) => self.heading(heading, tables),
                // A .cpuprofile gives the heading as if it were the running function.
                StackEntry::Frame(frame)
                    if state == VmState::Gc
                        && *tables.program[frame.function].name == *FunctionInfo::GC =>
                {
                    continue;
                }
                StackEntry::Frame(frame) => frame.frame,
            };
            node = self.tree.child(node, frame);
        }
        node
    }

    fn heading(&mut self, heading: Heading, tables: &mut Tables) -> FrameIdx {
        *self.headings.entry(heading).or_insert_with(|| {
            let label = FunctionInfo::named(heading.name(), FunctionKind::Label);
            tables.frames.add(std::iter::once(tables.program.add_function(label)), Tier::Unknown)
        })
    }

    fn count(
        &mut self,
        tick: &Tick<'_>,
        activity: Activity,
        leaf: Option<Resolved>,
        program: &Program,
    ) {
        let counts = &mut self.counts;
        counts.add(tick.state, activity);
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
