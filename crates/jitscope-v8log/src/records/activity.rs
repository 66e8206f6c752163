//! ```text
//! function,step,scriptId,start,end,durationMs,time,name
//! compilation-cache,action,cache,scriptId,start,end,time
//! timer-event-start,name,time          active-runtime-timer,name
//! scavenge,begin,…                     new,what,addr,size      delete,what,addr
//! ```

use std::time::Duration;

use jitscope::Event;
use jitscope::event::{Allocation, CompilationCache, FunctionStep, ScriptId, Span, SpanPhase};

use crate::escape::{Units, verbatim};
use crate::fields::Fields;
use crate::parser::Parser;

pub(super) fn function_step(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let step = parser.dialect.text(&mut fields)?;
    let (script, start, end) = (fields.index()?.map(ScriptId), fields.index()?, fields.index()?);
    let millis: f64 = verbatim(fields.next()?).parse().ok()?;
    let duration = Duration::from_nanos((millis * 1e6).round() as u64);
    let time = fields.time()?;
    let swapped = step.contains("parse") && !parser.dialect.jitscope;
    let units = if swapped { Units::SwappedUtf16 } else { Units::Utf16 };
    let name = parser.dialect.unescape(fields.or_empty(), units);
    let event = FunctionStep::new(&step, &name).duration(duration).time(time);
    parser.emit(event.script(script).start(start).end(end))
}

pub(super) fn compilation_cache(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let (action, cache) = (parser.dialect.text(&mut fields)?, parser.dialect.text(&mut fields)?);
    let event = CompilationCache::new(&action, &cache).script(fields.index()?.map(ScriptId));
    parser.emit(event.start(fields.index()?).end(fields.index()?).time(fields.time()))
}

pub(super) fn timer(
    parser: &mut Parser<'_>,
    phase: SpanPhase,
    mut fields: Fields<'_>,
) -> Option<()> {
    let name = parser.dialect.text(&mut fields)?;
    parser.emit_aside(Event::Timer(Span::new(&name, phase).time(fields.time()?)))
}

pub(super) fn runtime_timer(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let name = parser.dialect.text(&mut fields)?;
    parser.emit(Event::RuntimeTimer(&name))
}

/// The times in these records are CPU time and the date, so they cannot be placed in the log.
pub(super) fn collection(
    parser: &mut Parser<'_>,
    kind: &[u8],
    mut fields: Fields<'_>,
) -> Option<()> {
    let phase = span_phase(parser.dialect.raw_text(&mut fields)?)?;
    parser.emit(Event::Gc(Span::new(&verbatim(kind), phase)))
}

pub(super) fn span_phase(word: &[u8]) -> Option<SpanPhase> {
    match word {
        b"begin" => Some(SpanPhase::Begin),
        b"end" => Some(SpanPhase::End),
        b"instant" => Some(SpanPhase::Instant),
        _ => None,
    }
}

pub(super) fn allocation(
    parser: &mut Parser<'_>,
    kind: &[u8],
    mut fields: Fields<'_>,
) -> Option<()> {
    let what = parser.dialect.text(&mut fields)?;
    let block = Allocation::new(&what, fields.address()?).size(fields.number().unwrap_or(0));
    parser.emit_aside(if kind == b"new" { Event::Allocated(block) } else { Event::Freed(block) })
}
