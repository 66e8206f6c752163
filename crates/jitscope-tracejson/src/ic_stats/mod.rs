//! The `V8.ICStats` events of a trace, as the events that a V8 log would have given.

mod replay;
mod table;

use std::collections::BTreeMap;
use std::io::Read;

use jitscope::ic_stats::EVENT_NAME;
use jitscope::reading::{FilePosition, Tally};
use jitscope::trace::Thread;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::event::JsonEvent;
use crate::split::{Piece, Splitter};
use crate::{BROKEN_EVENT, BROKEN_IC_RECORD, CUT_OFF, NOT_AN_EVENT, ProfilePiece, ReadError};
use replay::Batch;
pub use replay::IcThread;
use table::Table;

/// The inline-cache records of a trace.
///
/// They cannot be passed on as they come: threads take turns in the file, and Node gives its
/// version, which decides how columns count, at the end. So each distinct record is kept once, and
/// each occurrence takes four bytes.
#[derive(Default)]
pub struct IcStats {
    table: Table,
    threads: BTreeMap<Thread, Vec<Batch>>,
    v8_versions: BTreeMap<u32, String>,
    thread_names: BTreeMap<Thread, String>,
    start_nanos: Option<u64>,
    records: Tally,
}

#[derive(Deserialize)]
struct BatchArgs<'a> {
    #[serde(borrow, rename = "ic-stats")]
    stats: BatchData<'a>,
}

#[derive(Deserialize)]
struct BatchData<'a> {
    #[serde(borrow)]
    data: Vec<&'a RawValue>,
}

impl IcStats {
    /// Reads a trace that V8 or jitscope wrote. Of a batch that is cut short, the whole records count.
    pub fn read(trace: impl Read) -> Result<Self, ReadError> {
        Self::read_with_profiles(trace, |_| false)
    }

    /// Also offers each piece of a CPU profile to `take`, which says whether it could read it. A
    /// trace that has such pieces need have no IC statistics.
    pub fn read_with_profiles(
        trace: impl Read,
        mut take: impl FnMut(ProfilePiece<'_>) -> bool,
    ) -> Result<Self, ReadError> {
        let (mut splitter, mut stats) = (Splitter::new(trace), Self::default());
        let mut has_profile = false;
        let mut take = |piece: ProfilePiece<'_>| {
            let is_taken = take(piece);
            has_profile |= is_taken;
            is_taken
        };
        while let Some((offset, piece)) = splitter.next()? {
            let skipped = match piece {
                Piece::Whole(text) => {
                    stats.add(text, offset, &mut take).is_none().then_some(BROKEN_EVENT)
                }
                Piece::CutOff(text) => {
                    stats.add(text, offset, &mut |_| false);
                    Some(CUT_OFF)
                }
                Piece::Stray => Some(NOT_AN_EVENT),
            };
            if let Some(reason) = skipped {
                stats.records.total += 1;
                stats.records.skip(reason, 1, FilePosition::Byte(offset));
            }
        }
        stats.records.cut_short = splitter.cut_short();
        let is_all_damaged = stats.start_nanos.is_none() && stats.records.total > 0;
        match stats.table.is_empty() && !has_profile {
            false => Ok(stats),
            true if is_all_damaged => Err(ReadError::NoWholeEvent),
            true => Err(ReadError::NoIcStats),
        }
    }

    /// The threads that have records, by process and thread id.
    pub fn threads(&self) -> impl Iterator<Item = IcThread<'_>> {
        self.threads.iter().map(|(&thread, batches)| IcThread {
            table: &self.table,
            v8_version: self.v8_versions.get(&thread.pid),
            start_nanos: self.start_nanos,
            thread,
            batches,
        })
    }

    /// What the trace calls a thread.
    pub fn thread_name(&self, thread: Thread) -> Option<&str> {
        self.thread_names.get(&thread).map(String::as_str)
    }

    /// The account of the IC records. An event that could not be read counts as one.
    pub fn records(&self) -> &Tally {
        &self.records
    }

    /// Whether V8 wrote any of the batches, in which case up to 4,095 later records are missing.
    pub fn is_by_v8(&self) -> bool {
        self.threads.values().flatten().any(|batch| batch.is_by_v8)
    }

    fn add(
        &mut self,
        text: &[u8],
        offset: u64,
        take: &mut dyn FnMut(ProfilePiece<'_>) -> bool,
    ) -> Option<()> {
        let event = JsonEvent::parse(text)?;
        if event.is_metadata() {
            self.note_version(&event);
            self.note_thread_name(&event);
            return Some(());
        }
        let time_nanos = event.time_nanos();
        self.start_nanos = Some(self.start_nanos.unwrap_or(time_nanos).min(time_nanos));
        if let Some(piece) = ProfilePiece::of(&event) {
            return take(piece).then_some(());
        }
        if event.name != EVENT_NAME {
            return Some(());
        }
        let data = event.args::<BatchArgs<'_>>()?.stats.data;
        self.records.total += data.len() as u64;
        let add_record = |record: &RawValue| {
            let place = self.table.add(record.get());
            if place.is_none() {
                self.records.skip(BROKEN_IC_RECORD, 1, FilePosition::Byte(offset));
            }
            place
        };
        let records = data.into_iter().filter_map(add_record).collect();
        let batch = Batch { time_nanos, is_by_v8: event.is_by_v8(), records };
        self.threads.entry(event.thread()).or_default().push(batch);
        Some(())
    }

    fn note_thread_name(&mut self, metadata: &JsonEvent<'_>) {
        if metadata.name == "thread_name"
            && let Some(args) = metadata.args::<serde_json::Value>()
            && let Some(name) = args["name"].as_str()
        {
            self.thread_names.insert(metadata.thread(), name.into());
        }
    }

    fn note_version(&mut self, metadata: &JsonEvent<'_>) {
        if metadata.name == "node"
            && let Some(args) = metadata.args::<serde_json::Value>()
            && let Some(version) = args["process"]["versions"]["v8"].as_str()
        {
            self.v8_versions.insert(metadata.thread().pid, version.into());
        }
    }
}
