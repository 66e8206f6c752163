//! The one writer of V8's CPU profiles: whole, as a `.cpuprofile` file and the DevTools protocol's
//! `Profiler.Profile` have them, or in the chunks of a trace.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use foldhash::HashMap;

use crate::code_index::Frame;
use crate::{Arg, Value, dict};

/// Ids count from 1.
pub type NodeId = u32;

/// A call tree, and the node and time of each sample. Times are in microseconds.
pub struct CpuProfile {
    pub start: u64,
    /// The time of the latest sample.
    pub latest: u64,
    children: HashMap<(NodeId, Arc<Frame>), NodeId>,
    /// These, the samples and their times are the ones that no chunk has taken yet.
    nodes: Vec<Node>,
    samples: Vec<NodeId>,
    time_deltas: Vec<u64>,
    /// How many samples each line of each node has.
    line_ticks: BTreeMap<(NodeId, u32), u32>,
}

struct Node {
    id: NodeId,
    parent: Option<NodeId>,
    frame: Arc<Frame>,
}

impl CpuProfile {
    pub const ROOT: NodeId = 1;
    /// Past this, [`node_of`](Self::node_of) cuts new stacks short, so that memory stays bounded.
    const MAX_NODES: usize = 1 << 20;

    pub fn starting_at(start: u64) -> Self {
        let nodes = vec![Node { id: Self::ROOT, parent: None, frame: Frame::named("(root)") }];
        let (children, samples, time_deltas, line_ticks) = Default::default();
        Self { start, latest: start, children, nodes, samples, time_deltas, line_ticks }
    }

    /// Finds or adds the node for a call from `parent`.
    pub fn child(&mut self, parent: NodeId, frame: &Arc<Frame>) -> NodeId {
        let id = Self::ROOT + 1 + self.children.len() as NodeId;
        *self.children.entry((parent, frame.clone())).or_insert_with(|| {
            self.nodes.push(Node { id, parent: Some(parent), frame: frame.clone() });
            id
        })
    }

    /// Finds or adds the innermost node of a stack, which is given outermost first.
    pub fn node_of(&mut self, stack: &[Arc<Frame>]) -> NodeId {
        let mut node = Self::ROOT;
        for frame in stack {
            let is_full = self.children.len() >= Self::MAX_NODES;
            if is_full && !self.children.contains_key(&(node, frame.clone())) {
                break;
            }
            node = self.child(node, frame);
        }
        node
    }

    pub fn add_sample(&mut self, node: NodeId, time: u64) {
        self.samples.push(node);
        self.time_deltas.push(time.saturating_sub(self.latest));
        self.latest = self.latest.max(time);
    }

    /// Notes the line that a sample of `node` was on.
    pub fn add_line_tick(&mut self, node: NodeId, line: u32) {
        *self.line_ticks.entry((node, line)).or_default() += 1;
    }

    /// How many samples no chunk has taken.
    pub fn sample_count(&self) -> usize {
        self.samples.len()
    }

    /// Passes on the data of a `ProfileChunk` event: all that is new since the last one.
    pub(crate) fn take_chunk<T>(&mut self, write: impl FnOnce(Value<'_>) -> T) -> T {
        let nodes = take(&mut self.nodes);
        let nodes = nodes.iter().map(|node| {
            let script_id = node.frame.script_id.unwrap_or_default().0;
            let code_type = if node.frame.is_function { "JS" } else { "other" };
            let of_trace = [Arg::new("scriptId", script_id), Arg::new("codeType", code_type)];
            let parent = node.parent.map(|parent| Arg::new("parent", parent));
            node.describe(of_trace, parent)
        });
        let (nodes, samples) = (Value::from_iter(nodes), take(&mut self.samples));
        write(dict! {
            "cpuProfile" => dict! { "nodes" => nodes, "samples" => samples },
            "timeDeltas" => take(&mut self.time_deltas),
        })
    }

    /// Writes a profile from which no chunk was taken as one JSON object.
    #[cfg(feature = "json")]
    pub fn write(&self, end: u64, mut out: impl std::io::Write) -> std::io::Result<()> {
        let index = |id: NodeId| (id - Self::ROOT) as usize;
        let mut hits = vec![0_u32; self.nodes.len()];
        let mut children = vec![Vec::new(); self.nodes.len()];
        self.samples.iter().for_each(|&id| hits[index(id)] += 1);
        for node in &self.nodes {
            node.parent.into_iter().for_each(|parent| children[index(parent)].push(node.id));
        }
        let mut text = br#"{"nodes":["#.to_vec();
        for ((node, hits), children) in self.nodes.iter().zip(hits).zip(children) {
            let lines = self.line_ticks.range((node.id, 0)..=(node.id, u32::MAX));
            let lines =
                lines.map(|(&(_, line), &ticks)| dict! { "line" => line, "ticks" => ticks });
            let fields = [
                Arg::new("hitCount", hits),
                Arg::new("children", children),
                Arg::new("positionTicks", Value::from_iter(lines)),
            ];
            // A trace gives this id as a number, and the protocol as a string.
            let script_id = node.frame.script_id.unwrap_or_default().0.to_string();
            crate::json::put_value(
                &node.describe([Arg::new("scriptId", script_id)], fields),
                &mut text,
            )?;
            out.write_all(&text)?;
            text.splice(.., *b",");
        }
        write!(
            out,
            r#"],"startTime":{},"endTime":{},"samples":"#,
            self.start,
            end.max(self.latest)
        )?;
        serde_json::to_writer(&mut out, &self.samples)?;
        out.write_all(br#","timeDeltas":"#)?;
        serde_json::to_writer(&mut out, &self.time_deltas)?;
        out.write_all(b"}")
    }
}

impl Node {
    /// The two forms each add fields of their own to the call frame and to the node.
    fn describe<'a>(
        &'a self,
        frame_fields: impl IntoIterator<Item = Arg<'a>>,
        node_fields: impl IntoIterator<Item = Arg<'a>>,
    ) -> Value<'a> {
        let Frame { name, script, line, column, .. } = &*self.frame;
        let call_frame = [
            Arg::new("functionName", name),
            Arg::new("url", script),
            // Lines and columns count from 0 here.
            Arg::new("lineNumber", i64::from(*line) - 1),
            Arg::new("columnNumber", i64::from(*column) - 1),
        ];
        let call_frame = Value::Dict(call_frame.into_iter().chain(frame_fields).collect());
        let node = [Arg::new("id", self.id), Arg::new("callFrame", call_frame)];
        Value::Dict(node.into_iter().chain(node_fields).collect())
    }
}
