//! ```text
//! code-creation,tag,[kind,[time,]]addr,size,name[,sfi,marker]
//! code-move,from,to     code-delete,addr     sfi-move,from,to
//! snapshot-code-name,position,name           code-disassemble,addr,kind,text
//! ```

use jitscope::event::*;

use crate::dialect::Dialect;
use crate::fields::{Fields, address, signed};
use crate::parser::Parser;
use crate::state::code::{Pending, function_tail};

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
