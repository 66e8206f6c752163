//! Names the addresses and ticks of a running VM, with no knowledge of its engine.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use jitscope_core::event::{
    Code, CodeAddr, Description, Function, FunctionId, ScriptId, SourcePoint, Tick, Tier, VmState,
};
use jitscope_core::internal::{
    AddrKind, Callers, FrameKind, Heading, Instruction, SourceTable, Spot, StackEntry, StackFrame,
    StackTop, UNNAMED_INLINING,
};
use jitscope_core::{CodeMap, Event};

/// Names an address that lies in no reported code.
pub type NativeNames<'h> = dyn FnMut(CodeAddr) -> Option<String> + Send + 'h;

#[derive(Default)]
pub struct CodeIndex {
    code: CodeMap<IndexedCode>,
    /// This names inlinings that give only an id. Each code event overwrites its entry, so an id
    /// that is used again never keeps an old name.
    functions: HashMap<FunctionId, Weak<Frame>>,
}

/// A function or other named code, the same in all tiers.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    pub name: String,
    pub script: String,
    pub script_id: Option<ScriptId>,
    /// Lines and columns count from 1, and 0 means unknown.
    pub line: u32,
    pub column: u32,
    pub is_function: bool,
}

pub struct IndexedCode {
    pub tier: Tier,
    kind: FrameKind,
    source: SourceTable<Arc<Frame>, SourcePoint>,
}

/// An instruction in known code.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub code: &'a IndexedCode,
    pub start: CodeAddr,
    pub spot: Spot<SourcePoint>,
}

/// An address of a tick that has a name.
#[derive(Clone)]
enum Found<'a> {
    Reported(Place<'a>),
    /// Native code, or an interpreter.
    Bare(Arc<Frame>, FrameKind),
}

impl CodeIndex {
    pub fn apply(&mut self, event: &Event<'_>) {
        match event {
            Event::CodeCreated(code) => self.insert(code),
            Event::CallbackCreated(callback) => self.insert(&callback.as_code()),
            Event::CodeMoved(moved) => drop(self.code.relocate(moved.from, moved.to)),
            Event::CodeDeleted(deleted) => drop(self.code.remove(deleted.addr)),
            Event::FunctionMoved(moved) => {
                let frame = self.functions.remove(&moved.from).unwrap_or_default();
                self.functions.insert(moved.to, frame);
            }
            _ => {}
        }
    }

