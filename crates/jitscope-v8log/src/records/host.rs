//! The `jitscope-…` records of what the runtime around a VM does. `docs/log-format.md` lists their
//! fields.

use std::time::Duration;

use jitscope::Event;
use jitscope::event::*;
use jitscope::reading::MAX_FRAMES;

use crate::fields::Fields;
use crate::parser::{Parser, Reader};

#[expect(clippy::redundant_closure, reason = "a variant takes only one lifetime")]
pub(super) fn reader_for(kind: &[u8]) -> Option<Reader> {
    Some(match kind {
        b"loop" => |p, _, mut f| p.emit(LoopWatch::new(f.time()?).is_starting(f.next()? == b"1")),
        b"turn" => |p, _, mut f| p.emit(Turn::new(f.time()?, micros(&mut f)?, f.number()?)),
        b"request" => |p, _, mut f| {
            let (id, time, queued) = (f.number()?, f.time()?, micros(&mut f)?);
            let (method, path) = (p.dialect.text(&mut f)?, p.dialect.text(&mut f)?);
            p.emit(Request::new(id, time, &method, &path).queued(queued))
        },
        b"served" => |p, _, mut f| {
            let work = RequestWork::new(f.number()?, f.time()?, micros(&mut f)?);
            p.emit(work.backlog(micros(&mut f)?))
        },
        b"response" => |p, _, mut f| p.emit(Response::new(f.number()?, f.time()?)),
        b"module" => |p, _, f| mark(p, f, |mark| Event::ModuleCompiled(mark)),
        b"job" => |p, _, f| mark(p, f, |mark| Event::JobQueued(mark)),
        b"cpu" => |p, _, mut f| {
            let user = p.dialect.text(&mut f)?;
            let used = CpuUse::new(CpuUser::from_spelling(&user), f.time()?, micros(&mut f)?);
            let (thread, name) = (f.number()?, p.dialect.text(&mut f)?);
            p.emit(used.thread(thread).thread_name(&name).frames(&frames(f)?))
        },
        b"storm" => |p, _, mut f| {
            let name = p.dialect.text(&mut f)?;
            let storm = Storm::from_spelling(&name);
            p.dialect.has_lost_shapes |= matches!(storm, Storm::Shapes | Storm::Code);
            p.emit(storm)
        },
        _ => return None,
    })
}

fn micros(fields: &mut Fields<'_>) -> Option<Duration> {
    fields.number().map(Duration::from_micros)
}

fn mark(
    parser: &mut Parser<'_>,
    mut fields: Fields<'_>,
    event: fn(Mark<'_>) -> Event<'_>,
) -> Option<()> {
    let (time, name) = (fields.time()?, parser.dialect.text(&mut fields)?);
    parser.emit(event(Mark::new(&name, time, &frames(fields)?)))
}

fn frames(mut fields: Fields<'_>) -> Option<Vec<CodeAddr>> {
    let addresses = std::iter::from_fn(|| fields.rest().is_some().then(|| fields.code_addr()));
    addresses.take(MAX_FRAMES).collect()
}
