//! The steps after a reader, in memory.

use jitscope::Event;
use jitscope_analysis::{Analyzer, TimeRange};
use jitscope_report::{Input, Report, json};

/// Analyses the events that `read` gives, and writes the JSON report of them to nowhere.
pub fn analyse(read: impl FnOnce(&mut dyn FnMut(&Event<'_>))) {
    let mut analyzer = Analyzer::new(TimeRange::default(), jitscope_v8::knowledge_of);
    read(&mut |event| analyzer.handle(event));
    let report = Report::new(analyzer.finish(), Input::default());
    json::write(&report, None, &mut std::io::sink()).unwrap();
}
