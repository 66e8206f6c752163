//! speedscope's own format: <https://www.speedscope.app/file-format-schema.json>.

use std::borrow::Cow;
use std::io::{self, Write};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use crate::Report;

#[derive(Serialize)]
struct File<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    name: &'a str,
    exporter: &'static str,
    shared: Shared<'a>,
    profiles: Vec<Profile>,
}

#[derive(Serialize)]
struct Shared<'a> {
    frames: Vec<Frame<'a>>,
}

#[derive(Serialize)]
struct Frame<'a> {
    name: Cow<'a, str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    col: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Profile {
    r#type: &'static str,
    name: String,
    unit: &'static str,
    start_value: u64,
    end_value: u64,
    samples: Vec<Vec<u32>>,
    weights: Vec<u64>,
}

/// Writes one profile for each isolate.
pub fn write(report: &Report, out: impl Write) -> io::Result<()> {
    let tree = report.call_tree();
    let mut functions = IndexSet::<_, FxBuildHasher>::default();
    let mut profiles = Vec::new();
    for thread in report.threads() {
        let (mut samples, mut weights) = (Vec::new(), Vec::new());
        for same in thread.samples.chunk_by(|a, b| tree.node_of(a.stack) == tree.node_of(b.stack)) {
            let path = tree.path(tree.node_of(same[0].stack));
            let mut stack: Vec<_> = path.map(|it| functions.insert_full(it).0 as u32).collect();
            stack.reverse();
            samples.push(stack);
            weights.push(same.len() as u64 * thread.interval.as_micros() as u64);
        }
        profiles.push(Profile {
            r#type: "sampled",
            name: thread.name,
            unit: "microseconds",
            start_value: 0,
            end_value: weights.iter().sum(),
            samples,
            weights,
        });
    }
    let known = |number| (number != 0).then_some(number);
    let frames = functions.into_iter().map(|function| report.frame(function));
    let frames = frames.map(|it| Frame {
        name: it.name,
        file: it.script,
        line: known(it.line),
        col: known(it.column),
    });
    let file = File {
        schema: "https://www.speedscope.app/file-format-schema.json",
        name: &report.input.title,
        exporter: concat!("jitscope@", env!("CARGO_PKG_VERSION")),
        shared: Shared { frames: frames.collect() },
        profiles,
    };
    Ok(serde_json::to_writer(out, &file)?)
}
