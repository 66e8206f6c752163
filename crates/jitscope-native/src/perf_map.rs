//! `/tmp/perf-<pid>.map`: one line of `<start> <size> <name>` for each piece of code.
//!
//! The format is in `tools/perf/Documentation/jit-interface.txt` of the Linux sources.

use std::io::{self, Write};

use jitscope_core::code_map::Entry;
use jitscope_core::event::{Code, CodeAddr};
use jitscope_core::internal::process_id;
use jitscope_core::{CodeMap, Event, Listener, ListenerError};

use crate::common::process::ForkSafe;
use crate::common::shared_file::SharedFile;
use crate::common::{is_machine_code, names};

/// perf skips a line whose name is shorter.
const SHORTEST_NAME: usize = 3;

/// Names code for perf, and for the many other profilers that read perf's map file.
///
/// The format cannot take an entry back, so where addresses are reused a profiler may show the
/// earlier name. `JitDump` has no such limit.
///
/// ```no_run
/// let dispatcher = jitscope::Dispatcher::new();
/// dispatcher.add(std::sync::Arc::new(jitscope::listeners::PerfMap::new()?));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct PerfMap(ForkSafe<Map>);

#[derive(Debug)]
struct Map {
    pid: u32,
    file: SharedFile,
    labels: CodeMap<Vec<u8>>,
}

impl PerfMap {
    /// Opens this process's map, keeping what other engines in the process have written.
    pub fn new() -> io::Result<Self> {
        let pid = process_id();
        Ok(Self(ForkSafe::new(Map { pid, file: open(pid)?, labels: CodeMap::new() })))
    }
}

impl Listener for PerfMap {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        match event {
            Event::CodeCreated(code) if is_machine_code(code) => {
                self.0.with(|map| map.add(code))?
            }
            Event::CodeMoved(moved) => self.0.with(|map| map.relocate(moved.from, moved.to))?,
            Event::CodeDeleted(deleted) => _ = self.0.with(|map| map.labels.remove(deleted.addr)),
            _ => {}
        }
        Ok(())
    }

    fn flush(&self) -> Result<(), ListenerError> {
        Ok(self.0.with(Map::follow_fork)?)
    }

    fn name(&self) -> &str {
        "perf-map"
    }
}

impl Map {
    fn add(&mut self, code: &Code<'_>) -> io::Result<()> {
        self.follow_fork()?;
        let mut label = Vec::new();
        names::push_label(&mut label, code);
        label.resize(label.len().max(SHORTEST_NAME), b' ');
        self.labels.insert(code.addr, code.size, label);
        self.write(self.labels.get(code.addr))
    }

    fn relocate(&mut self, from: CodeAddr, to: CodeAddr) -> io::Result<()> {
        self.follow_fork()?;
        let moved = self.labels.relocate(from, to);
        self.write(moved.and_then(|_| self.labels.get(to)))
    }

    /// A child gets a map of its own, which starts with the code that it inherited.
    fn follow_fork(&mut self) -> io::Result<()> {
        let pid = process_id();
        if self.pid != pid {
            (self.file, self.pid) = (open(pid)?, pid);
            self.write(self.labels.iter())?;
        }
        Ok(())
    }

    fn write<'m>(&self, entries: impl IntoIterator<Item = Entry<'m, Vec<u8>>>) -> io::Result<()> {
        entries.into_iter().try_for_each(|entry| {
            let mut line = Vec::new();
            write!(line, "{:x} {:x} ", entry.start.0, entry.size)?;
            line.extend_from_slice(entry.value);
            line.push(b'\n');
            self.file.append(&line)
        })
    }
}

fn open(pid: u32) -> io::Result<SharedFile> {
    // perf looks here whatever `TMPDIR` says.
    SharedFile::open(format!("/tmp/perf-{pid}.map").into())
}
