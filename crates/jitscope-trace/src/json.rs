//! Trace-event JSON: an array with one event on each line.
//!
//! The other form, `{"traceEvents":[...]}`, does not open in Perfetto when it is cut short.

use std::fmt;
use std::io::{self, Write};

use serde_json::to_writer as put_json;

use super::output::Output;
use super::{Arg, Phase, Scope, Sink, TraceEvent, Value};

/// Beyond this, JavaScript's numbers skip integers.
const MAX_EXACT_INTEGER: u64 = 1 << 53;

/// Writes trace-event JSON, for Chrome DevTools and Perfetto. It does its own buffering.
///
/// Perfetto opens the file at any point; DevTools needs [`finish`](Sink::finish). In arguments,
/// NaN, the infinities and integers beyond 2^53 are written as strings.
pub struct JsonWriter<W: Write> {
    output: Output<W>,
    separator: &'static [u8],
    finished: bool,
}

impl<W: Write> JsonWriter<W> {
    /// Starts a trace.
    pub fn new(destination: W) -> Self {
        let mut output = Output::new(destination);
        output.buffer.push(b'[');
        Self { output, separator: b"\n", finished: false }
    }
}

impl<W: Write> Sink for JsonWriter<W> {
    fn write(&mut self, event: &TraceEvent<'_>) -> io::Result<()> {
        self.output.buffer.extend_from_slice(std::mem::replace(&mut self.separator, b",\n"));
        put_event(event, &mut self.output.buffer)?;
        self.output.end_event()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        if !std::mem::replace(&mut self.finished, true) {
            self.output.buffer.extend_from_slice(b"\n]\n");
        }
        self.flush()
    }
}

impl<W: Write> fmt::Debug for JsonWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JsonWriter").finish_non_exhaustive()
    }
}

fn put_event(event: &TraceEvent<'_>, out: &mut Vec<u8>) -> io::Result<()> {
    let (thread, time) = event.place();
    let phase = if event.is_unfinished() { Phase::Begin } else { event.phase };
    put_json(key(out, r#"{"ph":"#), &phase.letter())?;
    put_text(key(out, r#","cat":"#), event.category)?;
    put_text(key(out, r#","name":"#), event.name)?;
    put_json(key(out, r#","pid":"#), &thread.pid)?;
    put_json(key(out, r#","tid":"#), &thread.tid)?;
    put_micros(key(out, r#","ts":"#), time)?;
    match (phase, event.duration_nanos, event.scope) {
        (Phase::Complete, Some(duration), _) => put_micros(key(out, r#","dur":"#), duration)?,
        (Phase::Instant, _, Scope::Thread) => out.write_all(br#","s":"t""#)?,
        (Phase::Instant, _, Scope::Process) => out.write_all(br#","s":"p""#)?,
        (Phase::Instant, _, Scope::Global) => out.write_all(br#","s":"g""#)?,
        (Phase::FlowEnd, ..) if !event.binds_to_next => out.write_all(br#","bp":"e""#)?,
        _ => {}
    }
    match (phase, event.id) {
        // Perfetto would mix up the plain ids of different processes.
        (Phase::AsyncBegin | Phase::AsyncInstant | Phase::AsyncEnd, Some(id)) => {
            write!(out, r#","id2":{{"local":"{id:#x}"}}"#)?;
        }
        (_, Some(id)) => write!(out, r#","id":"{id:#x}""#)?,
        (_, None) => {}
    }
    if let Some(id) = event.bind_id {
        let TraceEvent { flow_in, flow_out, .. } = event;
        write!(out, r#","bind_id":"{id:#x}","flow_in":{flow_in},"flow_out":{flow_out}"#)?;
    }
    out.write_all(br#","args":"#)?;
    if phase == Phase::Counter {
        put_series(event.args, out)?;
    } else {
        put_dict(event.args.iter().chain(&event.context_arg()), out)?;
    }
    out.write_all(b"}")
}

fn key<'o>(out: &'o mut Vec<u8>, text: &str) -> &'o mut Vec<u8> {
    out.extend_from_slice(text.as_bytes());
    out
}

/// Perfetto takes any quote after a backslash for an escaped one, and then refuses the file.
fn put_text(out: &mut Vec<u8>, text: &str) -> io::Result<()> {
    put_json(&mut *out, text)?;
    if text.ends_with('\\') {
        out.truncate(out.len() - br#"\""#.len());
        out.extend_from_slice(br#"u005c""#);
    }
    Ok(())
}

fn put_micros(out: &mut Vec<u8>, nanos: u64) -> io::Result<()> {
    put_json(&mut *out, &(nanos / 1000))?;
    let digit = |unit: u64| b'0' + (nanos / unit % 10) as u8;
    if !nanos.is_multiple_of(1000) {
        out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1)]);
    }
    Ok(())
}

/// Viewers reject a counter whose value is no finite number.
fn put_series(args: &[Arg<'_>], out: &mut Vec<u8>) -> io::Result<()> {
    put_dict(args.iter().filter(|arg| arg.value.is_plottable()), out)
}

fn put_dict<'a>(args: impl Iterator<Item = &'a Arg<'a>>, out: &mut Vec<u8>) -> io::Result<()> {
    out.push(b'{');
    for (index, arg) in args.enumerate() {
        put_text(key(out, if index == 0 { "" } else { "," }), &arg.name)?;
        put_value(&arg.value, key(out, ":"))?;
    }
    out.write_all(b"}")
}

pub(crate) fn put_value(value: &Value<'_>, out: &mut Vec<u8>) -> io::Result<()> {
    match *value {
        Value::Null => out.write_all(b"null")?,
        Value::Bool(on) => put_json(out, &on)?,
        Value::Int(n) if n.unsigned_abs() > MAX_EXACT_INTEGER => write!(out, r#""{n}""#)?,
        Value::Uint(n) if n > MAX_EXACT_INTEGER => write!(out, r#""{n}""#)?,
        Value::Int(n) => put_json(out, &n)?,
        Value::Uint(n) => put_json(out, &n)?,
        Value::Double(f64::INFINITY) => put_json(out, "Infinity")?,
        Value::Double(f64::NEG_INFINITY) => put_json(out, "-Infinity")?,
        Value::Double(n) if n.is_nan() => put_json(out, "NaN")?,
        Value::Double(n) => put_json(out, &n)?,
        Value::Pointer(addr) => write!(out, r#""{addr:#x}""#)?,
        Value::Str(ref text) => put_text(out, text)?,
        Value::Dict(ref entries) => put_dict(entries.iter(), out)?,
        Value::Array(ref items) => {
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                put_value(item, key(out, if index == 0 { "" } else { "," }))?;
            }
            out.push(b']');
        }
    }
    Ok(())
}
