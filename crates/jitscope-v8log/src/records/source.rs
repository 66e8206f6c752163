//! ```text
//! script-source,id,name,text
//! script,step,id,time
//! script-details,id,name,lineOffset,columnOffset,sourceMapUrl
//! code-source-info,addr,scriptId,start,end,positions,inlinings,functions
//! ```
//!
//! `positions` repeats `C<code offset>O<script offset>[I<inlining>]`, `inlinings` repeats
//! `F<function index>O<call offset>[I<parent inlining>]`, and `functions` repeats `S<sfi>`.

use jitscope::event::*;

use crate::escape::{Units, unescape};
use crate::fields::{Fields, address, decimal};
use crate::parser::Parser;

/// The source info of the code that is being held back.
#[derive(Default)]
pub(super) struct PendingSource {
    outline: SourceInfo<'static>,
    positions: Vec<Position>,
    inlinings: Vec<Inlining<'static>>,
}

impl PendingSource {
    pub fn clear(&mut self) {
        self.outline = SourceInfo::new();
        self.positions.clear();
        self.inlinings.clear();
    }

    pub fn info(&self) -> SourceInfo<'_> {
        self.outline.positions(&self.positions).inlinings(&self.inlinings)
    }

    fn read(&mut self, mut fields: Fields<'_>) -> Option<()> {
        let script = fields.index()?.map(ScriptId);
        self.outline =
            SourceInfo::new().script(script).start(fields.ordinal()?).end(fields.ordinal()?);
        let mut positions = Lettered(fields.or_empty());
        while let Some(code_offset) = positions.after(b'C') {
            self.positions.push(Position::new(code_offset?, positions.point()?));
        }
        let mut inlinings = Lettered(fields.or_empty());
        let functions: Vec<_> = fields.or_empty().split(|&byte| byte == b'S').skip(1).collect();
        while let Some(index) = inlinings.after(b'F') {
            // With no index, the outer function was inlined into itself. Id 0 stands for it.
            let id = index.map_or(Some(0), |index| address(functions.get(index as usize)?))?;
            let function = Function::new(FunctionId(id), "");
            self.inlinings.push(Inlining::new(function, inlinings.point()?));
        }
        Some(())
    }
}

/// A run of numbers that each follow a letter.
struct Lettered<'a>(&'a [u8]);

impl Lettered<'_> {
    /// `None` if the next letter is another; `Some(None)` if its number is missing or negative.
    #[inline]
    fn after(&mut self, letter: u8) -> Option<Option<u32>> {
        let rest = self.0.strip_prefix(&[letter])?;
        let (mut value, mut length) = (0u32, 0);
        while let Some(digit @ b'0'..=b'9') = rest.get(length) {
            value = value.wrapping_mul(10).wrapping_add(u32::from(digit - b'0'));
            length += 1;
        }
        self.0 = rest[length..].strip_prefix(b"-1").unwrap_or(&rest[length..]);
        Some((length > 0).then_some(value))
    }

    #[inline]
    fn point(&mut self) -> Option<SourcePoint> {
        let offset = self.after(b'O')?;
        Some(SourcePoint::new().offset(offset).inlining(self.after(b'I').flatten()))
    }
}

pub(super) fn source_info(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    if parser.code.pending_start()? != fields.code_addr()? {
        return None;
    }
    let read = parser.code.source.read(fields);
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
