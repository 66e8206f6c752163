//! Turns V8's report of new code into a [`Code`] event.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use jitscope::event::{
    Code, CodeTag, Description, Function, FunctionId, Position, ScriptId, SourceInfo, SourcePoint,
    Tier, UnwindInfo,
};

use crate::code_name::{self, Ending, FunctionName};
use crate::positions::Tables;
use crate::v8::{self, Added, CodeKind, Script};

/// V8 says nothing of unwinding, but its code keeps a frame pointer. These say that the frame
/// starts at rbp + 16, under which rbp is saved. In a prologue they skip the caller.
const FRAME_POINTER_RULES: Option<&[u8]> =
    if cfg!(target_arch = "x86_64") { Some(&[0x0c, 6, 16, 0x86, 2]) } else { None };

#[derive(Default)]
pub(crate) struct Translator {
    script_names: HashMap<ScriptId, Box<str>>,
}

impl Translator {
    pub(crate) fn with_code(&mut self, added: &Added<'_>, use_code: impl FnOnce(Code<'_>)) {
        let text = String::from_utf8_lossy(added.name);
        let (tag, text) = code_name::split_tag(&text);
        let mut code =
            Code::new(added.addr, added.bytes.len() as u32, tag, Description::Name(text));
        if added.kind == CodeKind::Bytecode {
            code.tier = Tier::Interpreted;
        } else {
            code = code.bytes(added.bytes).unwind(FRAME_POINTER_RULES.map(UnwindInfo::new));
        }

        if tag == CodeTag::RegExp {
            code.description = Description::RegExp(text);
        } else if added.kind == CodeKind::Wasm {
            let (name, tier) = code_name::split_wasm(text);
            (code.description, code.tier, code.wasm) = (Description::Name(name), tier, true);
        } else if let Some(script) = added.script
            && let Some(name) = FunctionName::parse(text, Ending::of(tag, v8::names_have_columns()))
        {
            return self.with_function(code, added, script, &name, use_code);
        }
        use_code(code);
    }

    fn with_function<'n>(
        &mut self,
        mut code: Code<'n>,
        added: &Added<'_>,
        script: Script<'_>,
        name: &FunctionName<'n>,
        use_code: impl FnOnce(Code<'_>),
    ) {
        // Machine code that is marked as interpreted is a copy of the interpreter's entry, made by
        // `--interpreted-frames-native-stack` for native tools to see.
        if code.tier == Tier::Unknown && name.marker.tier != Tier::Interpreted {
            code.tier = name.marker.tier;
        }
        let positions = if code.tier >= Tier::Baseline && name.line != 0 {
            lines(added, code.tier, script).unwrap_or_default()
        } else {
            Vec::new()
        };
        code.description = Description::Function(self.function(script.id(), name));
        let code = code
            .osr(name.marker.osr)
            .context_specialized(name.marker.context_specialized)
            .source(SourceInfo::new().script(script.id()).positions(&positions));
        use_code(code);
    }

    fn function<'n>(&mut self, script: ScriptId, name: &FunctionName<'n>) -> Function<'n> {
        if let Some(script_name) = name.script_if_nameless().filter(|name| !name.is_empty()) {
            self.script_names.entry(script).or_insert_with(|| script_name.into());
        }
        let (bare, script_name) = name.split(self.script_names.get(&script).map(|name| &**name));
        // V8's own id is an address, whose moves this interface does not report.
        let identity = (script, bare, name.line, name.column);
        let id = FunctionId(BuildHasherDefault::<DefaultHasher>::new().hash_one(identity));
        Function::new(id, bare).script(script_name).line(name.line).column(name.column)
    }
}

/// Inlined code gets the line of its call, since only this script's lines can be asked for.
fn lines(code: &Added<'_>, tier: Tier, script: Script<'_>) -> Option<Vec<Position>> {
    let positions = Tables::of(code, tier)?.decode()?;
    let point = |offset| SourcePoint::at_offset(offset).line(script.line_at(offset));
    let with_line = |entry: &Position| {
        let offset = positions.outermost(entry.source).offset;
        Position::new(entry.code_offset, offset.map(point).unwrap_or_default())
    };
    Some(positions.entries.iter().map(with_line).collect())
}
