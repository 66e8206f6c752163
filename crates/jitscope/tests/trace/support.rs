use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jitscope::trace::{self, JsonWriter, PerfettoWriter, Recorder, Sink};
use serde_json::Value;
use tempfile::TempDir;

/// The right to use the process's tracer. Tracing stops when it is dropped.
pub struct Turn(#[expect(dead_code)] MutexGuard<'static, ()>);

pub fn turn() -> Turn {
    static TURN: Mutex<()> = Mutex::new(());
    Turn(TURN.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Drop for Turn {
    fn drop(&mut self) {
        trace::stop();
    }
}

/// Bytes that a recorder's thread can write and a test can read.
#[derive(Clone, Default)]
pub struct SharedBytes(pub Arc<Mutex<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl SharedBytes {
    /// The events of a JSON trace, but for metadata.
    pub fn events(&self) -> Vec<Value> {
        let mut events: Vec<Value> = serde_json::from_slice(&self.0.lock().unwrap()).unwrap();
        events.retain(|event| event["ph"] != "M");
        events
    }
}

/// The events that `write` gives a JSON writer.
pub fn json_of(write: impl FnOnce(&mut dyn Sink) -> io::Result<()>) -> Vec<Value> {
    let bytes = SharedBytes::default();
    let mut writer = JsonWriter::new(bytes.clone());
    write(&mut writer).unwrap();
    writer.finish().unwrap();
    bytes.events()
}

pub fn dump(recorder: &Recorder) -> Vec<Value> {
    json_of(|sink| recorder.dump_recording(sink))
}

/// Installs a recorder that streams to `sink` while `work` runs.
pub fn stream(sink: impl Sink + Send + 'static, filter: &str, work: impl FnOnce()) {
    let recorder = Recorder::stream(sink).build().unwrap();
    trace::start(recorder.clone(), filter);
    work();
    trace::stop();
    recorder.finish().unwrap();
    assert_eq!(recorder.dropped(), 0);
}

/// The events that `work` reports. The caller must have the turn.
pub fn record(filter: &str, work: impl FnOnce()) -> Vec<Value> {
    let bytes = SharedBytes::default();
    stream(JsonWriter::new(bytes.clone()), filter, work);
    bytes.events()
}

pub fn names(events: &[Value]) -> Vec<&str> {
    events.iter().map(|event| event["name"].as_str().unwrap()).collect()
}

/// The last value of a series of the counter of lost events.
pub fn lost(events: &[Value], series: &str) -> u64 {
    let counters = events.iter().filter(|event| event["name"] == "trace events");
    counters.filter_map(|event| event["args"][series].as_u64()).next_back().unwrap_or(0)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    Perfetto,
}

pub const FORMATS: [Format; 2] = [Format::Json, Format::Perfetto];

impl Format {
    pub fn writer(self, destination: impl Write + Send + 'static) -> Box<dyn Sink + Send> {
        match self {
            Self::Json => Box::new(JsonWriter::new(destination)),
            Self::Perfetto => Box::new(PerfettoWriter::new(destination)),
        }
    }

    /// A file that `write` has filled.
    pub fn file(self, write: impl FnOnce(Box<dyn Sink + Send>)) -> TraceFile {
        let file = TraceFile::new(self);
        write(self.writer(File::create(&file.path).unwrap()));
        file
    }
}

pub struct TraceFile {
    pub path: PathBuf,
    _folder: TempDir,
}

impl TraceFile {
    pub fn new(format: Format) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join(format!("{format:?}")), _folder: folder }
    }

    #[track_caller]
    pub fn query<const N: usize>(&self, queries: [&str; N]) -> [Value; N] {
        test_support::trace::query(&self.path, queries)
    }

    /// Checks the rows that Perfetto's trace processor gives for each query.
    #[track_caller]
    pub fn assert_rows<const N: usize>(&self, checks: [(&str, Value); N]) {
        let results = self.query(checks.each_ref().map(|check| check.0));
        for ((sql, expected), rows) in checks.into_iter().zip(results) {
            assert_eq!(rows.to_string(), expected.to_string(), "{sql} in {:?}", self.path);
        }
    }
}

/// The arguments of the slices with this name, under the same keys for both formats.
pub fn args_query(slice: &str) -> String {
    format!(
        "select substr(key, instr(key, '.') + 1) as path, display_value
         from slice join args using (arg_set_id)
         where name = '{slice}' and (key glob 'debug.*' or key glob 'args.*') order by path"
    )
}
