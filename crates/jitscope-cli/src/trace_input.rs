//! A trace as the input of a report.

use anyhow::{Result, anyhow};
use jitscope_analysis::{Analyzer, IsolateStart};
use jitscope_report::{Input, Skipped};
use jitscope_tracejson::{IcStats, Tally};

use crate::content::Text;
use crate::load::cut_short_note;

/// Gives each thread's IC statistics to `analyzer` as one isolate.
pub fn analyse(text: Text, name: &str, analyzer: &mut Analyzer, input: &mut Input) -> Result<()> {
    let stats = IcStats::read(text).map_err(|error| anyhow!("{name} {error}"))?;
    for thread in stats.threads() {
        let pid = Some(thread.thread().pid);
        analyzer.start_isolate(IsolateStart { pid, ..IsolateStart::default() });
        thread.replay(|event| analyzer.handle(event));
    }
    add_tally(input, stats.records(), name);
    input.note(
        "Of a trace, only the IC statistics are read. They name no property, and are timed by batch.",
    );
    if stats.is_by_v8() {
        input.note("V8 never writes its last batch, so up to 4,095 records are missing.");
    }
    Ok(())
}

pub fn add_tally(input: &mut Input, tally: &Tally, name: &str) {
    let file = name.rsplit('/').next().unwrap_or(name);
    input.records += tally.total;
    for (reason, skipped) in &tally.skipped {
        let first =
            || Skipped { count: 0, first: format!("byte {} of {file}", skipped.first_offset) };
        input.skipped.entry(reason.to_string()).or_insert_with(first).count += skipped.count;
    }
    input.notes.extend(tally.interrupted.as_ref().map(|error| cut_short_note(file, error)));
}
