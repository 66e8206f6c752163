//! A flat copy of an event, for keeping it past its borrow. These bytes never leave the process.

use std::io;

use super::value::tag;
use super::{Arg, Phase, Scope, Sink, Thread, TraceEvent, Value};

/// Events stored back to back.
#[derive(Clone, Default)]
pub(crate) struct EventLog {
    bytes: Vec<u8>,
}

impl EventLog {
    pub(super) fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes) }
    }

    /// The size in bytes, which is also the position that the next event will have.
    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn push(&mut self, event: &TraceEvent<'_>) {
        encode(event, &mut self.bytes);
    }

    pub(super) fn at(&self, position: usize) -> Option<Decoded<'_>> {
        decode(self.bytes.get(position..)?)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Decoded<'_>> {
        let mut reader = Reader(&self.bytes);
        std::iter::from_fn(move || reader.event())
    }
}

impl Sink for EventLog {
    fn write(&mut self, event: &TraceEvent<'_>) -> io::Result<()> {
        self.push(event);
        Ok(())
    }
}

/// An event with the list of arguments that it borrows.
pub(super) struct Decoded<'a> {
    pub(super) head: TraceEvent<'a>,
    pub(super) args: Vec<Arg<'a>>,
}

impl Decoded<'_> {
    #[inline]
    pub(super) fn event(&self) -> TraceEvent<'_> {
        self.head.args(&self.args)
    }
}

const SCOPES: [Scope; 3] = [Scope::Thread, Scope::Process, Scope::Global];

pub(super) fn encode(event: &TraceEvent<'_>, out: &mut Vec<u8>) {
    let thread = event.thread.map(|thread| u64::from(thread.pid) << 32 | u64::from(thread.tid));
    let numbers =
        [thread, event.time_nanos, event.duration_nanos, event.id, event.context_id, event.bind_id];
    let present = bits(numbers.map(|number| number.is_some()));
    let switches = bits([event.flow_in, event.flow_out, event.binds_to_next]);
    out.extend_from_slice(&u32::from(event.phase.letter()).to_ne_bytes());
    out.extend_from_slice(&[present, switches, event.scope as u8]);
    for number in numbers.into_iter().flatten() {
        out.extend_from_slice(&number.to_ne_bytes());
    }
    put_text(event.category, out);
    put_text(event.name, out);
    put_args(event.args, out);
}

/// Reads the event at the start of `bytes`.
pub(super) fn decode(bytes: &[u8]) -> Option<Decoded<'_>> {
    Reader(bytes).event()
}

fn bits<const N: usize>(switches: [bool; N]) -> u8 {
    switches.iter().rfold(0, |bits, &on| bits << 1 | u8::from(on))
}

fn put_length(length: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(&(length as u32).to_ne_bytes());
}

fn put_text(text: &str, out: &mut Vec<u8>) {
    put_length(text.len(), out);
    out.extend_from_slice(text.as_bytes());
}

fn put_args(args: &[Arg<'_>], out: &mut Vec<u8>) {
    put_length(args.len(), out);
    for arg in args {
        put_text(&arg.name, out);
        put_value(&arg.value, out);
    }
}

fn put_value(value: &Value<'_>, out: &mut Vec<u8>) {
    let mut put_number = |tag, bytes: [u8; 8]| {
        out.push(tag);
        out.extend_from_slice(&bytes);
    };
    match value {
        Value::Int(number) => put_number(tag::INT, number.to_ne_bytes()),
        Value::Uint(number) => put_number(tag::UINT, number.to_ne_bytes()),
        Value::Double(number) => put_number(tag::DOUBLE, number.to_ne_bytes()),
        Value::Pointer(number) => put_number(tag::POINTER, number.to_ne_bytes()),
        Value::Null => out.push(tag::NULL),
        Value::Bool(on) => out.extend_from_slice(&[tag::BOOL, u8::from(*on)]),
        Value::Str(text) => {
            out.push(tag::STR);
            put_text(text, out);
        }
        Value::Array(items) => {
            out.push(tag::ARRAY);
            put_length(items.len(), out);
            items.iter().for_each(|item| put_value(item, out));
        }
        Value::Dict(entries) => {
            out.push(tag::DICT);
            put_args(entries, out);
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn event(&mut self) -> Option<Decoded<'a>> {
        let phase = Phase::from_letter(char::from_u32(u32::from_ne_bytes(self.take()?))?);
        let [present, switches, scope] = self.take()?;
        let [thread, time_nanos, duration_nanos, id, context_id, bind_id] =
            std::array::from_fn(|bit| {
                (present >> bit & 1 == 1).then(|| self.take().map(u64::from_ne_bytes)).flatten()
            });
        let [flow_in, flow_out, binds_to_next] =
            std::array::from_fn(|bit| switches >> bit & 1 == 1);
        let head = TraceEvent {
            phase,
            category: self.text()?,
            name: self.text()?,
            args: &[],
            thread: thread.map(|both| Thread::new((both >> 32) as u32, both as u32)),
            time_nanos,
            duration_nanos,
            id,
            context_id,
            bind_id,
            flow_in,
            flow_out,
            binds_to_next,
            scope: *SCOPES.get(usize::from(scope))?,
        };
        Some(Decoded { head, args: self.args()? })
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn length(&mut self) -> Option<usize> {
        Some(u32::from_ne_bytes(self.take()?) as usize)
    }

    fn text(&mut self) -> Option<&'a str> {
        let length = self.length()?;
        str::from_utf8(self.0.split_off(..length)?).ok()
    }

    fn args(&mut self) -> Option<Vec<Arg<'a>>> {
        (0..self.length()?).map(|_| Some(Arg::new(self.text()?, self.value()?))).collect()
    }

    fn value(&mut self) -> Option<Value<'a>> {
        let [tag] = self.take()?;
        Some(match tag {
            tag::NULL => Value::Null,
            tag::BOOL => Value::Bool(self.take()? == [1]),
            tag::INT => Value::Int(i64::from_ne_bytes(self.take()?)),
            tag::UINT => Value::Uint(u64::from_ne_bytes(self.take()?)),
            tag::DOUBLE => Value::Double(f64::from_ne_bytes(self.take()?)),
            tag::POINTER => Value::Pointer(u64::from_ne_bytes(self.take()?)),
            tag::STR => self.text()?.into(),
            tag::ARRAY => (0..self.length()?).map(|_| self.value()).collect::<Option<_>>()?,
            tag::DICT => Value::Dict(self.args()?),
            _ => return None,
        })
    }
}
