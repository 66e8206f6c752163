use std::cmp::Reverse;
use std::{fmt, io, mem};

use foldhash::HashMap;

use super::codec::{Decoded, EventLog};
use super::{Phase, Sink, Thread, TraceEvent};

/// Tidies events from several sources, so that every viewer draws the same spans.
///
/// It holds all events in memory until [`finish`](Sink::finish), and then passes them on:
///
/// - in order of time, the longer of two spans that start together first. Perfetto's format has
///   no other way to say which encloses which.
/// - with each `Begin` and its `End` joined into one `Complete` event. DevTools mismatches pairs
///   from threads that run at once. An end with no begin, async or not, becomes an instant.
/// - with a span that partly overlaps an earlier one of its thread turned into an async span.
///   Perfetto would drop it, or swap the two ends.
/// - with an id of its own for an async span that partly overlaps another with the same id, as
///   those of Node's `console.time` can.
/// - with a new bind id for a flow that starts with a used one. V8 uses addresses as ids.
pub struct Sorter<S> {
    sink: S,
    log: EventLog,
    entries: Vec<Entry>,
    flows: Flows,
}

/// The id that the latest flow with each bind id was given, in each process and in any.
#[derive(Default)]
struct Flows(HashMap<(Option<u32>, u64), u64>);

struct Entry {
    position: usize,
    thread: Thread,
    time: u64,
    phase: Phase,
    /// [`UNFINISHED`] for an open span, and the start for what is no span.
    end_time: u64,
    /// Where the `End` that was joined to this `Begin` lies.
    end_position: Option<usize>,
    /// Replaces the id of an async span that does not nest with the others that have it.
    own_id: Option<u64>,
}

const UNFINISHED: u64 = u64::MAX;
/// Keeps the ids of displaced spans clear of counters and addresses that sources use as ids.
const DISPLACED_IDS: u64 = 0xd15 << 52;

impl<S: Sink> Sorter<S> {
    /// Wraps `sink`, which is finished along with the sorter.
    pub fn new(sink: S) -> Self {
        Self { sink, log: EventLog::default(), entries: Vec::new(), flows: Flows::default() }
    }

    /// The sink, for events that need no tidying and so need not be held.
    pub fn get_mut(&mut self) -> &mut S {
        &mut self.sink
    }

    fn pair_async(&self, entries: &mut [Entry]) {
        let mut stacks = HashMap::<_, Vec<(&str, &mut Entry)>>::default();
        for entry in entries {
            if !matches!(entry.phase, Phase::AsyncBegin | Phase::AsyncEnd) {
                continue;
            }
            let Some(Decoded { head, .. }) = self.log.at(entry.position) else { continue };
            let open = stacks.entry((entry.thread.pid, head.category, head.id)).or_default();
            if entry.phase == Phase::AsyncBegin {
                open.push((head.name, entry));
                continue;
            }
            let is_named = |name: &str| name == head.name || head.name.is_empty();
            let index = (open.iter().rposition(|it| is_named(it.0) && it.1.thread == entry.thread))
                .or_else(|| open.iter().rposition(|it| is_named(it.0)));
            match index.map(|index| (open.remove(index).1, index)) {
                None => entry.phase = Phase::AsyncInstant,
                Some((begin, index)) if index < open.len() => {
                    let id = Some(DISPLACED_IDS | begin.position as u64);
                    (begin.own_id, entry.own_id) = (id, id);
                }
                Some(_) => {}
            }
        }
    }

    fn pass_on(&mut self, entry: &Entry, nests: bool) -> io::Result<()> {
        let Some(mut decoded) = self.log.at(entry.position) else { return Ok(()) };
        if let Some(end) = entry.end_position.and_then(|position| self.log.at(position)) {
            decoded.args.extend(end.args);
        }
        let mut event = decoded.event().thread(entry.thread).time_nanos(entry.time);
        (event.phase, event.id) = (entry.phase, entry.own_id.or(event.id));
        event.bind_id = event.bind_id.map(|id| self.flows.id_for(id, &event, entry));
        if entry.phase != Phase::Complete {
            return self.sink.write(&event);
        }
        let end_time = Some(entry.end_time).filter(|&end| end != UNFINISHED);
        if nests {
            return self.sink.write(&event.duration_nanos(end_time.map(|end| end - entry.time)));
        }
        let event = event.id(DISPLACED_IDS | entry.position as u64).duration_nanos(None);
        self.sink.write(&TraceEvent { phase: Phase::AsyncBegin, ..event })?;
        let end = TraceEvent { phase: Phase::AsyncEnd, args: &[], ..event };
        end_time.map_or(Ok(()), |time| self.sink.write(&end.time_nanos(time)))
    }
}

impl<S: Sink> Sink for Sorter<S> {
    fn write(&mut self, event: &TraceEvent<'_>) -> io::Result<()> {
        let (thread, time) = event.place();
        let end_time = match (event.phase, event.duration_nanos) {
            (Phase::Complete, Some(duration)) => time.saturating_add(duration),
            (Phase::Complete | Phase::Begin, _) => UNFINISHED,
            _ => time,
        };
        let (position, phase) = (self.log.size(), event.phase);
        let (end_position, own_id) = (None, None);
        self.entries.push(Entry { position, thread, time, phase, end_time, end_position, own_id });
        self.log.push(event);
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        let mut entries = mem::take(&mut self.entries);
        entries.sort_by_key(|entry| entry.time);
        join_pairs(&mut entries);
        self.pair_async(&mut entries);
        entries.sort_by_key(|entry| (entry.time, Reverse(entry.end_time)));

        let mut enclosing_ends = HashMap::<Thread, Vec<u64>>::default();
        for entry in &entries {
            let ends = enclosing_ends.entry(entry.thread).or_default();
            while ends.pop_if(|end| *end <= entry.time).is_some() {}
            let nests = ends.last().is_none_or(|&end| entry.end_time <= end);
            if nests {
                ends.push(entry.end_time);
            }
            self.pass_on(entry, nests)?;
        }
        self.sink.finish()
    }
}

impl Flows {
    fn id_for(&mut self, id: u64, event: &TraceEvent<'_>, entry: &Entry) -> u64 {
        let keys = [(Some(entry.thread.pid), id), (None, id)];
        let latest = keys.iter().find_map(|key| self.0.get(key).copied());
        if event.flow_in || !event.flow_out {
            return latest.unwrap_or(id);
        }
        let fresh = if latest.is_some() { DISPLACED_IDS | entry.position as u64 } else { id };
        self.0.extend(keys.map(|key| (key, fresh)));
        fresh
    }
}

fn join_pairs(entries: &mut Vec<Entry>) {
    let mut open = HashMap::<Thread, Vec<&mut Entry>>::default();
    for entry in entries.iter_mut() {
        match entry.phase {
            Phase::Begin => {
                entry.phase = Phase::Complete;
                open.entry(entry.thread).or_default().push(entry);
            }
            Phase::End => match open.get_mut(&entry.thread).and_then(Vec::pop) {
                Some(begin) => {
                    begin.end_time = entry.time;
                    begin.end_position = Some(entry.position);
                }
                None => entry.phase = Phase::Instant,
            },
            _ => {}
        }
    }
    entries.retain(|entry| entry.phase != Phase::End);
}

impl<S> fmt::Debug for Sorter<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sorter").field("events", &self.entries.len()).finish_non_exhaustive()
    }
}
