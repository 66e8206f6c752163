//! ```text
//! LoadIC,pc,[time,]line,column,old,new,map,key,modifier,slowReason
//! feedback-vector,time,addr,length,codeAddr,…
//! ```

use jitscope::event::{FeedbackDump, IcKind, IcState, IcTransition, ShapeId};

use crate::escape::{Units, unescape};
use crate::fields::{Fields, decimal};
use crate::parser::Parser;

pub(super) fn transition(
    parser: &mut Parser<'_>,
    kind: &[u8],
    mut fields: Fields<'_>,
) -> Option<()> {
    let pc = fields.code_addr()?;
    // V8 8 and older have no time, which puts the map where a state would be.
    let fifth = fields.clone().nth(4)?;
    let has_time = !fifth.starts_with(b"0x") && fifth.len() < 8;
    let time = if has_time { Some(fields.time()?) } else { None };
    let (line, column) = (fields.ordinal()?, fields.ordinal()?);
    let (old, new) = (state(fields.next()?)?, state(fields.next()?)?);
    let shape = fields.nullable(ShapeId)?.filter(|_| !parser.dialect.has_lost_shapes);
    let mut text = || parser.dialect.text_or_empty(&mut fields);
    let (key, modifier, slow_reason) = (text(), text(), text());
    let kind = unescape(kind, Units::Utf16);
    let transition = IcTransition::new(IcKind::from_spelling(&kind), pc, old, new)
        .time(time)
        .line(line)
        .column(column)
        .shape(shape);
    parser.emit(transition.key(&key).modifier(&modifier).slow_reason(&slow_reason))
}

fn state(field: &[u8]) -> Option<IcState> {
    let marker = match *field {
        [marker] => char::from(marker),
        _ => unescape(field, Units::Utf16).parse().ok().or((!field.is_empty()).then_some('?'))?,
    };
    Some(IcState::from_marker(marker))
}

pub(super) fn feedback_vector(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let time = fields.time()?;
    let dump = FeedbackDump::new(fields.address()?, fields.number()?, fields.code_addr()?);
    let rest: Vec<_> = fields.collect();
    let (calls, text) = match rest[..] {
        [_, _, calls, _, text] | [_, _, _, calls, _, text, ..] => (calls, text),
        // Since V8 12 no comma parts the count from the text, which starts with an address.
        [.., joined] => {
            joined.split_at(memchr::memmem::find(joined, b"0x").unwrap_or(joined.len()))
        }
        [] => return None,
    };
    let calls = decimal(calls).and_then(|calls| calls.try_into().ok()).unwrap_or(0);
    parser.emit(dump.time(time).calls(calls).text(&unescape(text, Units::Utf16)))
}
