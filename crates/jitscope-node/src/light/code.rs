//! All the code that an isolate has, kept as V8 gave it until a sample needs it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock, Weak};

use jitscope::clock::{Timestamp, monotonic_nanos};
use jitscope::event::{
    CodeAddr, CodeMove, Description, Function, FunctionId, Inlining, ScriptId, SourceInfo, Tier,
};
use jitscope::{CodeMap, Listener, ListenerError};
use rustc_hash::{FxHashMap, FxHashSet};

use super::script::ScriptText;
use crate::code_name;
use crate::code_ranges::CodeRanges;
use crate::heap::Object;
use crate::napi::Strings;
use crate::positions::{Layout, Tables, Unlisted};
use crate::translate::{self, Named};
use crate::v8::{Added, CodeEvent, CodeKind, IsolateId};

/// The address of code that has been overwritten.
const GONE: u64 = 0;
/// A search takes up to a millisecond.
const MOST_FAILED_SEARCHES: usize = 200;
/// The functions of Node that compile ES modules.
const COMPILING_ES: [&str; 2] = ["compileSourceTextModule node:", "moduleStrategy node:"];

pub(super) struct LiveCode {
    map: CodeMap<Arc<Piece>>,
    /// A script's text lives as long as any of its code.
    scripts: FxHashMap<ScriptId, Weak<ScriptText>>,
    latest_script: Weak<ScriptText>,
    isolate: IsolateId,
    ranges: CodeRanges,
    /// That of every `SharedFunctionInfo`.
    function_map: Option<u64>,
    /// The addresses at which no code was found.
    searched: FxHashSet<CodeAddr>,
    strings: Strings,
    origin_nanos: u64,
    /// The frames of the last sample, most of which the next one has too.
    written_frames: Vec<CodeAddr>,
}

#[derive(Default)]
struct Piece {
    addr: AtomicU64,
    is_written: AtomicBool,
    /// When V8 lists its code, optimised code may come before the bytecode that it has inlined.
    body: OnceLock<Body>,
}

struct Body {
    kind: CodeKind,
    size: u32,
    time: Timestamp,
    name: Box<[u8]>,
    script: Option<(ScriptId, Option<Arc<ScriptText>>)>,
    tables: Option<Tables>,
    /// The bytecode of each inlined call.
    callees: Box<[Option<Arc<Piece>>]>,
}

impl LiveCode {
    pub fn new(
        strings: Strings,
        origin_nanos: u64,
        isolate: IsolateId,
        ranges: CodeRanges,
    ) -> Self {
        Self {
            map: CodeMap::new(),
            scripts: FxHashMap::default(),
            latest_script: Weak::new(),
            isolate,
            ranges,
            function_map: None,
            searched: FxHashSet::default(),
            strings,
            origin_nanos,
            written_frames: Vec::new(),
        }
    }

    /// Whether some code will move or be overwritten.
    pub fn is_disturbed_by(&self, event: &CodeEvent<'_>) -> bool {
        let CodeEvent::Added(code) = event else { return true };
        let end = CodeAddr(code.addr.0 + code.bytes.len() as u64);
        self.map.find(code.addr).is_some() || self.map.starting_in(code.addr..end).next().is_some()
    }

