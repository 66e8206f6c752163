//! Code events and deopts, as instants.

use std::io;

use jitscope_core::Event;
use jitscope_core::event::{Code, CodeAddr, Deopt, Description, SourceFrame};
use jitscope_core::internal::AddrKind;

use super::track::{Topic, Track};
use crate::code_index::CodeIndex;
use crate::{Arg, Phase};

/// `index` must not have seen the event yet.
pub(super) fn write(
    event: &Event<'_>,
    time: Option<u64>,
    index: &CodeIndex,
    track: &mut Track<'_>,
) -> io::Result<()> {
    let topic = match event {
        Event::Deoptimized(_)
        | Event::OptimizationDisabled(_)
        | Event::CompileAborted(_)
        | Event::SideExited(_) => Topic::Deopt,
        _ => Topic::Code,
    };
    if !track.wants(topic) {
        return Ok(());
    }
    let name_at = |addr: CodeAddr| {
        Arg::new("name", index.find(addr, AddrKind::Running).map(|it| &it.code.frame().name))
    };
    let (name, args) = match *event {
        Event::CodeCreated(code) if !code.made_up => ("code created", describe_code(code)),
        Event::CallbackCreated(callback) => ("code created", describe_code(callback.as_code())),
        Event::CodeMoved(moved) => {
            let (from, to) = (Arg::new("from", moved.from), Arg::new("to", moved.to));
            ("code moved", vec![name_at(moved.from), from, to])
        }
        Event::CodeDeleted(deleted) => {
            ("code deleted", vec![name_at(deleted.addr), Arg::new("address", deleted.addr)])
        }
        Event::Deoptimized(deopt) => ("deopt", describe_deopt(deopt, index)),
        Event::OptimizationDisabled(it) => {
            let args = vec![Arg::new("name", it.function), Arg::new("reason", it.reason)];
            ("optimization disabled", args)
        }
        Event::CompileAborted(it) => ("compilation aborted", describe_setback(it.place, it.reason)),
        Event::SideExited(it) => {
            let mut args = describe_setback(it.place, it.reason);
            args.push(Arg::new("count", it.count));
            ("side exits", args)
        }
        _ => return Ok(()),
    };
    track.write(track.event(topic, Phase::Instant, name, time).args(&args))
}

fn describe_code(code: Code<'_>) -> Vec<Arg<'_>> {
    let mut args = match code.description {
        Description::Function(function) => vec![
            Arg::new("name", function.name),
            Arg::new("script", function.script),
            Arg::new("line", function.line),
            Arg::new("tier", code.tier.as_str()),
        ],
        other => vec![Arg::new("name", other.to_string())],
    };
    args.extend([
        Arg::new("tag", code.tag.as_str()),
        Arg::new("address", code.addr),
        Arg::new("size", code.size),
    ]);
    args
}

fn describe_setback<'a>(place: SourceFrame<'a>, reason: &'a str) -> Vec<Arg<'a>> {
    vec![
        Arg::new("name", place.function.name),
        Arg::new("reason", reason),
        Arg::new("script", place.function.script),
        Arg::new("line", place.line),
    ]
}

fn describe_deopt<'a>(deopt: Deopt<'a>, index: &'a CodeIndex) -> Vec<Arg<'a>> {
    let frame = index.find(deopt.code, AddrKind::Running).and_then(|mut place| {
        place.spot = deopt.source.into();
        place.frames().next()
    });
    let (script, line, column) = match deopt.locations.first() {
        Some(location) => (Some(location.script), location.line, location.column),
        None => (frame.map(|frame| &*frame.script), deopt.source.line, deopt.source.column),
    };
    vec![
        Arg::new("name", frame.map(|frame| &frame.name)),
        Arg::new("kind", deopt.kind.as_str()),
        Arg::new("reason", deopt.reason),
        Arg::new("script", script),
        Arg::new("line", line),
        Arg::new("column", column),
    ]
}
