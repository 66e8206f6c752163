//! The DevTools protocol's `Profiler.Profile`, which Chrome and VS Code open.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use crate::Report;

const ROOT: usize = 1;
const IDLE: usize = 2;
const FIRST_CALL: usize = 3;

#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
struct Profile<'a> {
    nodes: Vec<Node<'a>>,
    start_time: u64,
    end_time: u64,
    samples: Vec<usize>,
    time_deltas: Vec<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node<'a> {
    id: usize,
    call_frame: CallFrame<'a>,
    hit_count: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
}

/// Lines and columns count from 0.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame<'a> {
    function_name: Cow<'a, str>,
    script_id: String,
    url: &'a str,
    line_number: i64,
    column_number: i64,
}

/// The format has one thread, so isolates follow one another. Returns a sentence if they do.
pub fn write(report: &Report, out: impl Write) -> io::Result<Option<String>> {
    let (tree, threads) = (report.call_tree(), report.threads());
    let mut profile = Profile::default();
    profile.add_node(CallFrame::named("(root)"), None);
    profile.add_node(CallFrame::named("(idle)"), Some(ROOT));
    for node in &tree.nodes {
        let frame = report.frame(node.function);
        let script = report.analysis.program[node.function].script;
        let call_frame = CallFrame {
            function_name: frame.name,
            script_id: script.map_or(0, |script| script.as_usize() + 1).to_string(),
            url: frame.script,
            line_number: i64::from(frame.line) - 1,
            column_number: i64::from(frame.column) - 1,
        };
        profile.add_node(call_frame, Some(node.parent.map_or(ROOT, |parent| parent + FIRST_CALL)));
    }
    for thread in &threads {
        let (interval, first) = (thread.interval.as_micros() as u64, profile.end_time);
        for (index, sample) in thread.samples.iter().enumerate() {
            let time = first + sample.micros.saturating_sub(thread.samples[0].micros);
            profile.add_sample(tree.node_of(sample.stack) + FIRST_CALL, time);
            // Viewers stretch a sample until the next one.
            let next = thread.samples.get(index + 1);
            if next.is_none_or(|next| next.micros.saturating_sub(sample.micros) > 2 * interval) {
                profile.add_sample(IDLE, time + interval);
            }
        }
    }
    serde_json::to_writer(out, &profile)?;
    let count = threads.len();
    Ok((count > 1).then(|| {
        format!("A .cpuprofile has one thread, so the {count} isolates follow one another.")
    }))
}

impl<'a> Profile<'a> {
    fn add_node(&mut self, call_frame: CallFrame<'a>, parent: Option<usize>) {
        let id = self.nodes.len() + 1;
        self.nodes.push(Node { id, call_frame, hit_count: 0, children: Vec::new() });
        if let Some(parent) = parent {
            self.nodes[parent - 1].children.push(id);
        }
    }

    fn add_sample(&mut self, node: usize, time: u64) {
        self.nodes[node - 1].hit_count += 1;
        self.samples.push(node);
        self.time_deltas.push(time.saturating_sub(self.end_time));
        self.end_time = self.end_time.max(time);
    }
}

impl CallFrame<'_> {
    fn named(name: &'static str) -> Self {
        Self {
            function_name: name.into(),
            script_id: "0".into(),
            url: "",
            line_number: -1,
            column_number: -1,
        }
    }
}
