//! Samples in the form of V8's CPU profiler, which DevTools draws as a flame chart.
//!
//! One `Profile` event is followed by `ProfileChunk` events. Each holds the nodes that are new to
//! the call tree, the node of each sample, and the microseconds since the sample before.

use std::io;
use std::mem::take;
use std::sync::Arc;

use super::track::{Topic, Track};
use crate::call_tree::{CallTree, Node};
use crate::code_index::Frame;
use crate::{Arg, Phase, Value, dict};

const SAMPLES_PER_CHUNK: usize = 128;

#[derive(Default)]
pub(super) struct Profile {
    /// The time of the latest sample. Absent until the profile has started.
    last_micros: Option<u64>,
    tree: CallTree,
    samples: Vec<u32>,
    time_deltas: Vec<u64>,
}

impl Profile {
    /// `stack` is outermost first.
    pub(super) fn add(
        &mut self,
        stack: &[Arc<Frame>],
        time: u64,
        track: &mut Track<'_>,
    ) -> io::Result<()> {
        let micros = time / 1000;
        if self.last_micros.is_none() {
            Self::start(micros, track)?;
        }
        let last_micros = self.last_micros.unwrap_or(micros);
        self.time_deltas.push(micros.saturating_sub(last_micros));
        self.last_micros = Some(last_micros.max(micros));

        self.samples.push(self.tree.add(stack));
        if self.samples.len() < SAMPLES_PER_CHUNK { Ok(()) } else { self.flush(track) }
    }

    pub(super) fn flush(&mut self, track: &mut Track<'_>) -> io::Result<()> {
        let Some(micros) = self.last_micros.filter(|_| !self.samples.is_empty()) else {
            return Ok(());
        };
        let new_nodes = take(&mut self.tree.new_nodes);
        let nodes: Value<'_> = new_nodes.iter().map(Node::describe).collect();
        let data = dict! {
            "cpuProfile" => dict! { "nodes" => nodes, "samples" => take(&mut self.samples) },
            "timeDeltas" => take(&mut self.time_deltas),
        };
        write_part("ProfileChunk", micros, data, track)
    }

    fn start(micros: u64, track: &mut Track<'_>) -> io::Result<()> {
        // DevTools leaves out a process that has nothing but samples.
        track.write(track.event(
            Topic::Profile,
            Phase::Instant,
            "profile started",
            micros * 1000,
        ))?;
        write_part("Profile", micros, dict! { "startTime" => micros }, track)
    }
}

impl Node {
    fn describe(&self) -> Value<'_> {
        let Frame { name, script, script_id, line, column, is_function } = &*self.frame;
        let call_frame = dict! {
            "functionName" => name,
            "url" => script,
            "scriptId" => script_id.unwrap_or_default().0,
            "lineNumber" => i64::from(*line) - 1,
            "columnNumber" => i64::from(*column) - 1,
            "codeType" => if *is_function { "JS" } else { "other" },
        };
        let mut fields = vec![Arg::new("id", self.id), Arg::new("callFrame", call_frame)];
        fields.extend(self.parent.map(|parent| Arg::new("parent", parent)));
        Value::Dict(fields)
    }
}

fn write_part(name: &str, micros: u64, data: Value<'_>, track: &mut Track<'_>) -> io::Result<()> {
    let event = track.event(Topic::Profile, Phase::Sample, name, micros * 1000);
    track.write(event.id(u64::from(track.thread.tid)).args(&[Arg::new("data", data)]))
}
