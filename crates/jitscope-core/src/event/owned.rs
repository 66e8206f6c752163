use super::{
    Code, CodeAddr, CodeTag, Description, Function, Inlining, Position, SourceInfo, SourcePoint,
    UnwindInfo,
};

/// A copy of a [`Code`] event that outlives the callback, for listeners that must report the
/// code again when it moves.
#[derive(Clone, Debug)]
pub struct OwnedCode {
    /// The event with every borrowed field emptied.
    outline: Code<'static>,
    tag: Result<CodeTag<'static>, Box<str>>,
    name: Box<str>,
    script: Box<str>,
    positions: Box<[Position]>,
    inlinings: Box<[OwnedInlining]>,
    bytes: Option<Box<[u8]>>,
    unwind: Option<(Box<[u8]>, u32)>,
}

#[derive(Clone, Debug)]
struct OwnedInlining {
    outline: Function<'static>,
    name: Box<str>,
    script: Box<str>,
    call_site: SourcePoint,
}

impl OwnedCode {
    /// Calls `use_code` with the original event, as if the code started at `addr`.
    pub fn with_code_at<R>(&self, addr: CodeAddr, use_code: impl FnOnce(Code<'_>) -> R) -> R {
        let inlinings: Vec<_> = (self.inlinings.iter())
            .map(|own| Inlining::new(named(own.outline, &own.name, &own.script), own.call_site))
            .collect();
        use_code(Code {
            addr,
            tag: self.tag.as_ref().map_or_else(|other| CodeTag::Other(other), |tag| *tag),
            description: with_text(self.outline.description, &self.name, &self.script),
            source: self.outline.source.positions(&self.positions).inlinings(&inlinings),
            bytes: self.bytes.as_deref(),
            unwind: (self.unwind.as_ref())
                .map(|(instructions, padding)| UnwindInfo::new(instructions).padding(*padding)),
            ..self.outline
        })
    }
}

impl From<&Code<'_>> for OwnedCode {
    fn from(code: &Code<'_>) -> Self {
        let (name, script) = match code.description {
            Description::Comment(text) | Description::Name(text) | Description::RegExp(text) => {
                (text, "")
            }
            Description::Function(function) => (function.name, function.script),
            Description::ArgumentCount(_) => ("", ""),
        };
        let source = SourceInfo::new()
            .script(code.source.script)
            .start(code.source.start)
            .end(code.source.end);
        let description = with_text(code.description, "", "");
        Self {
            outline: Code::new(code.addr, code.size, CodeTag::Stub, description)
                .tier(code.tier)
                .osr(code.osr)
                .context_specialized(code.context_specialized)
                .never_optimized(code.never_optimized)
                .wasm(code.wasm)
                .made_up(code.made_up)
                .time(code.time)
                .source(source),
            tag: code.tag.to_static().map_err(Box::from),
            name: name.into(),
            script: script.into(),
            positions: code.source.positions.into(),
            inlinings: (code.source.inlinings.iter())
                .map(|inlining| OwnedInlining {
                    outline: named(inlining.function, "", ""),
                    name: inlining.function.name.into(),
                    script: inlining.function.script.into(),
                    call_site: inlining.call_site,
                })
                .collect(),
            bytes: code.bytes.map(Box::from),
            unwind: code.unwind.map(|unwind| (unwind.instructions.into(), unwind.padding)),
        }
    }
}

fn named<'a>(function: Function<'_>, name: &'a str, script: &'a str) -> Function<'a> {
    Function::new(function.id, name).script(script).line(function.line).column(function.column)
}

fn with_text<'a>(description: Description<'_>, name: &'a str, script: &'a str) -> Description<'a> {
    match description {
        Description::Comment(_) => Description::Comment(name),
        Description::Name(_) => Description::Name(name),
        Description::RegExp(_) => Description::RegExp(name),
        Description::ArgumentCount(count) => Description::ArgumentCount(count),
        Description::Function(function) => Description::Function(named(function, name, script)),
    }
}
