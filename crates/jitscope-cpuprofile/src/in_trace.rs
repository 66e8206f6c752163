//! The CPU profiles in a trace of Chrome or Node. Each comes in chunks, with the nodes that are new
//! and the samples since the last.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use jitscope::Event;
use jitscope::event::ThreadName;
use jitscope::reading::{FilePosition, Tally};
use serde::Deserialize;

use crate::ReadError;
use crate::file::{File, Node};

/// Gathers the chunks of a trace, which may come in any order.
#[derive(Default)]
pub struct TraceProfiles(BTreeMap<(u32, u64), Pieces>);

/// One whole profile of a trace.
pub struct TraceProfile {
    /// Its process.
    pub pid: u32,
    /// The thread that it is of, unless the trace has lost its start.
    pub thread: Option<u32>,
    /// Whether a longer profile covers its thread at the same time. Node runs two if both the trace
    /// and the inspector ask, and their sum would count that time twice.
    pub repeats_another: bool,
    file: File,
}

#[derive(Default)]
struct Pieces {
    thread: Option<u32>,
    /// Each with the time at which it was written.
    chunks: Vec<(u64, Chunk)>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Chunk {
    start_time: Option<f64>,
    cpu_profile: Part,
    time_deltas: Vec<f64>,
    lines: Vec<i32>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Part {
    nodes: Vec<Node>,
    samples: Vec<i64>,
}

impl TraceProfiles {
    /// Takes the `data` of a `Profile` event, which `starts_on` a thread, or of a `ProfileChunk`.
    /// `profile` is its process and id. Returns whether the data could be read.
    pub fn add(
        &mut self,
        profile: (u32, u64),
        starts_on: Option<u32>,
        time_nanos: u64,
        data: &str,
    ) -> bool {
        let Ok(chunk) = serde_json::from_str(data) else { return false };
        let pieces = self.0.entry(profile).or_default();
        pieces.thread = pieces.thread.or(starts_on);
        pieces.chunks.push((time_nanos, chunk));
        true
    }

    /// The profiles that have samples, the longest first. Their times count from the first's start.
    pub fn finish(self) -> Vec<TraceProfile> {
        let joined = self.0.into_iter().map(|((pid, _), pieces)| pieces.join(pid));
        let mut profiles: Vec<_> = joined.filter(|it| !it.file.samples.is_empty()).collect();
        profiles.sort_by_key(|it| Reverse((it.file.end_time - it.file.start_time) as u64));
        let origin = profiles.iter().map(|it| it.file.start_time).fold(f64::INFINITY, f64::min);
        let mut covered = BTreeMap::<_, Vec<Range<f64>>>::new();
        for TraceProfile { pid, thread, repeats_another, file } in &mut profiles {
            file.offset = file.start_time - origin;
            let Some(times) = thread.map(|thread| covered.entry((*pid, thread)).or_default())
            else {
                continue;
            };
            *repeats_another =
                times.iter().any(|it| it.start < file.end_time && file.start_time < it.end);
            times.extend((!*repeats_another).then_some(file.start_time..file.end_time));
        }
        profiles
    }
}

impl Pieces {
    fn join(mut self, pid: u32) -> TraceProfile {
        self.chunks.sort_by_key(|(time, _)| *time);
        let first_written = self.chunks.first().map_or(0.0, |(nanos, _)| *nanos as f64 / 1000.0);
        let start_time =
            self.chunks.iter().find_map(|(_, it)| it.start_time).unwrap_or(first_written);
        let mut file = File { start_time, ..File::default() };
        for (_, Chunk { cpu_profile, time_deltas, lines, .. }) in self.chunks {
            file.nodes.extend(cpu_profile.nodes);
            file.samples.extend(cpu_profile.samples);
            // A chunk need not have lines, and the lists must stay in step.
            file.time_deltas.extend(time_deltas);
            file.time_deltas.resize(file.samples.len(), 0.0);
            file.lines.extend(lines);
            file.lines.resize(file.samples.len(), 0);
        }
        file.end_time = start_time + file.time_deltas.iter().sum::<f64>();
        TraceProfile { pid, thread: self.thread, repeats_another: false, file }
    }
}

impl TraceProfile {
    /// Passes its code and then its samples to `sink`, and returns what became of the samples.
    pub fn replay(
        &self,
        thread_name: Option<&str>,
        mut sink: impl FnMut(&Event<'_>),
    ) -> Result<Tally, ReadError> {
        thread_name.into_iter().for_each(|name| sink(&ThreadName::new(name).into()));
        crate::replay::replay(&self.file, sink).map(|outcome| outcome.samples)
    }

    /// The account of a profile that is left out because it repeats another.
    pub fn all_skipped(&self) -> Tally {
        let mut tally = Tally { total: self.file.samples.len() as u64, ..Tally::default() };
        tally.skip("sample of a second profile of one thread", tally.total, FilePosition::Unknown);
        tally
    }
}
