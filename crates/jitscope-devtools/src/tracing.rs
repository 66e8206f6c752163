//! The `Tracing` domain.

use std::io;

use jitscope_core::internal::TickDemand;
use jitscope_trace::internal::OwnTrace;
use jitscope_trace::{Category, Filter, JsonWriter, Recorder};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Target;
use super::message::{Answer, Refusal, done, notification, parameters};

const DEFAULT_BUFFER_KB: usize = 64 << 10;
const MAX_BUFFER_KB: usize = 1 << 20;
const EVENTS_PER_MESSAGE: usize = 1000;
/// DevTools asks for samples by V8's category, and a timeline reports them under ours.
const V8_SAMPLES: &str = "disabled-by-default-v8.cpu_profiler";
const OUR_SAMPLES: &str = "jitscope.profile";

#[derive(Default)]
pub(super) struct Tracing(Option<Running>);

struct Running {
    // These are dropped before the trace, so that the last samples reach it.
    demands: Vec<TickDemand>,
    trace: OwnTrace,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Start {
    categories: String,
    options: String,
    transfer_mode: Option<String>,
    trace_config: Config,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Config {
    record_mode: String,
    trace_buffer_size_in_kb: Option<usize>,
    included_categories: Vec<String>,
    excluded_categories: Vec<String>,
}

impl Tracing {
    pub fn start(&mut self, target: &Target, params: Value) -> Answer {
        let start: Start = parameters(params)?;
        if start.transfer_mode.as_ref().is_some_and(|mode| mode != "ReportEvents") {
            return Err(Refusal::because("The only transferMode is ReportEvents"));
        }
        let config = &start.trace_config;
        let bytes =
            config.trace_buffer_size_in_kb.unwrap_or(DEFAULT_BUFFER_KB).min(MAX_BUFFER_KB) << 10;
        let is_ring = config.record_mode == "recordContinuously"
            || start.options.contains("record-continuously");
        let recorder = if is_ring { Recorder::ring(bytes) } else { Recorder::until_full(bytes) };
        let filter = start.filter();
        let trace = OwnTrace::start(recorder, &filter).map_err(Refusal::because)?;
        let demands = match Filter::new(&filter).matches("jitscope.profile,jitscope.stacks") {
            true => target.dispatcher.tick_sources().demand(None).map_err(Refusal::because)?,
            false => Vec::new(),
        };
        self.0 = Some(Running { demands, trace });
        done()
    }

    /// Returns the events that carry the trace to the client.
    pub fn end(&mut self, target: &Target) -> Result<Vec<String>, Refusal> {
        let Running { demands, trace } =
            self.0.take().ok_or_else(|| Refusal::because("Tracing is not started"))?;
        target.dispatcher.tick_sources().report();
        drop(demands);
        let recorder = trace.stop();
        let mut events = collected(&recorder).map_err(Refusal::because)?;
        let params = json!({ "dataLossOccurred": recorder.dropped() > 0 });
        events.push(notification("Tracing.tracingComplete", params));
        Ok(events)
    }
}

/// Lists the categories that the VM has reached so far.
pub(super) fn categories() -> Answer {
    let names = Category::all().into_iter().flat_map(|group| group.name().split(','));
    let mut names: Vec<_> = names.map(str::trim).filter(|name| !name.starts_with("__")).collect();
    names.sort_unstable();
    names.dedup();
    Ok(json!({ "categories": names }))
}

impl Start {
    fn filter(&self) -> String {
        let Config { included_categories, excluded_categories, .. } = &self.trace_config;
        let mut patterns: Vec<_> = (self.categories.split(',').map(String::from))
            .chain(included_categories.iter().cloned())
            .chain(excluded_categories.iter().map(|name| format!("-{name}")))
            .filter(|pattern| !pattern.trim().is_empty())
            .collect();
        if patterns.is_empty() {
            return "*".into();
        }
        // In Chrome, `-*` beside some names means "nothing but these". Here it would exclude them
        // too.
        let names_some = patterns.iter().any(|pattern| !pattern.starts_with('-'));
        patterns.retain(|pattern| !names_some || pattern != "-*");
        patterns.extend(patterns.iter().any(|it| it == V8_SAMPLES).then(|| OUR_SAMPLES.into()));
        patterns.join(",")
    }
}

fn collected(recorder: &Recorder) -> io::Result<Vec<String>> {
    let mut json = Vec::new();
    recorder.dump_recording(JsonWriter::new(&mut json))?;
    let json = String::from_utf8_lossy(&json);
    // The writer puts each event on a line of its own.
    let events = json.lines().filter(|line| line.starts_with('{'));
    let events: Vec<_> = events.map(|line| line.trim_end_matches(',')).collect();
    let message = |events: &[&str]| {
        notification("Tracing.dataCollected", format_args!(r#"{{"value":[{}]}}"#, events.join(",")))
    };
    Ok(events.chunks(EVENTS_PER_MESSAGE).map(message).collect())
}
