//! The `jitscope-…` records, which hold what V8's cannot. `docs/log-format.md` lists their fields.
//! Some stand alone; the others complete the V8 record that follows them.

use std::time::Duration;

use jitscope::Event;
use jitscope::event::*;

use super::{activity, ic};
use crate::fields::Fields;
use crate::parser::{Parser, Reader};
use crate::state::extras::{CodeExtras, DeoptExtras, ExactCode, OwnedFunction};

pub(super) fn reader_for(kind: &[u8]) -> Option<Reader> {
    Some(match kind {
        b"log" => |p, _, _| {
            p.dialect.jitscope = true;
            Some(())
        },
        b"engine" => |p, _, mut f| {
            let (name, version) = (p.dialect.text(&mut f)?, p.dialect.text(&mut f)?);
            p.emit(Engine::new(&name, &version))
        },
        b"clock" => |p, _, mut f| p.emit(ClockOrigin::new(f.number()?)),
        b"wait" => |p, _, mut f| {
            let wait = Wait::new(f.time()?, Duration::from_micros(f.number()?));
            p.emit(wait.thread(p.extras.thread))
        },
        b"blocked" => |p, _, f| super::tick::blocked(p, f),
        b"heap" => |p, _, mut f| {
            let (time, allocated, survived) = (f.time()?, f.number()?, f.number()?);
            let mut stack = Vec::new();
            while let Some(script) = f.number() {
                stack.push(HeapFrame::new(ScriptId(script), f.number()?, f.number()?));
            }
            p.emit(HeapSample::new(&stack).allocated(allocated).survived(survived).time(time))
        },
        b"position" => |p, _, mut f| p.emit(Event::LogPosition(f.number()?)),
        b"thread" => |p, _, mut f| {
            p.extras.thread = f.index()?;
            Some(())
        },
        b"lost" => |p, _, mut f| p.emit(LostTicks::new(f.number()?)),
        b"gc" => |p, _, mut f| {
            let name = p.dialect.text(&mut f)?;
            p.emit(Event::Gc(Span::new(&name, activity::span_phase(f.next()?)?).time(f.time()?)))
        },
        b"ic" => |p, _, mut f| ic::transition(p, f.next()?, f),
        b"shape" => |p, _, f| shape_details(p, f),

        b"call-sites" => |p, _, _| {
            p.extras.call_sites = true;
            Some(())
        },
        b"wait-stacks" => |p, _, _| {
            p.extras.wait_stacks = true;
            Some(())
        },
        b"top-of-stack" => |p, _, mut f| {
            p.extras.top_of_stack = Some(f.code_addr()?);
            Some(())
        },
        b"deopt" => |p, _, mut f| {
            let (pc, fp_to_sp) =
                (f.nullable(CodeAddr)?, f.signed().and_then(|n| n.try_into().ok()));
            let source = SourcePoint::at_line(f.ordinal()?).column(f.ordinal()?);
            p.extras.deopt = DeoptExtras { pc, fp_to_sp, source };
            Some(())
        },
        b"code" => |p, _, f| code(p, f),
        b"positions" => |p, _, f| positions(p.extras.code.0.as_mut()?, f),
        b"inlining" => |p, _, mut f| {
            let inlining = (function(p, &mut f)?, point(&mut f)?);
            p.extras.code.0.as_mut()?.inlinings.push(inlining);
            Some(())
        },
        b"bytes" => |p, _, mut f| {
            p.extras.code.0.as_mut()?.bytes = Some(hex::decode(f.long()?).ok()?);
            Some(())
        },
        b"unwind" => |p, _, mut f| {
            p.extras.code.0.as_mut()?.unwind = Some((hex::decode(f.long()?).ok()?, f.number()?));
            Some(())
        },
        _ => return super::host::reader_for(kind),
    })
}

fn code(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let mut text = || parser.dialect.text(&mut fields).map(String::from);
    let (form, tier, flags) = (text()?, tier_named(&text()?), text()?);
    let function = function(parser, &mut fields)?;
    let exact = ExactCode { form, tier, flags, function, ..ExactCode::default() };
    parser.extras.code = CodeExtras(Some(Box::new(exact)));
    Some(())
}

pub(super) fn tier_named(name: &str) -> Tier {
    Tier::ALL.iter().find(|known| known.as_str() == name).copied().unwrap_or_default()
}

pub(super) fn function(parser: &mut Parser<'_>, fields: &mut Fields<'_>) -> Option<OwnedFunction> {
    Some(OwnedFunction {
        name: parser.dialect.text(fields)?.into(),
        id: FunctionId(fields.address()?),
        script: parser.dialect.text(fields)?.into(),
        line: fields.ordinal()?,
        column: fields.ordinal()?,
    })
}

fn positions(code: &mut ExactCode, mut fields: Fields<'_>) -> Option<()> {
    let info = SourceInfo::new().script(fields.index()?.map(ScriptId));
    let info = info.start(fields.ordinal()?).end(fields.ordinal()?);
    let mut positions = Vec::new();
    while fields.rest().is_some() {
        positions.push(Position::new(fields.number()?, point(&mut fields)?));
    }
    code.source = Some((info, positions));
    Some(())
}

fn point(fields: &mut Fields<'_>) -> Option<SourcePoint> {
    let point = SourcePoint::at_line(fields.ordinal()?).column(fields.ordinal()?);
    Some(point.offset(fields.index()?).inlining(fields.index()?))
}

fn shape_details(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let time = fields.time()?;
    let details = ShapeDetails::new(ShapeId(fields.address()?))
        .time(time)
        .dictionary(fields.next()? == b"1")
        .property_count(fields.number()?);
    let texts: Vec<_> = std::iter::from_fn(|| parser.dialect.text(&mut fields)).collect();
    let [instance_type, elements_kind, constructor, described @ ..] = &texts[..] else {
        return None;
    };
    let properties: Vec<_> = (described.as_chunks().0.iter())
        .map(|[name, stored]| {
            let known = Representation::ALL.iter().find(|known| known.as_str() == stored);
            Property::new(name).representation(known.copied().unwrap_or_default())
        })
        .collect();
    let details = details.instance_type(instance_type).elements_kind(elements_kind);
    parser.emit(details.constructor(constructor).properties(&properties))
}