    pub fn follow(
        &mut self,
        event: &CodeEvent<'_>,
        log: &dyn Listener,
    ) -> Result<(), ListenerError> {
        self.written_frames.clear();
        match *event {
            CodeEvent::Added(ref code) => self.add(code),
            CodeEvent::Moved { from, to } => {
                let Some(piece) = self.map.get(from).map(|it| it.value.clone()) else {
                    return Ok(());
                };
                forget(self.map.relocate(from, to).unwrap_or_default());
                piece.addr.store(to.0, Relaxed);
                if piece.is_written.load(Relaxed) {
                    return log.on_event(&CodeMove::new(from, to).into());
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn write_those_in(
        &mut self,
        frames: &[CodeAddr],
        top_of_stack: Option<CodeAddr>,
        pc: Option<CodeAddr>,
        log: &dyn Listener,
    ) -> Result<(), ListenerError> {
        let outermost_first = frames.iter().rev().zip(self.written_frames.iter().rev());
        let fresh = frames.len() - outermost_first.take_while(|(a, b)| a == b).count();
        let returns = frames[..fresh].iter().copied().chain(top_of_stack);
        returns.clone().chain(pc).for_each(|addr| self.search_if_unknown(addr));
        // A call may be the last instruction.
        let addresses = returns.flat_map(|addr| [addr, CodeAddr(addr.0.wrapping_sub(1))]);
        for addr in addresses.chain(pc) {
            self.map.find(addr).map_or(Ok(()), |found| found.value.write_once(log))?;
        }
        frames.clone_into(&mut self.written_frames);
        Ok(())
    }

    /// No stack shows who imports an ES module, so a reader needs the text of each. `frames` are those
    /// that have compiled the script.
    pub fn write_latest_script_if_it_imports(
        &self,
        frames: &[CodeAddr],
        log: &dyn Listener,
    ) -> Result<(), ListenerError> {
        let compiler = frames.iter().find_map(|&addr| self.map.find(addr)?.value.body.get());
        let name = compiler.map(|it| String::from_utf8_lossy(&it.name)).unwrap_or_default();
        let is_es_module = COMPILING_ES.iter().any(|it| name.contains(it));
        let text = self.latest_script.upgrade().filter(|_| is_es_module);
        text.map_or(Ok(()), |text| text.write_once(log))
    }

    fn add(&mut self, code: &Added<'_>) {
        for addr in self.ranges.copy_of(code.addr.0).into_iter().chain([code.addr.0]) {
            let body = self.describe(code);
            self.place(CodeAddr(addr), body);
        }
    }

    fn search_if_unknown(&mut self, addr: CodeAddr) {
        if self.ranges.has_generated(addr.0)
            && self.map.find(addr).is_none()
            && self.searched.len() < MOST_FAILED_SEARCHES
            && !self.searched.contains(&addr)
            && self.add_unlisted(addr).is_none()
        {
            self.searched.insert(addr);
        }
    }

    /// It takes its name from its function's bytecode.
    fn add_unlisted(&mut self, addr: CodeAddr) -> Option<()> {
        let found = Unlisted::around(addr, self.isolate, self.function_map?)?;
        let known = |function| {
            let bytecode = Layout::get()?.bytecode_of(&Object::at(function)?)?;
            Some(self.map.get(bytecode)?.value.clone())
        };
        let bytecode = known(found.function)?;
        let Body { name, script, time, .. } = bytecode.body.get()?;
        let marker = if found.tier == Tier::MidTier { "o+" } else { "o*" };
        let calls = found.tables.iter().flat_map(Tables::inlinings);
        let body = Body {
            kind: CodeKind::Machine,
            size: found.size,
            time: *time,
            name: String::from_utf8_lossy(name).replacen('~', marker, 1).as_bytes().into(),
            script: script.clone(),
            callees: calls.map(|call| known(call.callee)).collect(),
            tables: found.tables,
        };
        self.place(found.start, body);
        Some(())
    }

    fn place(&mut self, addr: CodeAddr, body: Body) {
        let is_awaited = |piece: &Arc<Piece>| piece.body.get().is_none();
        let piece = self.map.remove(addr).filter(|old| {
            old.addr.store(GONE, Relaxed);
            is_awaited(old)
        });
        let piece = piece.unwrap_or_default();
        piece.addr.store(addr.0, Relaxed);
        let size = piece.body.get_or_init(|| body).size;
        forget(self.map.insert(addr, size, piece));
    }

    fn describe(&mut self, code: &Added<'_>) -> Body {
        let tables = code.script.and_then(|_| Tables::of(code, code_name::tier_of(code.name)));
        let calls = tables.iter().flat_map(Tables::inlinings);
        Body {
            kind: code.kind,
            size: code.bytes.len() as u32,
            time: Timestamp(monotonic_nanos().saturating_sub(self.origin_nanos) / 1000),
            name: code.name.into(),
            script: code
                .script
                .zip(code.function)
                .map(|(it, function)| (it.id(), self.text_of(it.id(), function))),
            callees: calls.map(|call| self.bytecode_of(call.callee)).collect(),
            tables,
        }
    }

    fn text_of(&mut self, id: ScriptId, function: u64) -> Option<Arc<ScriptText>> {
        self.scripts.get(&id).and_then(Weak::upgrade).or_else(|| {
            let function = Object::at(function)?;
            self.function_map = Some(function.map());
            let text = Arc::new(ScriptText::of(&function, id, self.strings)?);
            if self.scripts.len() == self.scripts.capacity() {
                self.scripts.retain(|_, text| text.strong_count() > 0);
                self.scripts.reserve(self.scripts.len());
            }
            self.latest_script = Arc::downgrade(&text);
            self.scripts.insert(id, self.latest_script.clone());
            Some(text)
        })
    }

    fn bytecode_of(&mut self, function: u64) -> Option<Arc<Piece>> {
        let addr = Layout::get()?.bytecode_of(&Object::at(function)?)?;
        if self.map.get(addr).is_none() {
            forget(self.map.insert(addr, 1, Arc::default()));
        }
        Some(self.map.get(addr)?.value.clone())
    }
}

impl Piece {
    fn write_once(&self, log: &dyn Listener) -> Result<(), ListenerError> {
        let addr = CodeAddr(self.addr.load(Relaxed));
        let Some(body) = self.body.get().filter(|_| addr.0 != GONE) else { return Ok(()) };
        if self.is_written.swap(true, Relaxed) {
            return Ok(());
        }
        // A reader knows an inlined function by its own code.
        body.callees.iter().flatten().try_for_each(|callee| callee.write_once(log))?;
        let text = body.script.as_ref().and_then(|(_, text)| text.as_ref());
        text.map_or(Ok(()), |text| text.write_once(log))?;

        let positions = body.tables.as_ref().and_then(Tables::decode).unwrap_or_default();
        let inlinings: Vec<_> = (positions.inlinings.iter().zip(&body.callees))
            .map(|(call, callee)| {
                Inlining::new(Function::new(id_of(callee.as_deref()), ""), call.site)
            })
            .collect();
        let mut source = SourceInfo::new().script(body.script.as_ref().map(|it| it.0));
        // The first position of bytecode is its function's start, and the highest is its last character.
        let offsets = || positions.entries.iter().filter_map(|entry| entry.source.offset);
        if body.kind == CodeKind::Bytecode
            && let Some((start, last)) = offsets().next().zip(offsets().max())
        {
            source = source.start(start).end(last + 1);
        }
        let source = source.positions(&positions.entries).inlinings(&inlinings);
        translate::with_code(addr, &body.named(), |code| {
            let mut code = code.time(body.time).source(source);
            // V8's own log calls it a function too, without a script.
            if let (true, Description::Name(name)) = (code.wasm, code.description) {
                code.description = Description::Function(Function::new(FunctionId(addr.0), name));
            }
            log.on_event(&code.into())
        })
    }
}

impl Body {
    fn named(&self) -> Named<'_> {
        let script =
            self.script.as_ref().map(|(id, text)| (*id, text.as_ref().map(|it| &*it.name)));
        Named { kind: self.kind, size: self.size, name: &self.name, script }
    }
}

/// No function has the last id, so a reader shows such a callee without a name.
fn id_of(bytecode: Option<&Piece>) -> FunctionId {
    let id = |body: &Body| {
        translate::with_code(CodeAddr(GONE), &body.named(), |code| match code.description {
            Description::Function(function) => Some(function.id),
            _ => None,
        })
    };
    bytecode.and_then(|piece| id(piece.body.get()?)).unwrap_or(FunctionId(u64::MAX))
}

fn forget(evicted: Vec<Arc<Piece>>) {
    evicted.iter().for_each(|piece| piece.addr.store(GONE, Relaxed));
}
