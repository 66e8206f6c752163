//! A live VM reports code and its positions in one event, but V8 writes them as separate records.
//! So new code is held back until its source info has come, or plainly will not.

use jitscope::Event;
use jitscope::clock::Timestamp;
use jitscope::event::*;

use super::code_name::ScriptNames;
use super::extras::CodeExtras;
use super::source::PendingSource;
use crate::dialect::Dialect;
use crate::escape::{Units, unescape};
use crate::fields::{Fields, address, decimal};
use crate::sink::Sink;

#[derive(Default)]
pub(crate) struct CodeState {
    pub pending: Option<Pending>,
    /// The pending record from its tag on.
    pub text: Vec<u8>,
    pub source: PendingSource,
    pub scripts: ScriptNames,
}

pub(crate) struct Pending {
    pub kind: Option<i64>,
    pub time: Option<Timestamp>,
    pub addr: CodeAddr,
    pub size: u32,
    pub tag_end: usize,
    pub name_start: usize,
    pub extras: CodeExtras,
}

pub(crate) struct FunctionTail<'a> {
    pub name: &'a [u8],
    pub id: FunctionId,
    pub marker: &'a [u8],
}

impl CodeState {
    pub fn pending_start(&self) -> Option<CodeAddr> {
        self.pending.as_ref().map(|pending| pending.addr)
    }

    /// Whether the addon may have better positions than V8 has given.
    pub fn may_be_recovered(&self) -> bool {
        let is_maglev = || function_tail(&self.text).is_some_and(|it| it.marker.contains(&b'+'));
        self.source.info().positions.is_empty() || is_maglev()
    }

    pub fn pending_holds(&self, addresses: impl IntoIterator<Item = CodeAddr>) -> bool {
        self.pending.as_ref().is_some_and(|pending| {
            let holds = |addr: CodeAddr| addr.0.wrapping_sub(pending.addr.0) <= pending.size.into();
            addresses.into_iter().any(holds)
        })
    }

    /// Reports the code that is being held back, if any.
    pub fn report(&mut self, dialect: &Dialect, sink: &mut Sink<'_>) {
        let Some(pending) = self.pending.take() else { return };
        let tag = unescape(&self.text[..pending.tag_end], Units::Utf16);
        let tag = CodeTag::from_spelling(&tag);
        let field = &self.text[pending.name_start..];
        let mut code = Code::new(pending.addr, pending.size, tag, Description::Name(""))
            .time(pending.time)
            .source(self.source.info());
        if pending.extras.is_present() {
            return pending.extras.report(code, &mut |event| sink.send(event));
        }

        let Some(tail) = function_tail(field).filter(|_| tag != CodeTag::RegExp) else {
            let name = unquote(dialect, field).unwrap_or_else(|| Fields::new(field).or_empty());
            let name = dialect.unescape(name, Units::Utf16);
            return sink.send(&plain_code(code, &name));
        };
        let field = unquote(dialect, tail.name).unwrap_or(tail.name);
        code.wasm = pending.kind.is_some_and(|kind| dialect.is_wasm_kind(kind));
        apply_marker(&mut code, tail.marker);
        let (name, script, line, column) = if code.wasm {
            (dialect.unescape(field, Units::Utf8), "".into(), 0, 0)
        } else {
            let parts = self.scripts.split(field, code.source.script);
            let script = dialect.unescape(parts.script, Units::Utf16);
            (dialect.function_name(parts.name), script, parts.line, parts.column)
        };
        let function = Function::new(tail.id, &name).script(&script).line(line).column(column);
        code.description = Description::Function(function);
        sink.send(&code.into());
    }
}

fn plain_code<'a>(mut code: Code<'a>, name: &'a str) -> Event<'a> {
    let argument_count = || decimal(name.strip_prefix("args_count: ")?.as_bytes())?.try_into().ok();
    code.description = match code.tag {
        CodeTag::Callback => {
            let prefixed = |kind: CallbackKind| Some((kind, name.strip_prefix(kind.prefix())?));
            let accessor = prefixed(CallbackKind::Getter).or(prefixed(CallbackKind::Setter));
            let (kind, name) = accessor.unwrap_or((CallbackKind::Function, name));
            return Callback::new(code.addr, name).kind(kind).time(code.time).into();
        }
        CodeTag::RegExp => Description::RegExp(name),
        _ => argument_count().map_or(Description::Name(name), Description::ArgumentCount),
    };
    code.into()
}

fn apply_marker(code: &mut Code<'_>, marker: &[u8]) {
    code.osr = marker.starts_with(b"o");
    code.context_specialized = marker.ends_with(b"'");
    code.never_optimized = marker.is_empty() && !code.wasm;
    code.tier = match marker.iter().find(|byte| b"~^+*".contains(byte)) {
        Some(b'~') => Tier::Interpreted,
        Some(b'^') => Tier::Baseline,
        Some(b'+') => Tier::MidTier,
        Some(_) => Tier::Optimized,
        None if !marker.is_empty() => Tier::Unknown,
        None if code.wasm => Tier::Baseline,
        None => Tier::Interpreted,
    };
}

fn unquote<'a>(dialect: &Dialect, field: &'a [u8]) -> Option<&'a [u8]> {
    let inner = field.strip_prefix(b"\"").filter(|_| dialect.may_quote())?;
    Some(inner.strip_suffix(b"\"").unwrap_or(inner))
}

/// Finds `,sfi,marker` from the right, because the name before it may hold commas. A later V8 may
/// put more fields after it.
pub(crate) fn function_tail(field: &[u8]) -> Option<FunctionTail<'_>> {
    memchr::memrchr_iter(b',', field).skip(1).take(4).find_map(|comma| {
        let mut tail = Fields::new(&field[comma + 1..]);
        let id = tail.next().filter(|id| id.starts_with(b"0x") || matches!(id.len(), 8 | 16))?;
        Some(FunctionTail {
            name: &field[..comma],
            id: FunctionId(address(id)?),
            marker: tail.next()?,
        })
    })
}
