//! Perfetto's protobuf format: a run of `TracePacket` messages that hold `TrackEvent`s.

mod proto;
mod sequence;
mod template;
mod tracks;

use std::fmt;
use std::io::{self, Write};

use foldhash::HashMap;

use super::event::{PROCESS_NAME, THREAD_NAME};
use super::output::Output;
use super::site::Edge;
use super::{Phase, Scope, Sink, Thread, TraceEvent, Value, packed};
use proto::{Message, legacy_event, track_event};
use sequence::{Names, Sequence};
use tracks::{Track, Tracks};

const SLICE_BEGIN: u64 = 1;
const SLICE_END: u64 = 2;
const INSTANT: u64 = 3;
const COUNTER: u64 = 4;

/// Past either bound, sequences are forgotten and start afresh, so memory stays bounded.
const MAX_IDLE_SEQUENCES: usize = 1024;
const MAX_NAME_BYTES: usize = 256 * 1024;

/// Writes Perfetto's protobuf format. It does its own buffering, and the file opens at any point.
///
/// Events may come in any order of time. Those with equal times keep their order, so of two spans
/// that start together, write the outer one first, or use a [`Sorter`](super::Sorter).
pub struct PerfettoWriter<W: Write> {
    output: Output<W>,
    sequences: Sequences,
    tracks: Tracks,
}

#[derive(Default)]
struct Sequences {
    /// The latest thread's sequence is kept out of the map, because events come in long runs from
    /// one thread.
    active: Option<(Thread, Sequence)>,
    idle: HashMap<Thread, Sequence>,
    last_id: u64,
}

impl<W: Write> PerfettoWriter<W> {
    /// Starts a trace.
    pub fn new(destination: W) -> Self {
        let output = Output::new(destination);
        Self { output, sequences: Sequences::default(), tracks: Tracks::default() }
    }

    /// Writes a slice boundary or an instant, on the thread's own track if there is no `track`.
    fn put_slice(&mut self, event: &TraceEvent<'_>, kind: u64, track: Option<Track<'_>>) {
        let (thread, time) = event.place();
        let out = &mut self.output.buffer;
        let track_uuid = track.map(|track| {
            let name = matches!(track, Track::Async { .. }).then_some(event.name);
            self.tracks.uuid(track, name, out)
        });
        let sequence = self.sequences.of(thread, &mut self.tracks, out);
        sequence.put_event(time, out, |message, names| {
            put_slice_fields(event, kind, message, names);
            if let Some(uuid) = track_uuid {
                message.uint(track_event::TRACK_UUID, uuid);
            }
        });
    }

    fn put_any(&mut self, event: &TraceEvent<'_>) {
        let (thread, time) = event.place();
        let event = &event.thread(thread).time_nanos(time);
        let by_id = Track::Async { pid: thread.pid, category: event.category, id: event.id };
        let process = Track::Process(thread.pid);
        let (kind, track) = match (event.phase, event.scope) {
            (Phase::Begin | Phase::Complete, _) => (SLICE_BEGIN, None),
            (Phase::End, _) => (SLICE_END, None),
            (Phase::AsyncBegin, _) => (SLICE_BEGIN, Some(by_id)),
            (Phase::AsyncInstant, _) => (INSTANT, Some(by_id)),
            (Phase::AsyncEnd, _) => (SLICE_END, Some(by_id)),
            (Phase::Counter, _) => return self.put_counter(event),
            (Phase::FlowStart | Phase::FlowStep | Phase::FlowEnd, _) => {
                return self.put_flow(event);
            }
            (Phase::Metadata, _) => match event.name {
                PROCESS_NAME => return self.put_name(process, event),
                THREAD_NAME => return self.put_name(Track::Thread(thread), event),
                // Metadata often has no time, and an instant at zero would stretch the timeline.
                _ if time == 0 => return,
                _ => (INSTANT, Some(process)),
            },
            (_, Scope::Thread) => (INSTANT, None),
            (_, Scope::Process) => (INSTANT, Some(process)),
            (_, Scope::Global) => (INSTANT, Some(Track::Global)),
        };
        self.put_slice(event, kind, track);
        if let (Phase::Complete, Some(duration)) = (event.phase, event.duration_nanos) {
            let end = TraceEvent::new(Phase::End, "", "").thread(thread);
            self.put_slice(&end.time_nanos(time.saturating_add(duration)), SLICE_END, None);
        }
    }

    fn put_counter(&mut self, event: &TraceEvent<'_>) {
        let (thread, time) = event.place();
        let out = &mut self.output.buffer;
        for arg in event.args.iter().filter(|arg| arg.value.is_plottable()) {
            let TraceEvent { name, id, .. } = *event;
            let track = Track::Counter { pid: thread.pid, name, id, series: &arg.name };
            let uuid = self.tracks.uuid(track, None, out);
            self.sequences.of(thread, &mut self.tracks, out).put_event(time, out, |message, _| {
                message.uint(track_event::TYPE, COUNTER);
                message.uint(track_event::TRACK_UUID, uuid);
                put_counter_value(&arg.value, message);
            });
        }
    }

