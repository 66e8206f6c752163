//! From the inputs to an analysis.

use std::io;
use std::time::Duration;

use anyhow::{Result, bail};
use jitscope::Event;
use jitscope::trace::TraceEvent;
use jitscope_analysis::{Analyzer, SpanCollector, ThreadChoice, TimeRange, USUAL_STALL};
use jitscope_recording::Recording;
use jitscope_report::Report;

use crate::lookups::Lookups;
use crate::pipeline::{Consumer, Isolate, import};
use crate::source::Source;

/// How to read the inputs.
#[derive(Clone, Default)]
pub struct Reading {
    /// The part of the run to look at.
    pub range: TimeRange,
    /// The threads to look at.
    pub threads: ThreadChoice,
    /// Whether to show the code that ran, and not the files that it was compiled from.
    pub no_source_maps: bool,
    /// Whether to keep each tick.
    pub history: bool,
    /// Whether to read the spans of a recording's traces.
    pub spans: bool,
    /// The shortest turn of an event loop that is a stall, if not the usual one.
    pub least_stall: Option<Duration>,
}

struct Analysing {
    reading: Reading,
    analyzer: Analyzer,
    spans: Option<SpanCollector>,
}

/// Reads and analyses the inputs as one run.
pub fn analyse(sources: &[Source], reading: Reading) -> Result<Report> {
    analyse_with(sources, reading).map(|(report, _)| report)
}

/// Like [`analyse`], and also returns the native names and source maps that each input needed.
pub fn analyse_with(sources: &[Source], reading: Reading) -> Result<(Report, Vec<Lookups>)> {
    let range = range_for(sources, reading.range);
    let analyzer = Analyzer::new(range, jitscope_v8::knowledge_of).with_history(reading.history);
    let analyzer = analyzer.with_threads(reading.threads.clone());
    let analyzer = analyzer.with_least_stall(reading.least_stall.unwrap_or(USUAL_STALL));
    let mut analysing =
        Analysing { reading: Reading { range, ..reading.clone() }, analyzer, spans: None };
    let (mut input, lookups) = import(sources, &mut analysing)?;
    if range != reading.range {
        let [from, to] = [(range.from, "the start"), (range.to, "the end")]
            .map(|(time, otherwise)| time.map_or(otherwise.into(), |it| format!("{it:?}")));
        input.note(&format!("This covers the run from {from} to {to}, as it was recorded."));
    }
    // The command's CPU time is known only for the whole of it.
    let is_whole = range == TimeRange::default() && reading.threads == ThreadChoice::All;
    input.cpu_time.take_if(|_| !is_whole || !input.gaps.is_empty());
    input.range = range;
    if !reading.no_source_maps {
        crate::types::move_to_originals(&mut input, &lookups);
    }
    input.spans = analysing.spans.map(SpanCollector::finish);
    let report = Report::new(analysing.analyzer.finish(), input);
    if let (ThreadChoice::Matching(text), 0) = (reading.threads, report.chosen_threads().count()) {
        bail!(
            "no thread has `{text}` in its name or as its id; `report --view threads` lists them"
        );
    }
    Ok((report, lookups))
}

/// Each end that the reader has not given is that of `run --delay` or `--duration`.
fn range_for(sources: &[Source], asked: TimeRange) -> TimeRange {
    let [Source::Recording(Recording { manifest, .. })] = sources else { return asked };
    let [from, to] =
        [manifest.from_millis, manifest.to_millis].map(|it| it.map(Duration::from_millis));
    TimeRange { from: asked.from.or(from), to: asked.to.or(to) }
}

impl Consumer for Analysing {
    fn wants_traces(&self) -> bool {
        self.reading.spans
    }

    fn wants_only_ic_stats(&self) -> bool {
        true
    }

    fn start_isolate(&mut self, isolate: &Isolate<'_>) -> io::Result<()> {
        self.analyzer.start_isolate(isolate.for_analysis(self.reading.no_source_maps));
        Ok(())
    }

    #[inline]
    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        self.analyzer.handle(event);
        Ok(())
    }

    fn trace_event(&mut self, event: &TraceEvent<'_>, source: &Source) -> io::Result<()> {
        let origin = source.recording().and_then(|it| it.manifest.started_at_monotonic);
        let spans = self.spans.get_or_insert_with(|| SpanCollector::within(self.reading.range));
        spans.add(event, origin.unwrap_or(0));
        Ok(())
    }
}
