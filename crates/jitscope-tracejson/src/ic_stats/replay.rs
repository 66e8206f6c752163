//! One thread's records as events. A record names its function and has no address, so each
//! function is given a few bytes of made-up code for its misses to point into.

use jitscope::Event;
use jitscope::clock::Timestamp;
use jitscope::event::*;
use jitscope::trace::Thread;
use rustc_hash::FxHashSet;

use super::table::Table;

const CODE_BYTES: u32 = 16;
/// V8 11.3, in Node 20, counts columns from 0, and 12.4, in Node 22, from 1.
const FIRST_V8_WITH_COLUMNS_FROM_1: u32 = 12;

/// The records of one `V8.ICStats` event.
pub(super) struct Batch {
    pub time_nanos: u64,
    pub is_by_v8: bool,
    /// Places in the table.
    pub records: Box<[u32]>,
}

/// The records of one thread of an [`IcStats`](crate::IcStats).
pub struct IcThread<'a> {
    pub(super) table: &'a Table,
    pub(super) v8_version: Option<&'a String>,
    pub(super) start_nanos: Option<u64>,
    pub(super) thread: Thread,
    pub(super) batches: &'a [Batch],
}

impl IcThread<'_> {
    /// Which thread it is.
    pub fn thread(&self) -> Thread {
        self.thread
    }

    /// Passes on the records, each with the time of its batch from the trace's first event.
    pub fn replay(&self, mut sink: impl FnMut(&Event<'_>)) {
        let Self { table, v8_version: version, start_nanos, .. } = *self;
        if let Some(version) = version {
            sink(&Engine::new("V8", version).into());
        }
        let major = version.and_then(|version| version.split('.').next()?.parse::<u32>().ok());
        let is_old_v8 = major.is_some_and(|major| major < FIRST_V8_WITH_COLUMNS_FROM_1);

        let mut introduced = FxHashSet::default();
        for batch in self.batches {
            let time = Timestamp((batch.time_nanos - start_nanos.unwrap_or(0)) / 1000);
            for record in batch.records.iter().map(|&place| table.record(place)) {
                let start =
                    record.function.map_or(0, |n| (u64::from(n) + 1) * u64::from(CODE_BYTES));
                if let Some(function) = record.function.filter(|&it| introduced.insert(it)) {
                    let (name, script) = table.function(function);
                    // The thread's CPU profile numbers its functions from the other end.
                    let what = Description::Function(
                        Function::new(FunctionId(!start), name).script(script),
                    );
                    sink(&Code::new(CodeAddr(start), CODE_BYTES, CodeTag::Js, what).into());
                }
                let (kind, (old, new)) =
                    (IcKind::from_spelling(table.text(record.kind)), record.states);
                let ic = IcTransition::new(kind, CodeAddr(start + 1), old, new)
                    .time(time)
                    .line(record.line)
                    .column(record.column.saturating_add((batch.is_by_v8 && is_old_v8).into()))
                    .modifier(table.text(record.modifier))
                    .shape(record.shape);
                sink(&ic.into());
            }
        }
    }
}
