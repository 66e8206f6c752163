//! ```text
//! script-source,id,name,text
//! script,step,id,time
//! script-details,id,name,lineOffset,columnOffset,sourceMapUrl
//! code-source-info,addr,scriptId,start,end,positions,inlinings,functions
//! jitscope-recovered,addr,positions,inlinings,functions
//! ```

use jitscope::event::*;

use crate::escape::{Units, unescape};
use crate::fields::{Fields, decimal};
use crate::parser::Parser;

pub(super) fn source_info(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let addr = fields.code_addr().filter(|&addr| parser.code.pending_start() == Some(addr))?;
    let source = &mut parser.code.source;
    let early = source.early.take().filter(|early| early.0 == addr);
    let read = source.read(fields);
    match early {
        _ if read.is_none() => report(parser, read),
        Some((_, tables)) => {
            let read = source.read_tables(Fields::new(&tables));
            report(parser, read)
        }
        None if parser.code.may_be_recovered() => read,
        None => report(parser, read),
    }
}

pub(super) fn recovered(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let addr = fields.code_addr()?;
    if parser.code.pending_start() != Some(addr) {
        parser.code.source.early = Some((addr, fields.rest()?.into()));
        return Some(());
    }
    let read = parser.code.source.read_tables(fields);
    report(parser, read)
}

fn report(parser: &mut Parser<'_>, read: Option<()>) -> Option<()> {
    if read.is_none() {
        parser.code.source.clear();
    }
    parser.flush_code();
    read
}

pub(super) fn script_source(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let id = ScriptId(fields.number()?);
    let name = match parser.dialect.raw_text(&mut fields)? {
        b"<unknown>" => b"",
        name => name,
    };
    let source = match fields.rest()? {
        [b'"', inner @ .., b'"'] if parser.dialect.quoted => inner,
        _ => fields.long()?,
    };
    parser.code.scripts.insert(id, name);
    let (name, source) =
        (parser.dialect.unescape(name, Units::Utf16), unescape(source, Units::Utf16));
    parser.emit_aside(Script::new(id, &name, &source))
}

pub(super) fn script_step(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    // In V8 6 this kind held the source.
    if fields.clone().next().and_then(decimal).is_some() {
        return script_source(parser, fields);
    }
    let step = parser.dialect.text(&mut fields)?;
    parser.emit(ScriptStep::new(&step, ScriptId(fields.number()?)).time(fields.time()))
}

pub(super) fn script_details(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let (id, name) = (ScriptId(fields.number()?), parser.dialect.text(&mut fields)?);
    let details = ScriptDetails::new(id, &name)
        .line_offset(fields.signed()?.try_into().ok()?)
        .column_offset(fields.signed()?.try_into().ok()?);
    let url = parser.dialect.text_or_empty(&mut fields);
    parser.emit(details.source_map_url(&url))
}
