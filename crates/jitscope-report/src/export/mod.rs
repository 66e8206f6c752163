//! The sampled stacks, in the formats of other viewers. The analysis must have kept its history.

pub mod cpuprofile;
pub mod firefox;
pub mod folded;
pub mod pprof;
pub mod speedscope;

use std::borrow::Cow;
use std::time::Duration;

use jitscope_analysis::{CallTree, FunctionIdx, IsolateInfo, Sample};

use crate::Report;

/// V8's own, for a log that does not say.
const USUAL_INTERVAL: Duration = Duration::from_millis(1);

/// An isolate that has ticks.
struct Thread<'r> {
    /// This counts from 1, in the order of the report's isolates.
    number: usize,
    name: String,
    info: &'r IsolateInfo,
    interval: Duration,
    samples: &'r [Sample],
}

/// A function, as viewers show it.
struct Frame<'r> {
    name: Cow<'r, str>,
    /// Empty if it has no script.
    script: &'r str,
    line: u32,
    column: u32,
}

impl Report {
    fn threads(&self) -> Vec<Thread<'_>> {
        let timelines = self.analysis.history.iter().flat_map(|history| &history.timelines);
        let threads =
            (1..).zip(&self.analysis.isolates).zip(timelines).map(|((number, info), timeline)| {
                Thread {
                    number,
                    name: format!(
                        "{}{}",
                        self.thread_name(number - 1),
                        info.pid.map_or(String::new(), |pid| format!(" (pid {pid})"))
                    ),
                    info,
                    interval: info.interval.filter(|it| !it.is_zero()).unwrap_or(USUAL_INTERVAL),
                    samples: &timeline.samples,
                }
            });
        threads.filter(|thread| !thread.samples.is_empty()).collect()
    }

    fn call_tree(&self) -> CallTree {
        self.analysis.profile.call_tree(&self.analysis.program, self.charge)
    }

    fn frame(&self, function: FunctionIdx) -> Frame<'_> {
        let program = &self.analysis.program;
        Frame {
            name: self.function_name(function),
            script: program.script_of(function).map_or("", |script| &script.name),
            line: program[function].line,
            column: program[function].column,
        }
    }

    /// `name script:line:column`, for a format that has only names.
    fn full_name(&self, function: FunctionIdx) -> String {
        let (name, program) = (self.function_name(function), &self.analysis.program);
        match program[function].script {
            Some(_) => format!("{name} {}", self.place_name(program.start_of(function))),
            None => name.into(),
        }
    }
}
