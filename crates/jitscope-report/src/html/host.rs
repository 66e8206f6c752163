//! What the page is given on the event loop, modules and CPU time. The rules of `schema.rs` hold here too.

use jitscope_analysis::{Analysis, HelperKind, LoadTimes};
use serde::Serialize;

use super::Sources;
use super::model::{explained, place};
use super::schema::{Explained, Place};
use crate::Report;
use crate::names::{millis, origin_name};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct EventLoops {
    /// What stands in for the stalls, if there are none.
    why_none: String,
    least_stall: f64,
    stall_count: u64,
    stalls: Vec<Stall>,
    /// Where each class starts, its count and its time.
    turns: Vec<(f64, u64, f64)>,
    routes: Vec<Route>,
    route_remarks: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Stall {
    #[serde(flatten)]
    explained: Explained,
    isolate: usize,
    start: f64,
    duration: f64,
    gc: f64,
    request: Option<String>,
    /// A sentence on how its time divides.
    parts: String,
    /// Functions, innermost first.
    stack: Vec<usize>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Route {
    name: String,
    count: u64,
    cpu: f64,
    /// The 50th, 90th and 99th.
    percentiles: [f64; 3],
    /// Of the slowest: their own work, other work, and awaiting.
    slow: [f64; 3],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Module<'a> {
    name: String,
    package: &'a str,
    isolate: usize,
    depth: usize,
    at: Option<Place>,
    total: f64,
    /// To resolve, read, compile and run.
    times: [f64; 4],
    /// Why its import is costly, if it is.
    verdict: Option<Explained>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Cpu {
    total: f64,
    parts: Vec<(&'static str, f64)>,
    /// Each task, its time, and the calls that ask for it.
    pool: Vec<(Option<&'static str>, f64, Vec<Place>)>,
}

impl Report {
    pub(super) fn page_event_loops(&self, sources: Sources) -> Option<EventLoops> {
        let loops = Some(&self.analysis.event_loops).filter(|it| it.are_watched)?;
        let is_whole = sources == Sources::Included;
        // A path can hold a name or a token, so a page that is to be shared has only the method.
        let method = |request: &str| request.split(' ').next().unwrap_or_default().to_owned();
        let stall = |it: &jitscope_analysis::Stall| Stall {
            explained: explained(self.explain_stall(it, is_whole), 0),
            isolate: it.isolate,
            start: millis(it.start),
            duration: millis(it.duration),
            gc: millis(it.gc),
            request: it.request.as_deref().map(|it| if is_whole { it.into() } else { method(it) }),
            parts: self.stall_parts(it),
            stack: it.stack.iter().map(|function| function.as_usize()).collect(),
        };
        let route = |(it, number): (&jitscope_analysis::Route, usize)| Route {
            name: if is_whole {
                it.name.clone()
            } else {
                format!("{} route {number}", method(&it.name))
            },
            count: it.count,
            cpu: millis(it.cpu),
            percentiles: it.percentiles.map(millis),
            slow: [it.slow.own, it.slow.behind_others, it.slow.awaiting].map(millis),
        };
        Some(EventLoops {
            why_none: self.why_no_stalls(),
            least_stall: millis(loops.least_stall),
            stall_count: loops.stall_count,
            stalls: loops.stalls.iter().map(stall).collect(),
            turns: loops
                .turn_lengths
                .iter()
                .map(|it| (millis(it.from), it.count, millis(it.time)))
                .collect(),
            routes: loops.routes.iter().zip(1..).map(route).collect(),
            route_remarks: self.route_remarks(),
        })
    }

    pub(super) fn page_modules(&self, sources: Sources) -> Vec<Module<'_>> {
        let Analysis { modules, imports, .. } = &self.analysis;
        let mut rows = Vec::new();
        for module in modules {
            let LoadTimes { resolve, read, compile, run } = module.times;
            rows.push(Module {
                name: self.module_name(module),
                package: origin_name(&module.origin),
                isolate: module.isolate,
                depth: module.depth,
                at: module.imported_at.map(place),
                total: millis(module.total.sum()),
                times: [resolve, read, compile, run].map(millis),
                verdict: None,
            });
        }
        for import in imports {
            let in_words = self.explain_import(import, sources == Sources::Included);
            rows[import.module].verdict = in_words.map(|it| explained(it, 0));
        }
        rows
    }

    pub(super) fn page_cpu(&self) -> Option<Cpu> {
        let cpu = self.cpu_time();
        let pool = self.analysis.cpu.helpers.iter().filter(|it| it.work.kind == HelperKind::Pool);
        Some(Cpu {
            total: millis(cpu.total?),
            parts: cpu
                .parts
                .iter()
                .map(|&(spender, time)| (spender.title(), millis(time)))
                .collect(),
            pool: pool
                .map(|it| {
                    (it.work.task, millis(it.time), it.calls.iter().copied().map(place).collect())
                })
                .collect(),
        })
    }
}
