//! One thread's packets. They share interned names, a default track and an incremental clock,
//! which brings a span down to about 30 bytes.

use foldhash::HashMap;

use super::proto::*;
use super::template::Template;
use crate::site::SpanStart;
use crate::{Arg, Phase, Value};

const MONOTONIC_CLOCK: u64 = 3;
/// The first of the ids that each sequence may define for itself.
const INCREMENTAL_CLOCK: u64 = 64;
const STATE_CLEARED: u64 = 1;
const NEEDS_STATE: u64 = 2;

pub(super) struct Sequence {
    id: u64,
    time: u64,
    templates: Vec<Option<Template>>,
    pub(super) names: Names,
}

/// The texts that a sequence has given numbers to.
#[derive(Default)]
pub(super) struct Names {
    categories: HashMap<Box<str>, u64>,
    events: HashMap<Box<str>, u64>,
    annotations: HashMap<Box<str>, u64>,
    /// For each call site that has been seen, this holds the interned ids of its category, its name
    /// and its arguments' names.
    sites: Vec<Box<[u64]>>,
    /// The entries that the current packet must introduce, encoded.
    fresh: Vec<u8>,
    /// Roughly the memory that the tables take.
    pub(super) bytes: usize,
}

impl Sequence {
    pub(super) fn start(id: u64, track_uuid: u64, out: &mut Vec<u8>) -> Self {
        Message(out).nested(trace::PACKET, |packet| {
            packet.uint(packet::SEQUENCE_ID, id);
            packet.uint(packet::SEQUENCE_FLAGS, STATE_CLEARED);
            packet.nested(packet::DEFAULTS, |defaults| {
                defaults.uint(packet_defaults::CLOCK_ID, INCREMENTAL_CLOCK);
                defaults.nested(packet_defaults::TRACK_EVENT, |event| {
                    event.uint(track_event::TRACK_UUID, track_uuid);
                });
            });
            // Both clocks start at zero, because an event may be earlier than the one before it,
            // but a clock snapshot may not.
            packet.nested(packet::CLOCK_SNAPSHOT, |snapshot| {
                snapshot.uint(clock_snapshot::PRIMARY_CLOCK, MONOTONIC_CLOCK);
                for id in [MONOTONIC_CLOCK, INCREMENTAL_CLOCK] {
                    snapshot.nested(clock_snapshot::CLOCKS, |clock| {
                        clock.uint(clock::ID, id);
                        clock.uint(clock::TIMESTAMP, 0);
                        clock.uint(clock::IS_INCREMENTAL, (id == INCREMENTAL_CLOCK).into());
                    });
                }
            });
        });
        Self { id, time: 0, templates: Vec::new(), names: Names::default() }
    }

