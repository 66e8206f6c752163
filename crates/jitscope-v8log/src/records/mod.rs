//! One reader for each kind of record. A reader returns `None` for a broken record, and ignores
//! fields after the last that it knows.

mod about;
mod activity;
mod code;
mod deopt;
mod extras;
mod header;
mod host;
mod ic;
mod map;
mod map_details;
mod source;
mod tick;

pub(crate) use code::{is_name_end, is_unfinished};
use jitscope::Event;
use jitscope::event::SpanPhase;

use crate::parser::Reader;

pub(crate) fn reader_for(kind: &[u8]) -> Option<Reader> {
    Some(match kind {
        b"tick" => |p, _, f| tick::tick(p, f),

        b"v8-version" => |p, _, f| header::version(p, f),
        b"v8-platform" => |p, _, f| header::platform(p, f),
        b"shared-library" => |p, _, f| header::library(p, f),
        b"shared-library-end" => |p, _, _| p.emit(Event::LibrariesListed),
        b"profiler" => |p, _, f| header::profiler(p, f),

        b"code-creation" => |p, _, f| code::creation(p, f),
        b"code-move" => |p, _, f| code::moved(p, f),
        b"code-delete" => |p, _, f| code::deleted(p, f),
        b"code-moving-gc" => |p, _, _| p.emit(Event::MovingGcStarted),
        b"sfi-move" => |p, _, f| code::function_moved(p, f),
        b"snapshot-code-name" => |p, _, f| code::snapshot_name(p, f),
        b"code-disassemble" => |p, _, f| code::disassembly(p, f),
        b"code-disable-optimization" => |p, _, f| deopt::disabled(p, f),
        b"code-deopt" => |p, _, f| deopt::deopt(p, f),

        b"script-source" => |p, _, f| source::script_source(p, f),
        b"code-source-info" => |p, _, f| source::source_info(p, f),
        b"jitscope-recovered" => |p, _, f| source::recovered(p, f),
        b"script" => |p, _, f| source::script_step(p, f),
        b"script-details" => |p, _, f| source::script_details(p, f),

        b"map" => |p, _, f| map::change(p, f),
        b"map-create" => |p, _, f| map::create(p, f),
        b"map-move" => |p, _, f| map::moved(p, f),
        b"map-details" => |p, _, f| map_details::details(p, f),
        b"feedback-vector" => |p, _, f| ic::feedback_vector(p, f),

        b"function" => |p, _, f| activity::function_step(p, f),
        b"compilation-cache" => |p, _, f| activity::compilation_cache(p, f),
        b"timer-event-start" => |p, _, f| activity::timer(p, SpanPhase::Begin, f),
        b"timer-event-end" => |p, _, f| activity::timer(p, SpanPhase::End, f),
        b"timer-event" => |p, _, f| activity::timer(p, SpanPhase::Instant, f),
        b"current-time" => |p, _, mut f| p.emit(Event::ClockRead(f.time()?)),
        b"active-runtime-timer" => |p, _, f| activity::runtime_timer(p, f),
        b"scavenge" | b"markcompact" => activity::collection,
        b"new" | b"delete" => activity::allocation,
        b"heap-capacity" => |p, _, mut f| p.emit(Event::HeapCapacity(f.number()?)),
        b"heap-available" => |p, _, mut f| p.emit(Event::HeapAvailable(f.number()?)),

        // V8 has added kinds of inline cache before, all with the same fields.
        [b'A'..=b'Z', .., b'I', b'C'] if kind.iter().all(u8::is_ascii_alphabetic) => ic::transition,
        _ => {
            let own = kind.strip_prefix(b"jitscope-")?;
            extras::reader_for(own).or_else(|| about::reader_for(own))?
        }
    })
}
