//! pprof's gzipped protobuf: <https://github.com/google/pprof/blob/main/proto/profile.proto>.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use indexmap::IndexSet;
use prost::Message;
use rustc_hash::FxBuildHasher;

use crate::Report;

#[derive(Message)]
struct Profile {
    #[prost(message, repeated, tag = "1")]
    sample_type: Vec<ValueType>,
    #[prost(message, repeated, tag = "2")]
    sample: Vec<Sample>,
    #[prost(message, repeated, tag = "4")]
    location: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    function: Vec<Function>,
    #[prost(string, repeated, tag = "6")]
    string_table: Vec<String>,
    #[prost(int64, tag = "10")]
    duration_nanos: i64,
    #[prost(message, optional, tag = "11")]
    period_type: Option<ValueType>,
    #[prost(int64, tag = "12")]
    period: i64,
}

#[derive(Message, Clone, Copy)]
struct ValueType {
    #[prost(int64, tag = "1")]
    r#type: i64,
    #[prost(int64, tag = "2")]
    unit: i64,
}

#[derive(Message)]
struct Sample {
    #[prost(uint64, repeated, tag = "1")]
    location_id: Vec<u64>,
    #[prost(int64, repeated, tag = "2")]
    value: Vec<i64>,
    #[prost(message, repeated, tag = "3")]
    label: Vec<Label>,
}

#[derive(Message, Clone, Copy)]
struct Label {
    #[prost(int64, tag = "1")]
    key: i64,
    #[prost(int64, tag = "2")]
    str: i64,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, repeated, tag = "4")]
    line: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    function_id: u64,
    #[prost(int64, tag = "2")]
    line: i64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(int64, tag = "2")]
    name: i64,
    #[prost(int64, tag = "4")]
    filename: i64,
    #[prost(int64, tag = "5")]
    start_line: i64,
}

/// Writes ticks and CPU time, with each sample's isolate as the label `thread`.
pub fn write(report: &Report, out: impl Write) -> io::Result<()> {
    let mut strings = IndexSet::<String, FxBuildHasher>::from_iter([String::new()]);
    let mut string = |text: &str| strings.insert_full(text.into()).0 as i64;
    let count = ValueType { r#type: string("samples"), unit: string("count") };
    let cpu = ValueType { r#type: string("cpu"), unit: string("nanoseconds") };
    let mut profile = Profile {
        sample_type: vec![count, cpu],
        duration_nanos: report.duration().as_nanos() as i64,
        period_type: Some(cpu),
        ..Profile::default()
    };
    let tree = report.call_tree();
    let mut functions = IndexSet::<_, FxBuildHasher>::default();
    for thread in report.threads() {
        profile.period = thread.interval.as_nanos() as i64;
        let label = Label { key: string("thread"), str: string(&thread.name) };
        let mut nodes: Vec<_> = thread.samples.iter().map(|it| tree.node_of(it.stack)).collect();
        nodes.sort_unstable();
        profile.sample.extend(nodes.chunk_by(PartialEq::eq).map(|same| Sample {
            location_id:
                tree.path(same[0]).map(|it| functions.insert_full(it).0 as u64 + 1).collect(),
            value: vec![same.len() as i64, profile.period.saturating_mul(same.len() as i64)],
            label: vec![label],
        }));
    }
    for (id, function) in (1..).zip(functions) {
        let frame = report.frame(function);
        // pprof merges functions by name.
        let is_nameless = report.analysis.program[function].name.is_empty();
        let name =
            string(&if is_nameless { report.full_name(function).into() } else { frame.name });
        let line = frame.line.into();
        profile.function.push(Function {
            id,
            name,
            filename: string(frame.script),
            start_line: line,
        });
        profile.location.push(Location { id, line: vec![Line { function_id: id, line }] });
    }
    profile.string_table = strings.into_iter().collect();
    let mut packer = GzEncoder::new(out, Compression::fast());
    packer.write_all(&profile.encode_to_vec())?;
    packer.finish().map(drop)
}
