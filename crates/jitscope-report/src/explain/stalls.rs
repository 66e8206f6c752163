//! Stalls and routes, in words.

use std::time::Duration;

use jitscope_analysis::{Cause, EventLoops, Stall};

use super::explained::Explained;
use crate::Report;
use crate::names::{counted, duration};

/// With less of the serving threads' time tied to requests, the reader is told how to tie more.
const MOSTLY_TIED: f64 = 0.8;

impl Report {
    pub(crate) fn explain_stall(&self, stall: &Stall) -> Explained {
        let (function, place) =
            (stall.place.map(|it| it.function), stall.place.filter(|_| stall.is_exact));
        let plain = |title: String| Explained { title, function, place, cause: None, fix: None };
        if stall.is_starved() {
            let cause = Some(
                "The machine was busy or swapping, or the process was stopped or throttled.".into(),
            );
            return Explained {
                cause,
                function: None,
                place: None,
                ..plain("the thread had no CPU".into())
            };
        }
        let site =
            stall.site.map(|site| &self.analysis.ics[site]).filter(|site| site.diagnosis.is_some());
        let own_code = Cause::OWN_CODE.name;
        match (site, &stall.verdict, &stall.package) {
            (Some(site), ..) => Explained { function, place, ..self.explain_site(site) },
            (_, Some(it), _) if it.cause.diagnosis().is_some_and(|name| name != own_code) => {
                Explained {
                    cause: Some(it.cause.why.into()).filter(|why: &String| !why.is_empty()),
                    fix: it.cause.fix.filter(|_| it.offers_fix).map(String::from),
                    ..plain(it.cause.title_with(it.detail.as_deref()))
                }
            }
            (.., Some(package)) => plain(format!("work in {package}")),
            (_, Some(it), _) if it.cause.name == own_code => plain("the program's own code".into()),
            (_, Some(it), _) => plain(it.cause.title_with(it.detail.as_deref())),
            _ if stall.place.is_some() => plain("work of several kinds".into()),
            _ if stall.is_spread => plain("work spread over many lines".into()),
            _ => plain("the runtime's own work".into()),
        }
    }

    /// The stable name of its cause, if it has one.
    pub(crate) fn stall_diagnosis(&self, stall: &Stall) -> Option<&'static str> {
        let of_site = stall.site.and_then(|site| self.analysis.ics[site].diagnosis.as_ref());
        let name =
            of_site.map(|it| it.name()).or_else(|| stall.verdict.as_ref()?.cause.diagnosis());
        name.filter(|_| !stall.is_starved())
    }

    /// A sentence on how a stall's time divides.
    pub(crate) fn stall_parts(&self, stall: &Stall) -> String {
        let percent =
            |part: Duration| (100.0 * part.div_duration_f64(stall.duration)).min(100.0).round();
        let place = if stall.is_exact { "This line" } else { "This function" };
        let first = stall.place.map(|_| format!("{place} took {}% of it", percent(stall.at_place)));
        let others =
            [("recording", stall.logging), ("other programs", stall.duration - stall.busy)];
        let others = others.into_iter().filter(|(_, time)| percent(*time) >= 15.0);
        let parts = [("GC", stall.gc)].into_iter().chain(others);
        let parts =
            first.into_iter().chain(parts.map(|(name, time)| format!("{name} {}%", percent(time))));
        let requests = (stall.request.is_none() && stall.request_count > 1)
            .then(|| format!(" It served {}.", counted(stall.request_count as u64, "request")));
        format!("{}.{}", Vec::from_iter(parts).join(", "), requests.unwrap_or_default())
    }

    pub(crate) fn stalls(&self) -> impl Iterator<Item = &Stall> {
        let all = self.analysis.event_loops.stalls.iter();
        all.filter(|stall| self.keeps(stall.place.map(|place| place.function)))
    }

    /// What to say in place of an empty list of stalls.
    pub(crate) fn why_no_stalls(&self) -> String {
        let EventLoops { are_watched, least_stall, stalls, turn_lengths, .. } =
            &self.analysis.event_loops;
        if !stalls.is_empty() {
            "No stall matches the filter.".into()
        } else if !turn_lengths.is_empty() {
            format!("No turn of the event loop took {}.", duration(*least_stall))
        } else if *are_watched {
            "The event loop did nothing once the program had loaded. `jitscope startup` shows the loading.".into()
        } else if self.is_javascript() {
            "This input has no turns of an event loop. `jitscope run` and `attach` record them."
                .into()
        } else {
            "Turns of an event loop were not reported by this VM.".into()
        }
    }

    /// Sentences on what the table of routes leaves out.
    pub(crate) fn route_remarks(&self) -> Vec<String> {
        let EventLoops { routes, serving_ticks, unanswered, .. } = &self.analysis.event_loops;
        let tied: f64 =
            routes.iter().map(|route| route.cpu.div_duration_f64(self.interval())).sum();
        let part = tied / (*serving_ticks).max(1) as f64;
        let untied = (!routes.is_empty() && *serving_ticks >= 50 && part < MOSTLY_TIED).then(|| {
            format!(
                "{:.0}% of the CPU time is tied to no request. Steps between a request's first and last count \
                 under await or others, and not as its own, unless you record with `--follow-requests`.",
                100.0 * (1.0 - part)
            )
        });
        let open = (*unanswered > 0).then(|| {
            format!("{} got no answer within the recording.", counted(*unanswered, "request"))
        });
        untied.into_iter().chain(open).collect()
    }
}
