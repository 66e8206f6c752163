//! One isolate's ids for scripts and functions, tied to the entries of the [`Program`].

use std::collections::BTreeMap;

use jitscope::event::*;
use jitscope_core::internal::{FrameKind, SourceTable, UNNAMED_INLINING};
use rustc_hash::FxHashMap;

use super::compiled::Compiled;
use super::compiled::NO_VERSION;
use crate::program::{FunctionIdx, FunctionInfo, FunctionKind, Point, Program, ScriptIdx};
use crate::role::Role;

#[derive(Default)]
pub(crate) struct Catalog {
    scripts_by_id: FxHashMap<ScriptId, ScriptIdx>,
    /// The latest script of each name.
    scripts_by_name: FxHashMap<Box<str>, ScriptIdx>,
    functions: FxHashMap<FunctionId, Instance>,
    /// Each function by where it starts, with the offset at which it ends if that is known.
    by_start: BTreeMap<(ScriptIdx, u32, u32), (FunctionIdx, Option<u32>)>,
    instances: u64,
}

#[derive(Clone, Copy)]
struct Instance {
    function: FunctionIdx,
    serial: u64,
}

impl Catalog {
    pub fn add_script(&mut self, script: &Script<'_>, program: &mut Program) {
        let declared = program.notation.declared_name(script.name, script.source);
        let index = program.add_script(declared.unwrap_or(script.name), Some(script.source));
        self.scripts_by_name.extend(declared.map(|name| (name.into(), index)));
        self.scripts_by_id.insert(script.id, index);
        if !script.name.is_empty() {
            self.scripts_by_name.insert(script.name.into(), index);
        }
    }

    pub fn script_named(&mut self, name: &str, program: &mut Program) -> ScriptIdx {
        if let Some(&index) = self.scripts_by_name.get(name) {
            return index;
        }
        let index = program.add_script(name, None);
        self.scripts_by_name.insert(name.into(), index);
        index
    }

    pub fn known_script(&self, name: &str) -> Option<ScriptIdx> {
        self.scripts_by_name.get(name).copied()
    }

    pub fn move_function(&mut self, moved: &FunctionMove) {
        if let Some(instance) = self.functions.remove(&moved.from) {
            self.functions.insert(moved.to, instance);
        }
    }

    /// The function of this name that was compiled last.
    pub fn function_named(&self, name: &str, program: &Program) -> Option<FunctionIdx> {
        let named = self.functions.values().filter(|known| *program[known.function].name == *name);
        named.max_by_key(|known| known.serial).map(|known| known.function)
    }

    /// The innermost function whose source holds a place. Where the log does not say where
    /// functions end, it is the last one to start before it.
    pub fn function_around(
        &self,
        script: ScriptIdx,
        line: u32,
        column: u32,
        program: &Program,
    ) -> Option<FunctionIdx> {
        let mut earlier = self.by_start.range((script, 0, 0)..=(script, line, column)).rev();
        let (_, &(function, _)) = earlier.find(|(_, (function, end))| {
            let end = end.and_then(|end| program.place(*function, Point::Offset(end)));
            end.is_none_or(|end| (end.line, end.column) >= (line, column))
        })?;
        Some(function)
    }

    /// The function that starts here.
    pub fn function_at(&self, frame: &HeapFrame, program: &Program) -> Option<FunctionIdx> {
        let script = *self.scripts_by_id.get(&frame.script)?;
        self.function_around(script, frame.line, frame.column, program)
    }

    pub fn compile(&mut self, code: &Code<'_>, program: &mut Program) -> Compiled {
        let (function, instance, role) = match code.description {
            Description::Function(function) => {
                let instance = self.add_function(&function, code, program);
                (instance.function, instance.serial, Role::Program)
            }
            description => {
                let mut name = description.to_string();
                if code.tag == CodeTag::RegExp && program.notation.is_untold_pattern(&name) {
                    name.clear();
                }
                let (kind, role) = match code.tag {
                    _ if FrameKind::of(code) == FrameKind::Program => {
                        (FunctionKind::Script, Role::Program)
                    }
                    CodeTag::RegExp => (FunctionKind::RegExp, Role::Builtin),
                    CodeTag::Callback => (FunctionKind::Native, Role::Native),
                    tag => (FunctionKind::Builtin, program.notation.role_of_generated(tag, &name)),
                };
                (program.add_function(FunctionInfo::named(&name, kind)), 0, role)
            }
        };
        let source =
            SourceTable::new(function, &code.source, |it| self.inlined_function(it, program));
        Compiled {
            function,
            instance,
            tier: code.tier,
            role,
            source,
            deoptimized: false,
            version: NO_VERSION,
        }
    }

    fn add_function(
        &mut self,
        function: &Function<'_>,
        code: &Code<'_>,
        program: &mut Program,
    ) -> Instance {
        let known_script = code.source.script.and_then(|id| self.scripts_by_id.get(&id)).copied();
        if function.line != 0
            && code.source.end != 0
            && let Some(source) = known_script.and_then(|script| program.source_mut(script))
        {
            source.anchor_once(code.source.start, function.line, function.column);
        }
        let index = if code.wasm && function.script.is_empty() {
            program.add_function(FunctionInfo::named(function.name, FunctionKind::Wasm))
        } else {
            self.scripted_function(function, known_script, program)
        };
        // Ids are reused without notice, so the description decides which function this is.
        let known =
            self.functions.get(&function.id).filter(|known| known.function == index).copied();
        known.unwrap_or_else(|| {
            if let Some(script) = program[index].script {
                let end = Some(code.source.end).filter(|&end| end != 0);
                self.by_start.insert((script, function.line, function.column), (index, end));
            }
            self.instances += 1;
            let instance = Instance { function: index, serial: self.instances };
            self.functions.insert(function.id, instance);
            instance
        })
    }

    /// A function that is described where no code is reported.
    pub fn described(&mut self, function: &Function<'_>, program: &mut Program) -> FunctionIdx {
        let known = self.functions.get(&function.id).map(|known| known.function);
        let is_same = |known: &FunctionIdx| {
            let script = program.script_of(*known).map_or("", |script| &script.name);
            *program[*known].name == *function.name && script == function.script
        };
        let only_id = function.name.is_empty() && function.script.is_empty();
        let known = known.filter(|it| only_id || is_same(it));
        known.unwrap_or_else(|| self.scripted_function(function, None, program))
    }

    fn scripted_function(
        &mut self,
        function: &Function<'_>,
        script: Option<ScriptIdx>,
        program: &mut Program,
    ) -> FunctionIdx {
        let script = Some(script.unwrap_or_else(|| self.script_named(function.script, program)));
        let named = FunctionInfo::named(function.name, FunctionKind::Script);
        program.add_function(FunctionInfo {
            script,
            line: function.line,
            column: function.column,
            ..named
        })
    }

    fn inlined_function(&mut self, callee: &Function<'_>, program: &mut Program) -> FunctionIdx {
        match self.functions.get(&callee.id) {
            Some(known) => known.function,
            None if !callee.name.is_empty() => self.scripted_function(callee, None, program),
            None => {
                program.add_function(FunctionInfo::named(UNNAMED_INLINING, FunctionKind::Script))
            }
        }
    }
}
