//! Which functions an address belongs to, inlined ones included.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use jitscope_core::event::{
    Code, CodeAddr, Description, Function, FunctionId, Position, ScriptId, SourcePoint, Tier,
};
use jitscope_core::{CodeMap, Event};

#[derive(Default)]
pub struct CodeIndex {
    code: CodeMap<IndexedCode>,
    /// For inlinings that give only an id. Each code event overwrites its entry, so an id that is
    /// used again never keeps an old name.
    functions: HashMap<FunctionId, Weak<Frame>>,
}

/// A function or other named code, the same in all tiers.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    pub name: String,
    pub script: String,
    pub script_id: Option<ScriptId>,
    /// From 1; 0 is unknown.
    pub line: u32,
    pub column: u32,
    pub is_function: bool,
}

pub struct IndexedCode {
    pub frame: Arc<Frame>,
    pub tier: Tier,
    positions: Box<[Position]>,
    /// Each callee, with the inlining that its call lies in.
    inlinings: Box<[(Arc<Frame>, Option<u32>)]>,
}

/// An instruction in known code.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub code: &'a IndexedCode,
    pub start: CodeAddr,
    pub source: SourcePoint,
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

    pub fn find(&self, addr: CodeAddr) -> Option<Place<'_>> {
        let entry = self.code.find(addr)?;
        let (code, offset) = (entry.value, (addr.0 - entry.start.0) as u32);
        let passed = code.positions.partition_point(|position| position.code_offset <= offset);
        let source = code.positions[..passed].last().map(|it| it.source).unwrap_or_default();
        Some(Place { code, start: entry.start, source })
    }

    /// Finds the call that returns to `addr`, or the bytecode at `addr`.
    pub fn find_call(&self, addr: CodeAddr) -> Option<Place<'_>> {
        let is_bytecode = |place: &Place<'_>| place.code.tier == Tier::Interpreted;
        let exact = self.find(addr);
        let call = || self.find(CodeAddr(addr.0.checked_sub(1)?)).filter(|it| !is_bytecode(it));
        exact.filter(is_bytecode).or_else(call).or(exact)
    }

    fn insert(&mut self, code: &Code<'_>) {
        let frame = match code.description {
            Description::Function(function) => self.learn(function, code.source.script),
            other => Frame::named(other.to_string()),
        };
        let inlinings = (code.source.inlinings.iter())
            .map(|inlining| (self.callee(inlining.function), inlining.call_site.inlining))
            .collect();
        let positions = code.source.positions.into();
        let indexed = IndexedCode { frame, tier: code.tier, positions, inlinings };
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
        known.unwrap_or_else(|| Frame::of(function, None))
    }

    fn known(&self, id: FunctionId) -> Option<Arc<Frame>> {
        self.functions.get(&id)?.upgrade()
    }
}

impl Frame {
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

impl<'a> Place<'a> {
    /// The function whose source holds this place, then each that it was inlined into.
    pub fn frames(self) -> impl Iterator<Item = &'a Arc<Frame>> {
        let inlinings = &self.code.inlinings;
        let inlining = |index: Option<u32>| inlinings.get(index? as usize);
        std::iter::successors(inlining(self.source.inlining), move |(_, outer)| inlining(*outer))
            // A damaged table may hold a cycle.
            .take(inlinings.len())
            .map(|(callee, _)| callee)
            .chain([&self.code.frame])
    }
}