    /// Only the legacy form attaches to the enclosing slice, whose packet is already written.
    fn put_flow(&mut self, event: &TraceEvent<'_>) {
        let (thread, time) = event.place();
        let out = &mut self.output.buffer;
        self.sequences.of(thread, &mut self.tracks, out).put_event(time, out, |message, names| {
            names.put_title(event.category, event.name, message);
            message.nested(track_event::LEGACY_EVENT, |legacy| {
                legacy.uint(legacy_event::PHASE, event.phase.letter().into());
                legacy.uint(legacy_event::UNSCOPED_ID, event.id.unwrap_or_default());
                legacy.uint(legacy_event::BIND_TO_ENCLOSING, (!event.binds_to_next).into());
            });
        });
    }

    fn put_name(&mut self, track: Track<'_>, event: &TraceEvent<'_>) {
        let name = event.args.iter().find(|arg| arg.name == "name");
        if let Some(Value::Str(name)) = name.map(|arg| &arg.value) {
            self.tracks.describe(track, Some(name), &mut self.output.buffer);
        }
    }
}

fn put_slice_fields(
    event: &TraceEvent<'_>,
    kind: u64,
    message: &mut Message<'_>,
    names: &mut Names,
) {
    message.uint(track_event::TYPE, kind);
    if kind != SLICE_END {
        names.put_title(event.category, event.name, message);
    }
    for arg in event.args {
        names.put_arg(track_event::ANNOTATIONS, arg, message);
    }
    if let Some(arg) = event.context_arg() {
        names.put_arg(track_event::ANNOTATIONS, &arg, message);
    }
    // With `terminating_flow_ids`, only the first of the spans that one job starts gets an arrow.
    if let Some(id) = event.bind_id.filter(|_| event.flow_in || event.flow_out) {
        message.nested(track_event::LEGACY_EVENT, |legacy| {
            legacy.uint(legacy_event::BIND_ID, id);
            let direction = u64::from(event.flow_out) << 1 | u64::from(event.flow_in);
            legacy.uint(legacy_event::FLOW_DIRECTION, direction);
        });
    }
}

fn put_counter_value(value: &Value<'_>, message: &mut Message<'_>) {
    let double = match *value {
        Value::Int(n) => return message.uint(track_event::COUNTER_VALUE, n.cast_unsigned()),
        Value::Uint(n) => n as f64,
        Value::Double(n) => n,
        _ => return,
    };
    message.fixed64(track_event::DOUBLE_COUNTER_VALUE, double.to_bits());
}

impl Sequences {
    fn of(&mut self, thread: Thread, tracks: &mut Tracks, out: &mut Vec<u8>) -> &mut Sequence {
        let usable = |(owner, sequence): &(Thread, Sequence)| {
            *owner == thread && sequence.names.bytes < MAX_NAME_BYTES
        };
        if !self.active.as_ref().is_some_and(usable) {
            self.switch_to(thread);
        }
        let start = || {
            self.last_id += 1;
            let track_uuid = tracks.uuid(Track::Thread(thread), None, out);
            (thread, Sequence::start(self.last_id, track_uuid, out))
        };
        &mut self.active.get_or_insert_with(start).1
    }

    #[cold]
    fn switch_to(&mut self, thread: Thread) {
        if self.idle.len() >= MAX_IDLE_SEQUENCES {
            self.idle.clear();
        }
        self.idle.extend(self.active.take().filter(|(_, old)| old.names.bytes < MAX_NAME_BYTES));
        self.active = self.idle.remove_entry(&thread);
    }
}

impl<W: Write> Sink for PerfettoWriter<W> {
    fn write(&mut self, event: &TraceEvent<'_>) -> io::Result<()> {
        self.put_any(event);
        self.output.end_event()
    }

    fn write_edges(&mut self, thread: Thread, edges: &[Edge], mut packed: &[u8]) -> io::Result<()> {
        let out = &mut self.output.buffer;
        let sequence = self.sequences.of(thread, &mut self.tracks, out);
        for &edge in edges {
            if let Some(begins) = edge.begins.filter(|begins| begins.packed_bytes > 0) {
                let values = edge.take_values(&mut packed);
                sequence.put_event(edge.time, out, |message, names| {
                    message.uint(track_event::TYPE, SLICE_BEGIN);
                    names.put_site(begins, packed::unpack(values), message);
                });
                continue;
            }
            // Template 0 is the end of a span.
            let template = edge.begins.map_or(0, |begins| begins.id.0 as usize + 1);
            sequence.put_repeated_event(template, edge.time, out, |message, names| {
                let kind = if edge.begins.is_some() { SLICE_BEGIN } else { SLICE_END };
                put_slice_fields(&edge.event(thread), kind, message, names);
            });
        }
        self.output.end_event()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    fn wants_open_spans(&self) -> bool {
        true
    }
}

impl<W: Write> fmt::Debug for PerfettoWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PerfettoWriter").finish_non_exhaustive()
    }
}
