//! A stand-in for VTune's collector, which logs the events that it is handed.

use std::path::Path;
use std::process::Command;

use crate::process::run;

/// One logged event: `event=13`, then its other fields, all separated by tabs.
#[derive(Debug)]
pub struct Notification(pub String);

/// Runs `program` with the collector, built in `folder`, and returns what it printed and sent.
pub fn collect(folder: &Path, program: &mut Command) -> (String, Vec<Notification>) {
    let (library, log) = (folder.join("collector.so"), folder.join("collector.log"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/vtune-collector.c");
    run(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(&library));
    let output = run(program.env("INTEL_JIT_PROFILER64", library).env("COLLECTOR_LOG", &log));
    let log = std::fs::read_to_string(log).expect("the collector was initialised");
    (output, log.lines().map(|line| Notification(line.to_owned())).collect())
}

impl Notification {
    /// A field's text, empty if it is absent.
    pub fn text(&self, field: &str) -> &str {
        let mut values =
            self.0.split('\t').filter_map(|pair| pair.strip_prefix(field)?.strip_prefix('='));
        values.next().unwrap_or_default()
    }

    /// A field that holds a decimal number.
    pub fn number(&self, field: &str) -> u32 {
        self.text(field).parse().unwrap_or_else(|_| panic!("no {field} in {self:?}"))
    }

    /// The line table, as end offset and line.
    pub fn lines(&self) -> Vec<(u32, u32)> {
        let entries = self.text("lines").split(' ').filter_map(|entry| entry.split_once(':'));
        entries.map(|(end, line)| (end.parse().unwrap(), line.parse().unwrap())).collect()
    }
}
