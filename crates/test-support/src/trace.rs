//! Reads traces back with the programs that users open them in.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::{Node, npm_file, tool};

/// One thread as DevTools' Performance panel has it.
#[derive(Clone, Debug)]
pub struct DevToolsThread {
    /// The id of its process.
    pub pid: u32,
    /// Its own id.
    pub tid: u32,
    /// Empty if it has none.
    pub name: String,
    /// Its spans, instants and sampled calls, in order of time.
    pub entries: Vec<DevToolsEntry>,
}

/// One box in a thread's flame chart.
#[derive(Clone, Debug)]
pub struct DevToolsEntry {
    /// The name of the event or function.
    pub name: String,
    /// Whether it was made from samples.
    pub sampled: bool,
    /// A sampled function's script.
    pub url: String,
    /// A sampled function's line, from 1; 0 is unknown.
    pub line: u32,
    /// In microseconds.
    pub start: f64,
    /// In microseconds.
    pub duration: f64,
    /// From 0. Absent if the engine could not nest the entry, and so does not draw it.
    pub depth: Option<u32>,
}

/// Runs SQL on a trace of either format in Perfetto's trace processor. Each result is a JSON array
/// of rows. Fails the test if the import had any error or lost any data.
#[track_caller]
pub fn query<const N: usize>(trace: &Path, queries: [&str; N]) -> [Value; N] {
    const PROBLEMS: &str = "select name, value from stats where value > 0 and severity != 'info'";
    let mut command = Command::new(tool("perfetto/bin/python"));
    command.arg(script("trace_query.py")).arg(node()).arg(trace).arg(PROBLEMS).args(queries);
    let mut results = json_lines(&mut command);
    assert_eq!(results.remove(0), Value::Array(Vec::new()), "problems in {}", trace.display());
    results.try_into().expect("one result for each query")
}

/// Loads a JSON trace in DevTools' engine. Fails the test if the engine complains.
#[track_caller]
pub fn devtools_threads(trace: &Path) -> Vec<DevToolsThread> {
    npm_file("@paulirish/trace_engine");
    let output = json_lines(Command::new(node()).arg(script("devtools-threads.mjs")).arg(trace));
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let number = |value: &Value| value.as_u64().map(|number| number as u32);
    let entry = |entry: &Value| DevToolsEntry {
        name: text(&entry["name"]),
        sampled: entry["sampled"] == true,
        url: text(&entry["url"]),
        line: number(&entry["line"]).unwrap(),
        start: entry["start"].as_f64().unwrap(),
        duration: entry["duration"].as_f64().unwrap(),
        depth: number(&entry["depth"]),
    };
    let thread = |thread: &Value| DevToolsThread {
        pid: number(&thread["pid"]).unwrap(),
        tid: number(&thread["tid"]).unwrap(),
        name: text(&thread["name"]),
        entries: thread["entries"].as_array().unwrap().iter().map(entry).collect(),
    };
    output[0].as_array().unwrap().iter().map(thread).collect()
}

fn node() -> PathBuf {
    Node::version(24).path
}

fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tools").join(name)
}

#[track_caller]
fn json_lines(command: &mut Command) -> Vec<Value> {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command:?}: {errors}");
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}
