//! `Profiler.Profile`: the content of a `.cpuprofile` file.

use std::collections::BTreeMap;
use std::sync::Arc;

use jitscope_core::clock::{Timestamp, origin_nanos};
use jitscope_core::event::{Tick, Wait};
use jitscope_trace::internal::{CallTree, IDLE, Node, stack_of};
use jitscope_trace::internal::{CodeIndex, Frame};
use serde_json::{Value, json};

/// Over half an hour at the usual rate. The rest of a longer profile is one sample that says so.
const MAX_SAMPLES: usize = 1 << 21;

pub(super) struct CpuProfile {
    start: Timestamp,
    latest: Timestamp,
    tree: CallTree,
    samples: Vec<u32>,
    time_deltas: Vec<u64>,
    /// By node and line.
    line_ticks: BTreeMap<(u32, u32), u32>,
}

impl CpuProfile {
    pub fn starting_at(start: Timestamp) -> Self {
        let (tree, samples, time_deltas, line_ticks) = Default::default();
        Self { start, latest: start, tree, samples, time_deltas, line_ticks }
    }

    pub fn add_tick(&mut self, tick: &Tick<'_>, code: &CodeIndex) {
        let time = tick.time.unwrap_or_else(Timestamp::now);
        // A sampler that was already running may still hold older ticks.
        if time < self.start {
            return;
        }
        let stack = stack_of(tick, code, &mut |_| None);
        let place = code.find(tick.pc).or_else(|| code.find_call(*tick.frames.first()?));
        let own = place.filter(|it| it.source.line != 0 && it.frames().next() == stack.last());
        if let Some((node, place)) = self.add(&stack, time).zip(own) {
            *self.line_ticks.entry((node, place.source.line)).or_default() += 1;
        }
    }

    pub fn add_wait(&mut self, wait: &Wait) {
        self.add(&[Frame::named(IDLE)], wait.start);
    }

    pub fn add_loss(&mut self) {
        self.add(&[Frame::named("(samples lost)")], self.latest);
    }

    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// Times are microseconds on the monotonic clock, as in a trace.
    pub fn describe(&self, end: Timestamp) -> Value {
        let nodes = &self.tree.new_nodes;
        let (mut hits, mut children) = (vec![0; nodes.len()], vec![Vec::new(); nodes.len()]);
        self.samples.iter().for_each(|&id| hits[id as usize - 1] += 1);
        for node in nodes {
            node.parent.into_iter().for_each(|parent| children[parent as usize - 1].push(node.id));
        }
        let nodes = (nodes.iter().zip(hits).zip(children))
            .map(|((node, hits), children)| self.describe_node(node, hits, children));
        let origin = origin_nanos() / 1000;
        json!({
            "nodes": nodes.collect::<Value>(),
            "startTime": origin + self.start.0,
            "endTime": origin.saturating_add(end.max(self.latest).0),
            "samples": self.samples,
            "timeDeltas": self.time_deltas,
        })
    }

    fn describe_node(&self, Node { id, frame, .. }: &Node, hits: u32, children: Vec<u32>) -> Value {
        let lines = self.line_ticks.range((*id, 0)..=(*id, u32::MAX));
        let lines = lines.map(|((_, line), ticks)| json!({ "line": line, "ticks": ticks }));
        json!({
            "id": id,
            "callFrame": {
                "functionName": frame.name,
                "scriptId": frame.script_id.unwrap_or_default().0.to_string(),
                "url": frame.script,
                "lineNumber": i64::from(frame.line) - 1,
                "columnNumber": i64::from(frame.column) - 1,
            },
            "hitCount": hits,
            "children": children,
            "positionTicks": lines.collect::<Value>(),
        })
    }

    /// Returns the sample's node, unless the profile is full.
    fn add(&mut self, stack: &[Arc<Frame>], time: Timestamp) -> Option<u32> {
        let node = match self.samples.len() {
            ..MAX_SAMPLES => self.tree.add(stack),
            MAX_SAMPLES => self.tree.add(&[Frame::named("(the profile is full)")]),
            _ => return None,
        };
        self.samples.push(node);
        self.time_deltas.push(time.0.saturating_sub(self.latest.0));
        self.latest = self.latest.max(time);
        (self.samples.len() <= MAX_SAMPLES).then_some(node)
    }
}