    pub fn find(&self, addr: CodeAddr, kind: AddrKind) -> Option<Place<'_>> {
        let Instruction { code, start, offset } =
            Instruction::find(&self.code, addr, kind, |code| code.tier)?;
        Some(Place { code, start, spot: code.source.spot_at(offset) })
    }

    /// The stack of a tick, outermost first. Addresses that have no name are left out.
    pub fn stack_of(&self, tick: &Tick<'_>, native_names: &mut NativeNames<'_>) -> Vec<Arc<Frame>> {
        let mut look_up = |addr, kind| {
            let is_interpreter = tick.state == VmState::Interpreter && addr == tick.pc;
            let role = if is_interpreter { FrameKind::Interpreter } else { FrameKind::Other };
            match self.find(addr, kind) {
                Some(place) if is_interpreter && place.code.kind != FrameKind::Program => {
                    Some(Found::Bare(place.code.source.function().clone(), role))
                }
                Some(place) => Some(Found::Reported(place)),
                None => Some(Found::Bare(Frame::named(native_names(addr)?), role)),
            }
        };
        let callers: Vec<_> =
            tick.frames.iter().rev().filter_map(|&addr| look_up(addr, AddrKind::Return)).collect();
        let top = StackTop::of(tick, callers.iter().rev().cloned(), look_up);
        let owner = callers.iter().rposition(|caller| caller.kind() == FrameKind::Program);
        let has_program_frame = owner.is_some() || top.frameless_caller.is_some();
        let (kept, entries) = top.layout(tick.state, has_program_frame);
        let kept = match kept {
            Callers::None => 0,
            Callers::UpToProgram => owner.map_or(0, |index| index + 1),
            Callers::All => callers.len(),
        };
        let callers = callers[..kept].iter().filter(|it| it.kind().shows_as_caller()).cloned();

        let mut stack = Vec::new();
        for entry in callers.map(StackEntry::Frame).chain(entries.into_iter().flatten()).rev() {
            match entry {
                StackEntry::Frame(Found::Reported(place)) => stack.extend(place.frames().cloned()),
                StackEntry::Frame(Found::Bare(frame, _)) => stack.push(frame),
                StackEntry::Heading(Heading::Unresolved) => {}
                StackEntry::Heading(heading) => stack.push(Frame::named(heading.name())),
            }
        }
        if stack.is_empty() {
            // This is DevTools' name for time in no function.
            stack.push(Frame::named("(program)"));
        }
        stack.reverse();
        stack
    }

    fn insert(&mut self, code: &Code<'_>) {
        let frame = match code.description {
            Description::Function(function) => self.learn(function, code.source.script),
            other => Frame::named(other.to_string()),
        };
        let source = SourceTable::new(frame, &code.source, |&callee| self.callee(callee));
        let indexed = IndexedCode { tier: code.tier, kind: FrameKind::of(code), source };
        self.code.insert(code.addr, code.size, indexed);
    }

    fn learn(&mut self, function: Function<'_>, script_id: Option<ScriptId>) -> Arc<Frame> {
        let known = self.known(function.id).filter(|known| known.describes(function));
        let frame = known.unwrap_or_else(|| Frame::of(function, script_id));
        if self.functions.len() == self.functions.capacity() {
            self.functions.retain(|_, frame| frame.strong_count() > 0);
            self.functions.reserve(self.functions.len());
        }
        self.functions.insert(function.id, Arc::downgrade(&frame));
        frame
    }

    fn callee(&self, function: Function<'_>) -> Arc<Frame> {
        let only_id = function == Function::new(function.id, "");
        let known = self.known(function.id).filter(|known| only_id || known.describes(function));
        let renamed = if only_id { Function::new(function.id, UNNAMED_INLINING) } else { function };
        known.unwrap_or_else(|| Frame::of(renamed, None))
    }

    fn known(&self, id: FunctionId) -> Option<Arc<Frame>> {
        self.functions.get(&id)?.upgrade()
    }
}

impl Frame {
    pub fn idle() -> Arc<Self> {
        Self::named(Heading::Idle.name())
    }

    pub fn named(name: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), ..Self::default() })
    }

    fn of(function: Function<'_>, script_id: Option<ScriptId>) -> Arc<Self> {
        let Function { name, script, line, column, .. } = function;
        let (name, script) = (name.into(), script.into());
        Arc::new(Self { name, script, script_id, line, column, is_function: true })
    }

    fn describes(&self, function: Function<'_>) -> bool {
        let Function { name, script, line, column, .. } = function;
        (&*self.name, &*self.script, self.line, self.column) == (name, script, line, column)
    }
}

impl IndexedCode {
    /// What the code was compiled for.
    pub fn frame(&self) -> &Frame {
        self.source.function()
    }
}

impl<'a> Place<'a> {
    /// The function whose source holds this place, then each that it was inlined into.
    pub fn frames(self) -> impl Iterator<Item = &'a Arc<Frame>> {
        self.code.source.chain(self.spot).map(|(frame, _)| frame)
    }

    pub fn point(self) -> SourcePoint {
        self.code.source.chain(self.spot).next().map(|(_, point)| point).unwrap_or_default()
    }
}

impl Found<'_> {
    fn function(&self) -> &Frame {
        match self {
            Self::Reported(place) => place.code.frame(),
            Self::Bare(frame, _) => frame,
        }
    }
}

impl StackFrame for Found<'_> {
    fn kind(&self) -> FrameKind {
        match self {
            Self::Reported(place) => place.code.kind,
            Self::Bare(_, kind) => *kind,
        }
    }

    fn is_in_function_of(&self, other: &Self) -> bool {
        self.function() == other.function()
    }
}
