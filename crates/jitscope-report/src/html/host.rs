//! What the page is given on the event loop, modules and CPU time.

use jitscope_analysis::{Analysis, HelperKind, LoadTimes};

use super::places::{explained, place};
use super::schema::{Cpu, EventLoops, Module, Route, Stall};
use crate::Report;
use crate::names::{millis, origin_name};

impl Report {
    pub(super) fn page_event_loops(&self) -> Option<EventLoops> {
        let loops = Some(&self.analysis.event_loops).filter(|it| it.are_watched)?;
        let stall = |it: &jitscope_analysis::Stall| Stall {
            explained: explained(self.explain_stall(it), 0),
            isolate: it.isolate,
            start: millis(it.start),
            duration: millis(it.duration),
            gc: millis(it.gc),
            request: it.request.as_deref().map(String::from),
            parts: self.stall_parts(it),
            stack: it.stack.iter().map(|function| function.as_usize()).collect(),
        };
        let route = |it: &jitscope_analysis::Route| Route {
            name: it.name.clone(),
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
            routes: loops.routes.iter().map(route).collect(),
            route_remarks: self.route_remarks(),
        })
    }

    pub(super) fn page_modules(&self) -> Vec<Module<'_>> {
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
            let in_words = self.explain_import(import);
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
