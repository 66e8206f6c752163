//! New code. V8's record joins name, script and position in one field and knows few of the other
//! facts, so records of our own go before it.

use super::line::{Line, Records};
use crate::event::*;

impl Records {
    pub(super) fn add_callback(&mut self, callback: &Callback<'_>) {
        let form = match callback.kind {
            CallbackKind::Function => "callback",
            CallbackKind::Getter => "getter",
            CallbackKind::Setter => "setter",
        };
        let code = callback.as_code();
        self.add_exact_code(form, &code, Function::new(FunctionId(0), callback.name));
        self.add_creation(&code, &format!("{}{}", callback.kind.prefix(), callback.name));
    }

    pub(super) fn add_code(&mut self, code: &Code<'_>) {
        let named = |name| Function::new(FunctionId(0), name);
        match code.description {
            Description::Function(function) => self.add_exact_code("function", code, function),
            Description::Comment(text) => self.add_exact_code("comment", code, named(text)),
            Description::Name(name) => self.add_exact_code("name", code, named(name)),
            Description::RegExp(pattern) => self.add_exact_code("regexp", code, named(pattern)),
            Description::ArgumentCount(count) => {
                self.add_exact_code(
                    "arguments",
                    code,
                    Function::new(FunctionId(0), &count.to_string()),
                );
            }
        }
        let source = &code.source;
        if *source != SourceInfo::new() {
            let mut line = self.start("jitscope-positions");
            line.index(source.script.map(|id| id.0)).plain(source.start).plain(source.end);
            for position in source.positions {
                line.plain(position.code_offset).point(position.source);
            }
        }
        for inlining in source.inlinings {
            self.start("jitscope-inlining").function(inlining.function).point(inlining.call_site);
        }
        if let Some(bytes) = code.bytes {
            self.start("jitscope-bytes").hex(bytes);
        }
        if let Some(unwind) = code.unwind {
            self.start("jitscope-unwind").hex(unwind.instructions).plain(unwind.padding);
        }
        self.add_creation(code, &code.description.to_string());
        self.add_source_info(code);
    }

    fn add_exact_code(&mut self, form: &str, code: &Code<'_>, function: Function<'_>) {
        let is_native = matches!(
            code.tag,
            CodeTag::NativeFunction | CodeTag::NativeLazyCompile | CodeTag::NativeScript
        );
        let flags = [
            (is_native, 'n'),
            (code.osr, 'o'),
            (code.context_specialized, 'c'),
            (code.never_optimized, 'x'),
            (code.wasm, 'w'),
            (code.made_up, 'm'),
        ];
        let flags: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        self.start("jitscope-code")
            .plain(form)
            .plain(code.tier.as_str())
            .plain(flags)
            .function(function);
    }

    /// With the kind numbers of V8 13, and only the markers that every version's reader knows.
    fn add_creation(&mut self, code: &Code<'_>, name: &str) {
        let (kind, marker) = match (code.tag, code.tier) {
            (CodeTag::Callback, _) => (-2, ""),
            (CodeTag::BytecodeHandler, _) => (0, ""),
            (CodeTag::RegExp, _) => (3, ""),
            (_, Tier::Unknown) => (2, ""),
            (_, Tier::Interpreted) => (9, "~"),
            (_, Tier::Baseline) => (10, "^"),
            (_, Tier::MidTier) => (11, "+"),
            (_, Tier::Optimized) => (12, "*"),
        };
        let mut line = self.start("code-creation");
        line.text(code.tag.as_str())
            .plain(kind)
            .time(code.time)
            .address(code.addr.0)
            .plain(code.size)
            .text(name);
        if let Description::Function(function) = code.description {
            line.address(function.id.0).plain(marker);
        }
    }

    /// V8's form has only offsets, so it is left out unless every position has one.
    fn add_source_info(&mut self, code: &Code<'_>) {
        let SourceInfo { script: Some(script), start, end, positions, inlinings, .. } = code.source
        else {
            return;
        };
        let calls = inlinings.iter().map(|inlining| inlining.call_site);
        if positions
            .iter()
            .map(|position| position.source)
            .chain(calls)
            .any(|point| point.offset.is_none())
        {
            return;
        }
        let mut line = self.start("code-source-info");
        line.address(code.addr.0).plain(script.0).plain(start).plain(end).plain("");
        for position in positions {
            line.append('C').append(position.code_offset).lettered(position.source);
        }
        line.plain("");
        for (index, inlining) in inlinings.iter().enumerate() {
            line.append('F').append(index).lettered(inlining.call_site);
        }
        line.plain("");
        for inlining in inlinings {
            line.append(format_args!("S{:#x}", inlining.function.id.0));
        }
    }
}

impl Line<'_> {
    pub(super) fn function(&mut self, function: Function<'_>) -> &mut Self {
        self.text(function.name)
            .address(function.id.0)
            .text(function.script)
            .plain(function.line)
            .plain(function.column)
    }

    fn point(&mut self, point: SourcePoint) -> &mut Self {
        self.plain(point.line).plain(point.column).index(point.offset).index(point.inlining)
    }

    fn lettered(&mut self, point: SourcePoint) {
        self.append('O').append(point.offset.unwrap_or(0));
        if let Some(inlining) = point.inlining {
            self.append('I').append(inlining);
        }
    }

    fn hex(&mut self, bytes: &[u8]) -> &mut Self {
        bytes.iter().fold(self.plain(""), |line, byte| line.append(format_args!("{byte:02x}")))
    }
}
