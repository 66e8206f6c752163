//! What `jitscope-…` records have said about the V8 record that follows them.

use jitscope::Event;
use jitscope::event::*;

/// What has been said about records that are still to come.
#[derive(Default)]
pub(crate) struct Extras {
    pub code: CodeExtras,
    pub deopt: DeoptExtras,
    pub top_of_stack: Option<CodeAddr>,
    pub call_sites: bool,
    pub wait_stacks: bool,
    /// Holds for every tick and wait until it is set again.
    pub thread: Option<u32>,
}

#[derive(Default)]
pub(crate) struct DeoptExtras {
    pub pc: Option<CodeAddr>,
    pub fp_to_sp: Option<i32>,
    pub source: SourcePoint,
}

#[derive(Default)]
pub(crate) struct CodeExtras(pub Option<Box<ExactCode>>);

#[derive(Default)]
pub(crate) struct ExactCode {
    pub form: String,
    pub tier: Tier,
    pub flags: String,
    pub function: OwnedFunction,
    pub source: Option<(SourceInfo<'static>, Vec<Position>)>,
    pub inlinings: Vec<(OwnedFunction, SourcePoint)>,
    pub bytes: Option<Vec<u8>>,
    pub unwind: Option<(Vec<u8>, u32)>,
}

#[derive(Default)]
pub(crate) struct OwnedFunction {
    pub name: String,
    pub id: FunctionId,
    pub script: String,
    pub line: u32,
    pub column: u32,
}

impl CodeExtras {
    pub fn is_present(&self) -> bool {
        self.0.is_some()
    }

    /// Reports `code`, corrected by what the extra records said.
    pub fn report(&self, code: Code<'_>, sink: &mut dyn FnMut(&Event<'_>)) {
        let Some(exact) = &self.0 else { return };
        let name = &*exact.function.name;
        let callback = |kind| Callback::new(code.addr, name).kind(kind).time(code.time).into();
        let description = match &*exact.form {
            "callback" => return sink(&callback(CallbackKind::Function)),
            "getter" => return sink(&callback(CallbackKind::Getter)),
            "setter" => return sink(&callback(CallbackKind::Setter)),
            "function" => Description::Function(exact.function.borrow()),
            "comment" => Description::Comment(name),
            "regexp" => Description::RegExp(name),
            "arguments" => Description::ArgumentCount(name.parse().unwrap_or(0)),
            _ => Description::Name(name),
        };
        let has = |flag| exact.flags.contains(flag);
        let tag = match code.tag {
            CodeTag::Function if has('n') => CodeTag::NativeFunction,
            CodeTag::LazyCompile if has('n') => CodeTag::NativeLazyCompile,
            CodeTag::Script if has('n') => CodeTag::NativeScript,
            tag => tag,
        };
        let inlinings: Vec<_> = exact
            .inlinings
            .iter()
            .map(|(callee, call)| Inlining::new(callee.borrow(), *call))
            .collect();
        let source = exact.source.as_ref().map_or(code.source, |(info, at)| info.positions(at));
        let code = Code::new(code.addr, code.size, tag, description)
            .time(code.time)
            .tier(exact.tier)
            .osr(has('o'))
            .context_specialized(has('c'))
            .never_optimized(has('x'))
            .wasm(has('w'))
            .made_up(has('m'))
            .source(source.inlinings(&inlinings))
            .bytes(exact.bytes.as_deref())
            .unwind(
                exact
                    .unwind
                    .as_ref()
                    .map(|(data, padding)| UnwindInfo::new(data).padding(*padding)),
            );
        sink(&code.into());
    }
}

impl OwnedFunction {
    pub fn borrow(&self) -> Function<'_> {
        Function::new(self.id, &self.name).script(&self.script).line(self.line).column(self.column)
    }
}
