//! ```text
//! code-deopt,time,size[,addr,inliningId,scriptOffset,kind,location,reason]
//! code-disable-optimization,functionName,reason
//! ```
//!
//! `location` is `<a.js:2:29> inlined at <a.js:3:25>`, innermost first, or `<unknown>`.

use std::borrow::Cow;

use jitscope::event::*;

use crate::dialect::Dialect;
use crate::escape::Units;
use crate::fields::{Fields, split_ordinal};
use crate::parser::Parser;

pub(super) fn deopt(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let extras = std::mem::take(&mut parser.extras.deopt);
    let (time, size) = (fields.time()?, fields.number()?);
    if fields.rest().is_none() {
        // V8 5 said no more than this.
        return parser
            .emit(Deopt::new(CodeAddr(0), DeoptKind::Other(""), "").time(time).size(size));
    }
    let code = fields.code_addr()?;
    let source = extras.source.inlining(fields.index()?).offset(fields.index()?);
    let kind = parser.dialect.text(&mut fields)?;
    let kind = match &*kind {
        "eager" => DeoptKind::Eager,
        "lazy" => DeoptKind::Lazy,
        "soft" => DeoptKind::Soft,
        spelling => DeoptKind::from_spelling(spelling),
    };
    let location = parser.dialect.raw_text(&mut fields)?;
    let places = places(location, &parser.dialect);
    let locations: Vec<_> =
        places.iter().map(|(script, line, column)| Location::new(script, *line, *column)).collect();
    let reason = parser.dialect.text_or_empty(&mut fields);
    let deopt = Deopt::new(code, kind, &reason).time(time).size(size);
    parser.emit(deopt.source(source).locations(&locations).pc(extras.pc).fp_to_sp(extras.fp_to_sp))
}

fn places<'a>(location: &'a [u8], dialect: &Dialect) -> Vec<(Cow<'a, str>, u32, u32)> {
    const SEPARATOR: &[u8] = b"> inlined at <";
    let [b'<', chain @ .., b'>'] = location else { return Vec::new() };
    let mut start = 0;
    let ends = memchr::memmem::find_iter(chain, SEPARATOR).chain([chain.len()]);
    ends.map_while(|end| {
        let (place, column) = split_ordinal(&chain[start..end])?;
        let (script, line) = split_ordinal(place)?;
        start = end + SEPARATOR.len();
        let script = if script == b"unknown" && !dialect.jitscope { b"" } else { script };
        Some((dialect.unescape(script, Units::Utf8), line, column))
    })
    .collect()
}

pub(super) fn disabled(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let record = fields.rest()?;
    let name = if parser.dialect.may_quote() && record.starts_with(b"\"") {
        parser.dialect.raw_text(&mut fields)?
    } else {
        // The name may hold commas.
        let comma = memchr::memrchr(b',', record)?;
        fields = Fields::new(&record[comma + 1..]);
        &record[..comma]
    };
    let (name, reason) = (parser.dialect.function_name(name), parser.dialect.text(&mut fields)?);
    parser.emit(OptimizationDisabled::new(&name, &reason))
}
