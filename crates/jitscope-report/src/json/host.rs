//! The JSON report's fields on the event loop, modules and CPU time. As in `schema.rs`, add but never
//! rename or remove.

use jitscope_analysis::{Analysis, HelperKind, LoadTimes};
use serde::Serialize;

use super::location::{Location, Position};
use crate::Report;
use crate::explain::by_package;
use crate::names::{millis, origin_name};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Host<'a> {
    cpu: Cpu<'a>,
    stalls: Vec<Stall<'a>>,
    turns: Vec<TurnClass>,
    routes: Vec<Route<'a>>,
    modules: Vec<Module<'a>>,
    module_packages: Vec<Package<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cpu<'a> {
    process_ms: Option<f64>,
    sampled_ms: f64,
    kinds: Vec<Kind>,
    pool: Vec<Task<'a>>,
}

#[derive(Serialize)]
struct Kind {
    kind: &'static str,
    ms: f64,
}

#[derive(Serialize)]
struct Task<'a> {
    task: Option<&'static str>,
    ms: f64,
    calls: Vec<Location<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stall<'a> {
    start_ms: f64,
    duration_ms: f64,
    request: Option<&'a str>,
    requests: usize,
    #[serde(flatten)]
    location: Location<'a>,
    isolate: usize,
    title: String,
    diagnosis: Option<&'static str>,
    fix: Option<String>,
    line_ms: f64,
    gc_ms: f64,
    logging_ms: f64,
    off_cpu_ms: f64,
    stack: Vec<Location<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TurnClass {
    from_ms: f64,
    count: u64,
    total_ms: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Route<'a> {
    route: &'a str,
    count: u64,
    cpu_ms: f64,
    p50_ms: f64,
    p90_ms: f64,
    p99_ms: f64,
    max_ms: f64,
    slow: Split,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Split {
    own_ms: f64,
    behind_others_ms: f64,
    awaiting_ms: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Module<'a> {
    script: &'a str,
    package: &'a str,
    isolate: usize,
    parent: Option<&'a str>,
    depth: usize,
    imported_at: Option<Position<'a>>,
    total_ms: f64,
    #[serde(flatten)]
    times: Times,
}

#[derive(Serialize)]
struct Package<'a> {
    name: &'a str,
    modules: u64,
    #[serde(flatten)]
    times: Times,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Times {
    self_ms: f64,
    resolve_ms: f64,
    read_ms: f64,
    compile_ms: f64,
    run_ms: f64,
}

impl Report {
    pub(super) fn host(&self, top: usize) -> Host<'_> {
        let Analysis { event_loops, modules, .. } = &self.analysis;
        let turns = event_loops.turn_lengths.iter();
        let is_kept = |it: &&jitscope_analysis::Module| {
            self.filter.script.as_ref().is_none_or(|wanted| it.name.contains(wanted))
        };
        let packages = by_package(modules.iter().filter(is_kept)).into_iter();
        Host {
            cpu: self.cpu(),
            stalls: self.stalls().take(top).map(|it| self.stall(it)).collect(),
            turns: turns
                .map(|it| TurnClass {
                    from_ms: millis(it.from),
                    count: it.count,
                    total_ms: millis(it.time),
                })
                .collect(),
            routes: event_loops.routes.iter().take(top).map(route).collect(),
            modules: modules.iter().filter(is_kept).take(top).map(|it| self.module(it)).collect(),
            module_packages: (packages.take(top))
                .map(|(origin, modules, it)| Package {
                    name: origin_name(origin),
                    modules,
                    times: times(it),
                })
                .collect(),
        }
    }

    fn cpu(&self) -> Cpu<'_> {
        let cpu = self.cpu_time();
        let pool = self.analysis.cpu.helpers.iter().filter(|it| it.work.kind == HelperKind::Pool);
        Cpu {
            process_ms: cpu.total.map(millis),
            sampled_ms: millis(cpu.sampled),
            kinds: cpu
                .parts
                .iter()
                .map(|&(who, time)| Kind { kind: who.as_str(), ms: millis(time) })
                .collect(),
            pool: pool
                .map(|it| Task {
                    task: it.work.task,
                    ms: millis(it.time),
                    calls: it.calls.iter().map(|&call| self.location(Some(call))).collect(),
                })
                .collect(),
        }
    }

    fn stall<'a>(&'a self, stall: &'a jitscope_analysis::Stall) -> Stall<'a> {
        let explained = self.explain_stall(stall);
        Stall {
            start_ms: millis(stall.start),
            duration_ms: millis(stall.duration),
            request: stall.request.as_deref(),
            requests: stall.request_count,
            location: self.location(stall.place.filter(|_| !stall.is_starved())),
            isolate: stall.isolate,
            title: explained.title,
            diagnosis: self.stall_diagnosis(stall),
            fix: explained.fix,
            line_ms: millis(stall.at_place),
            gc_ms: millis(stall.gc),
            logging_ms: millis(stall.logging),
            off_cpu_ms: millis(stall.duration - stall.busy),
            stack: stall.stack.iter().map(|&function| self.start(function)).collect(),
        }
    }

    fn module<'a>(&'a self, module: &'a jitscope_analysis::Module) -> Module<'a> {
        Module {
            script: &module.name,
            package: origin_name(&module.origin),
            isolate: module.isolate,
            parent: module.parent.map(|parent| &*self.analysis.modules[parent].name),
            depth: module.depth,
            imported_at: module.imported_at.map(|place| self.location(Some(place)).position),
            total_ms: millis(module.total.sum()),
            times: times(module.times),
        }
    }
}

fn route(route: &jitscope_analysis::Route) -> Route<'_> {
    let [p50_ms, p90_ms, p99_ms] = route.percentiles.map(millis);
    let [own_ms, behind_others_ms, awaiting_ms] =
        [route.slow.own, route.slow.behind_others, route.slow.awaiting].map(millis);
    Route {
        route: &route.name,
        count: route.count,
        cpu_ms: millis(route.cpu),
        p50_ms,
        p90_ms,
        p99_ms,
        max_ms: millis(route.longest),
        slow: Split { own_ms, behind_others_ms, awaiting_ms },
    }
}

fn times(it: LoadTimes) -> Times {
    let [self_ms, resolve_ms, read_ms, compile_ms, run_ms] =
        [it.sum(), it.resolve, it.read, it.compile, it.run].map(millis);
    Times { self_ms, resolve_ms, read_ms, compile_ms, run_ms }
}
