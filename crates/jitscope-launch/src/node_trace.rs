//! `run --trace`: has each Node write its own trace events into the recording.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use jitscope::ic_stats;
use jitscope_recording::{Recording, TraceFile};
use rustc_hash::FxHashSet;

use crate::settings::Settings;

/// With any of these, a process already has a trace file, which must stay where it is.
pub const USERS_OWN_OPTIONS: &[&str] =
    &["trace-event-categories", "trace-events-enabled", "trace-event-file-pattern"];

pub fn flags(settings: &Settings, traces_itself: bool) -> Vec<String> {
    let categories = for_node(&settings.trace_categories);
    let folder = settings.recording.to_string_lossy();
    let obstacle = match () {
        () if categories.is_empty() => return Vec::new(),
        () if traces_itself => "it writes a trace of its own, which `jitscope export` can add",
        // Node would replace it, and it hangs if it cannot open its file.
        () if folder.contains("${") => "the recording's path has `${` in it",
        () => {
            let pattern = TraceFile::pattern(SystemTime::now());
            return vec![
                format!("--trace-event-categories={}", categories.join(",")),
                format!("--trace-event-file-pattern={folder}/{pattern}"),
            ];
        }
    };
    settings.notes.add(&format!("A Node process was not traced: {obstacle}."));
    Vec::new()
}

/// Node holds its events in memory, and writes the last of them as it exits.
pub fn note_unfinished(settings: &Settings) {
    let Ok(recording) = Recording::open(&settings.recording) else { return };
    let unfinished = recording.traces.iter().filter(|trace| !is_closed(&trace.path));
    let sentence = match unfinished.map(|trace| trace.pid).collect::<FxHashSet<_>>().len() {
        0 => return,
        1 => "A Node process was killed or is still running, so its".into(),
        count => format!("{count} Node processes were killed or are still running, so their"),
    };
    settings.notes.add(&format!(
        "{sentence} latest trace events are missing. Call process.exit() on the signal to keep them."
    ));
}

/// V8's IC statistics crash a process that has workers. `export` makes them from the log.
fn for_node(categories: &[String]) -> Vec<&str> {
    categories.iter().map(String::as_str).filter(|&name| name != ic_stats::CATEGORY).collect()
}

fn is_closed(trace: &Path) -> bool {
    let mut end = [0; 2];
    let read = File::open(trace).and_then(|mut file| {
        file.seek(SeekFrom::End(-2))?;
        file.read_exact(&mut end)
    });
    read.is_ok() && end == *b"]}"
}