    /// Writes a packet with the track event that `fill` gives.
    pub(super) fn put_event(
        &mut self,
        time: u64,
        out: &mut Vec<u8>,
        fill: impl Fn(&mut Message<'_>, &mut Names),
    ) {
        Message(out).nested(trace::PACKET, |packet| {
            packet.uint(packet::SEQUENCE_ID, self.id);
            packet.uint(packet::SEQUENCE_FLAGS, NEEDS_STATE);
            packet.nested(packet::TRACK_EVENT, |event| fill(event, &mut self.names));
            if !self.names.fresh.is_empty() {
                packet.nested(packet::INTERNED_DATA, |data| data.0.append(&mut self.names.fresh));
            }
            if let Some(delta) = time.checked_sub(self.time) {
                packet.uint(packet::TIMESTAMP, delta);
                self.time = time;
            } else {
                packet.uint(packet::CLOCK_ID, MONOTONIC_CLOCK);
                packet.uint(packet::TIMESTAMP, time);
            }
        });
    }

    /// Like `put_event`, for a short event that is the same whenever `template` is.
    #[inline]
    pub(super) fn put_repeated_event(
        &mut self,
        template: usize,
        time: u64,
        out: &mut Vec<u8>,
        fill: impl Fn(&mut Message<'_>, &mut Names),
    ) {
        match (self.templates.get(template), time.checked_sub(self.time)) {
            (Some(Some(template)), Some(delta)) => {
                template.put(delta, out);
                self.time = time;
            }
            _ => self.put_and_learn(template, time, out, fill),
        }
    }

    #[cold]
    #[inline(never)]
    fn put_and_learn(
        &mut self,
        template: usize,
        time: u64,
        out: &mut Vec<u8>,
        fill: impl Fn(&mut Message<'_>, &mut Names),
    ) {
        self.put_event(time, out, &fill);
        // The event's names were interned by its first packet, so the template need not repeat
        // them.
        let mut packet = Vec::new();
        self.put_event(self.time, &mut packet, fill);
        self.templates.resize(self.templates.len().max(template + 1), None);
        self.templates[template] = Some(Template::of(&packet));
    }
}

impl Names {
    pub(super) fn put_title(&mut self, category: &str, name: &str, event: &mut Message<'_>) {
        event.uint(track_event::CATEGORY_IIDS, self.intern(interned::CATEGORIES, category));
        event.uint(track_event::NAME_IID, self.intern(interned::EVENT_NAMES, name));
    }

    /// Writes a site's title and arguments without looking up any text.
    #[inline]
    pub(super) fn put_site<'v>(
        &mut self,
        begins: SpanStart,
        values: impl Iterator<Item = Value<'v>>,
        event: &mut Message<'_>,
    ) {
        let index = begins.id.0 as usize;
        if self.sites.get(index).is_none_or(|iids| iids.is_empty()) {
            self.learn_site(begins);
        }
        let [category, name, arg_names @ ..] = &*self.sites[index] else { return };
        event.uint(track_event::CATEGORY_IIDS, *category);
        event.uint(track_event::NAME_IID, *name);
        for (&name, value) in arg_names.iter().zip(values) {
            event.nested(track_event::ANNOTATIONS, |message| {
                message.uint(annotation::NAME_IID, name);
                put_flat_value(&value, message);
            });
        }
    }

    #[cold]
    fn learn_site(&mut self, SpanStart { id, site, .. }: SpanStart) {
        let (event, index) = (site.event(Phase::Begin), id.0 as usize);
        let title = [(interned::CATEGORIES, event.category), (interned::EVENT_NAMES, event.name)];
        let args = site.arg_names.iter().map(|&name| (interned::ANNOTATION_NAMES, name));
        let iids =
            title.into_iter().chain(args).map(|(kind, text)| self.intern(kind, text)).collect();
        self.sites.resize(self.sites.len().max(index + 1), Box::default());
        self.sites[index] = iids;
    }

    pub(super) fn put_arg(&mut self, field: u32, arg: &Arg<'_>, parent: &mut Message<'_>) {
        parent.nested(field, |message| {
            message.uint(annotation::NAME_IID, self.intern(interned::ANNOTATION_NAMES, &arg.name));
            self.put_value(&arg.value, message);
        });
    }

    fn put_value(&mut self, value: &Value<'_>, message: &mut Message<'_>) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| {
                message.nested(annotation::ARRAY_VALUES, |message| self.put_value(item, message));
            }),
            Value::Dict(entries) => {
                for entry in entries {
                    self.put_arg(annotation::DICT_ENTRIES, entry, message);
                }
            }
            flat => put_flat_value(flat, message),
        }
    }

    fn intern(&mut self, kind: u32, text: &str) -> u64 {
        match self.table(kind).get(text) {
            Some(&iid) => iid,
            None => self.introduce(kind, text),
        }
    }

    #[cold]
    fn introduce(&mut self, kind: u32, text: &str) -> u64 {
        let table = self.table(kind);
        let iid = table.len() as u64 + 1;
        table.insert(text.into(), iid);
        self.bytes += text.len() + size_of::<(Box<str>, u64)>();
        Message(&mut self.fresh).nested(kind, |entry| {
            entry.uint(interned_name::IID, iid);
            entry.text(interned_name::NAME, text);
        });
        iid
    }

    fn table(&mut self, kind: u32) -> &mut HashMap<Box<str>, u64> {
        match kind {
            interned::CATEGORIES => &mut self.categories,
            interned::EVENT_NAMES => &mut self.events,
            _ => &mut self.annotations,
        }
    }
}

#[inline]
fn put_flat_value(value: &Value<'_>, message: &mut Message<'_>) {
    match value {
        Value::Bool(on) => message.uint(annotation::BOOL, u64::from(*on)),
        Value::Int(number) => message.uint(annotation::INT, number.cast_unsigned()),
        Value::Uint(number) => message.uint(annotation::UINT, *number),
        Value::Double(number) => message.fixed64(annotation::DOUBLE, number.to_bits()),
        Value::Pointer(addr) => message.uint(annotation::POINTER, *addr),
        Value::Str(text) => message.text(annotation::STRING, text),
        // The format has no null, and one given as JSON crashes the trace processor.
        _ => message.text(annotation::STRING, "null"),
    }
}
