//! Deopts, and functions that are not optimised.

use jitscope_analysis::{Advice, DeoptClass, DeoptSite, Unoptimizable};

use super::explained::Explained;
use crate::Report;
use crate::names::counted;

impl Report {
    pub(super) fn explain_unoptimizable(&self, row: &Unoptimizable) -> Explained {
        let Advice { why, fix } = self.analysis.knowledge.unoptimizable_advice(&row.reason);
        Explained {
            title: format!("optimisation disabled: {}", row.reason),
            function: Some(row.function),
            place: Some(self.analysis.program.start_of(row.function)),
            cause: why.map(String::from),
            fix: fix.map(String::from),
        }
    }

    pub(crate) fn explain_deopt(&self, site: &DeoptSite) -> Explained {
        let reason = match (&*site.reason, &*site.kind) {
            ("(unknown)" | "", "deopt-lazy") => "returned into invalidated code",
            ("", "side-exit") => "a guard failed",
            ("", _) => "no reason given",
            (reason, _) => reason,
        };
        let times = if site.count == 1 { "once".into() } else { counted(site.count, "time") };
        let reason = site.cause.map_or(reason.into(), |it| format!("{} ({reason})", it.title));
        let title = match site.class() {
            DeoptClass::Abort => format!("not compiled: {reason}"),
            DeoptClass::SideExit => format!("{}: {reason}", counted(site.count, "side exit")),
            DeoptClass::Loop => format!("deopt loop, {times}: {reason}"),
            DeoptClass::OnStackReplacement => format!("left code {times}: {reason}"),
            _ => format!("deoptimised {times}: {reason}"),
        };
        let Advice { why, fix } = match site.class() {
            DeoptClass::OnStackReplacement => Advice::default(),
            _ if let Some(cause) = site.cause => {
                Advice { why: Some(cause.why).filter(|why| !why.is_empty()), fix: cause.fix }
            }
            _ => self.analysis.knowledge.deopt_advice(site),
        };
        let victim = site.place.filter(|_| site.changed_at.is_some()).map(|place| {
            let (name, start) = (self.function_name(place.function), self.brief_line_name(place));
            format!("This change threw away the optimised code of {name} ({start}).")
        });
        let bailout = match site.class() {
            DeoptClass::Abort => {
                let in_loop = site
                    .abandoned_loop
                    .map(|at| format!("the loop at {}", self.brief_line_name(at)));
                let what = in_loop.unwrap_or("this code".into());
                let collections = match site.gc_ticks {
                    0 => String::new(),
                    ticks => format!(
                        " Garbage collection in it takes {} of the run.",
                        self.percent(ticks)
                    ),
                };
                Some(format!(
                    "The compiler gave up here {times}, which leaves {what} to the slow tiers.{collections}"
                ))
            }
            DeoptClass::SideExit => {
                Some("Each time, compiled code is left and a slow tier goes on from here.".into())
            }
            _ => None,
        };
        let cause = [victim, bailout, why.map(String::from)]
            .into_iter()
            .flatten()
            .reduce(|a, b| a + " " + &b);
        let (place, fix) = (site.marked_place(), fix.map(String::from));
        Explained { title, function: place.map(|place| place.function), place, cause, fix }
    }
}
