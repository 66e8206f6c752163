//! ```text
//! code-creation,tag,[kind,[time,]]addr,size,name[,sfi,marker]
//! code-move,from,to     code-delete,addr     sfi-move,from,to
//! snapshot-code-name,position,name           code-disassemble,addr,kind,text
//! ```
//!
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
use crate::fields::{Fields, address, decimal, signed};
use crate::parser::Parser;

#[derive(Default)]
pub(crate) struct CodeState {
    pending: Option<Pending>,
    /// The pending record from its tag on.
    text: Vec<u8>,
    pub(super) source: PendingSource,
    pub(super) scripts: ScriptNames,
}

struct Pending {
    kind: Option<i64>,
    time: Option<Timestamp>,
    addr: CodeAddr,
    size: u32,
    tag_end: usize,
    name_start: usize,
    extras: CodeExtras,
}

struct FunctionTail<'a> {
    name: &'a [u8],
    id: FunctionId,
    marker: &'a [u8],
}

impl CodeState {
    pub(super) fn pending_start(&self) -> Option<CodeAddr> {
        self.pending.as_ref().map(|pending| pending.addr)
    }

    pub(super) fn pending_holds(&self, addresses: impl IntoIterator<Item = CodeAddr>) -> bool {
        self.pending.as_ref().is_some_and(|pending| {
            let holds = |addr: CodeAddr| addr.0.wrapping_sub(pending.addr.0) <= pending.size.into();
            addresses.into_iter().any(holds)
        })
    }
}

pub(super) fn creation(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    parser.flush_code();
    let extras = std::mem::take(&mut parser.extras.code);
    let record = fields.rest()?;
    let tag_end = fields.next()?.len();
    let before_addr = fields.take(3).position(|field| field.starts_with(b"0x")).or_else(|| {
        // Without `0x`, the name is quoted, and so is the first field that is no number.
        let is_number = |field: &&[u8]| signed(field).is_some() || address(field).is_some();
        fields.take(4).take_while(is_number).count().checked_sub(2)
    })?;
    let kind = if before_addr >= 1 { Some(fields.signed()?) } else { None };
    let time = if before_addr >= 2 { Some(fields.time()?) } else { None };
    let (addr, size) = (fields.code_addr()?, fields.number()?);
    let name = fields.rest()?;
    parser.dialect.quoted |=
        parser.dialect.may_quote() && time.is_none() && name.starts_with(b"\"");
    if &record[..tag_end] == b"Builtin" {
        parser.dialect.builtin_kind = kind;
    }
    let name_start = record.len() - name.len();
    parser.code.text.clear();
    parser.code.text.extend_from_slice(record);
    parser.code.source.clear();
    parser.code.pending = Some(Pending { kind, time, addr, size, tag_end, name_start, extras });
    if !parser.dialect.jitscope && function_tail(name).is_none() {
        parser.flush_code();
    }
    Some(())
}

impl Parser<'_> {
    /// Reports the code that is being held back, if any.
    #[inline]
    pub fn flush_code(&mut self) {
        if self.code.pending.is_some() {
            self.report_pending_code();
        }
    }

    fn report_pending_code(&mut self) {
        let Self { code: state, dialect, sink, .. } = self;
        let Some(pending) = state.pending.take() else { return };
        let tag = unescape(&state.text[..pending.tag_end], Units::Utf16);
        let tag = CodeTag::from_spelling(&tag);
        let field = &state.text[pending.name_start..];
        let mut code = Code::new(pending.addr, pending.size, tag, Description::Name(""))
            .time(pending.time)
            .source(state.source.info());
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
            let parts = state.scripts.split(field, code.source.script);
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
fn function_tail(field: &[u8]) -> Option<FunctionTail<'_>> {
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

/// Whether a line is the last of a `code-creation` record that began on an earlier one.
pub(crate) fn is_name_end(line: &[u8]) -> bool {
    let is_marker = |marker: &[u8]| marker.iter().any(|byte| b"~^+*".contains(byte));
    !line.starts_with(b"code-")
        && function_tail(line)
            .is_some_and(|tail| is_marker(tail.marker) && line.ends_with(tail.marker))
}

/// Whether a newline in a function's name has cut this record short.
pub(crate) fn is_unfinished(record: &[u8], dialect: &Dialect) -> bool {
    if dialect.jitscope || dialect.quoted {
        return false;
    }
    if let Some(rest) = record.strip_prefix(b"code-disable-optimization,") {
        return !rest.contains(&b',');
    }
    let Some(rest) = record.strip_prefix(b"code-creation,") else { return false };
    let mut fields = Fields::new(rest);
    matches!(fields.next(), Some(b"JS" | b"LazyCompile" | b"Function" | b"Script" | b"Eval"))
        && fields.nth(3).is_some()
        && fields.rest().is_some_and(|name| function_tail(name).is_none())
}

pub(super) fn moved(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    parser.emit(CodeMove::new(fields.code_addr()?, fields.code_addr()?))
}

pub(super) fn deleted(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    parser.emit(CodeDelete::new(fields.code_addr()?))
}

pub(super) fn function_moved(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    parser.emit(FunctionMove::new(FunctionId(fields.address()?), FunctionId(fields.address()?)))
}

pub(super) fn snapshot_name(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let (position, name) = (fields.number()?, parser.dialect.text(&mut fields)?);
    parser.emit(SnapshotCodeName::new(position, &name))
}

pub(super) fn disassembly(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let addr = fields.code_addr()?;
    let (kind, text) = (parser.dialect.text(&mut fields)?, parser.dialect.text(&mut fields)?);
    parser.emit(Disassembly::new(addr, &kind, &text))
}
