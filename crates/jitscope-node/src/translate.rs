//! Turns V8's report of new code into a [`Code`] event.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use jitscope::CodeMap;
use jitscope::event::{
    Code, CodeAddr, CodeTag, Description, Function, FunctionId, Inlining, Position, ScriptId,
    SourceInfo, SourcePoint, Tier, UnwindInfo,
};

use crate::code_name::{self, Ending, FunctionName};
use crate::heap::Object;
use crate::positions::{Layout, Tables};
use crate::v8::{self, Added, CodeKind, Script};

/// V8 says nothing of unwinding, but its code keeps a frame pointer. These say that the frame
/// starts at rbp + 16, under which rbp is saved. In a prologue they skip the caller.
const FRAME_POINTER_RULES: Option<&[u8]> =
    if cfg!(target_arch = "x86_64") { Some(&[0x0c, 6, 16, 0x86, 2]) } else { None };

/// What V8 calls a piece of code.
pub(crate) struct Named<'n> {
    pub kind: CodeKind,
    pub size: u32,
    pub name: &'n [u8],
    /// With its name, if that is known.
    pub script: Option<(ScriptId, Option<&'n str>)>,
}

/// Describes code as native tools need it: with its bytes, its lines and the way to unwind it.
#[derive(Default)]
pub(crate) struct Translator {
    script_names: HashMap<ScriptId, Box<str>>,
    /// By its bytecode, whose moves V8 reports, each function that optimised code may inline.
    functions: CodeMap<KnownFunction>,
}

struct KnownFunction {
    id: FunctionId,
    name: Box<str>,
    script: Box<str>,
    line: u32,
}

impl Translator {
    pub(crate) fn follow_move(&mut self, from: CodeAddr, to: CodeAddr) {
        self.functions.relocate(from, to);
    }

    pub(crate) fn with_code(&mut self, added: &Added<'_>, use_code: impl FnOnce(Code<'_>)) {
        let id = added.script.map(Script::id);
        let script = id.map(|id| (id, self.script_names.get(&id).map(|name| &**name)));
        let named =
            Named { kind: added.kind, size: added.bytes.len() as u32, name: added.name, script };
        let script_name = with_code(added.addr, &named, |code| {
            let mut code: Code<'_> = code;
            if added.kind != CodeKind::Bytecode {
                code = code.bytes(added.bytes).unwind(FRAME_POINTER_RULES.map(UnwindInfo::new));
            }
            let (Description::Function(function), Some(script)) = (code.description, added.script)
            else {
                use_code(code);
                return None;
            };
            let has_lines = code.tier >= Tier::Baseline && function.line != 0;
            let found = has_lines.then(|| lines(added, code.tier, script, &self.functions));
            let (positions, inlinings) = found.flatten().unwrap_or_default();
            use_code(
                code.source(
                    SourceInfo::new().script(id).positions(&positions).inlinings(&inlinings),
                ),
            );
            if added.kind == CodeKind::Bytecode && function.line != 0 {
                let (name, script) = (function.name.into(), function.script.into());
                let known = KnownFunction { id: function.id, name, script, line: function.line };
                self.functions.insert(code.addr, code.size, known);
            }
            // A nameless function, such as a script's top level, shows its script's name for certain.
            (function.name.is_empty() && !function.script.is_empty())
                .then(|| function.script.into())
        });
        if let Some((id, name)) = id.zip(script_name) {
            self.script_names.entry(id).or_insert(name);
        }
    }
}

/// Gives all that the name tells.
pub(crate) fn with_code<R>(
    addr: CodeAddr,
    named: &Named<'_>,
    use_code: impl FnOnce(Code<'_>) -> R,
) -> R {
    let text = String::from_utf8_lossy(named.name);
    let (tag, text) = code_name::split_tag(&text);
    let mut code = Code::new(addr, named.size, tag, Description::Name(text));
    if named.kind == CodeKind::Bytecode {
        code.tier = Tier::Interpreted;
    }
    if tag == CodeTag::RegExp {
        code.description = Description::RegExp(text);
    } else if named.kind == CodeKind::Wasm {
        let (name, tier) = code_name::split_wasm(text);
        (code.description, code.tier, code.wasm) = (Description::Name(name), tier, true);
    } else if let Some((script, known_name)) = named.script
        && let Some(name) =
            Ending::of(tag, v8::names_have_columns()).find_map(|it| FunctionName::parse(text, it))
    {
        // Machine code that is marked as interpreted is a copy of the interpreter's entry, made by
        // `--interpreted-frames-native-stack` for native tools to see.
        if code.tier == Tier::Unknown && name.marker.tier != Tier::Interpreted {
            code.tier = name.marker.tier;
        }
        let (bare, script_name) = name.split(name.script_if_nameless().or(known_name));
        // V8's own id is an address, whose moves this interface does not report.
        let identity = (script, bare, name.line, name.column);
        let id = FunctionId(BuildHasherDefault::<DefaultHasher>::new().hash_one(identity));
        let function =
            Function::new(id, bare).script(script_name).line(name.line).column(name.column);
        code.description = Description::Function(function);
        code = code.osr(name.marker.osr).context_specialized(name.marker.context_specialized);
    }
    use_code(code)
}

/// Inlined code gets the lines of its own script. Where its function is not known, it gets none, and
/// listeners then take that of the call.
#[allow(unsafe_code)]
fn lines<'t>(
    code: &Added<'_>,
    tier: Tier,
    script: Script<'_>,
    functions: &'t CodeMap<KnownFunction>,
) -> Option<(Vec<Position>, Vec<Inlining<'t>>)> {
    let positions = Tables::of(code, tier)?.decode()?;
    let known = |function| {
        let bytecode = Layout::get()?.bytecode_of(&Object::at(function)?)?;
        Some((function, functions.get(bytecode)?.value))
    };
    let callees: Vec<_> = positions.inlinings.iter().map(|call| known(call.callee)).collect();
    let with_line = |point: SourcePoint| {
        let line = point.offset.and_then(|offset| match point.inlining {
            None => Some(script.line_at(offset)),
            Some(index) => {
                let (function, _) = (*callees.get(index as usize)?)?;
                // SAFETY: the new code keeps it alive, and its bytecode was reported with a line.
                Some(unsafe { script.line_in_script_of(function, offset) })
            }
        });
        point.line(line.unwrap_or(0))
    };
    // No function has the last id.
    let unknown = Function::new(FunctionId(u64::MAX), "");
    let inlinings = positions.inlinings.iter().zip(&callees).map(|(call, callee)| {
        Inlining::new(callee.map_or(unknown, |(_, known)| known.borrow()), with_line(call.site))
    });
    let entries =
        positions.entries.iter().map(|it| Position::new(it.code_offset, with_line(it.source)));
    Some((entries.collect(), inlinings.collect()))
}

impl KnownFunction {
    fn borrow(&self) -> Function<'_> {
        Function::new(self.id, &self.name).script(&self.script).line(self.line)
    }
}
