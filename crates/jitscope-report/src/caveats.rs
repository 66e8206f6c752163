//! What a report lacks or cannot be sure of, and what would supply it.

use std::time::Duration;

use jitscope::reading::GAP_PREFIX;
use jitscope_analysis::{Activity, Analysis, IsolateInfo, MIN_TICKS, Origin, ScriptIdx, TimeRange};
use rustc_hash::FxHashSet;

use crate::SampleFormat::{CpuProfile, Perf, Trace};
use crate::names::{counted, number, some_of};
use crate::{Input, Report};

const WHAT_LIGHT_LACKS: &str = "This recording is light. A full one, from a plain `jitscope run`, adds the \
    shapes at each site, deopts and their reasons, and the bytes that each function allocates.";

/// A few ticks always fall where no frame has been set up.
const CUT_STACKS_SHARE: f64 = 0.2;

/// A warning gives at most this many reasons.
const GAPS_SHOWN: usize = 3;

/// The warning that goes first in a report, if there are any reasons for one.
pub fn gap_warning(gaps: &[String]) -> Option<String> {
    let shown = gaps.iter().take(GAPS_SHOWN).map(String::as_str);
    let more = match gaps.len().saturating_sub(GAPS_SHOWN) as u64 {
        0 => String::new(),
        count => format!(" The JSON report lists {}.", counted(count, "more reason")),
    };
    let reasons = Vec::from_iter(shown).join(" Also, ");
    (!gaps.is_empty()).then(|| format!("{GAP_PREFIX}{reasons}{more}"))
}

/// A sentence on the scripts whose source maps could not be used, each given with the reason.
pub fn source_map_note(problems: &[(String, String)]) -> Option<String> {
    let ((script, problem), others) = problems.split_first()?;
    let others = match others.len() as u64 {
        0 => String::new(),
        count => format!(" The same goes for {}.", counted(count, "other script")),
    };
    Some(format!(
        "The source map of {script} {problem}, so places there are in the generated code.{others}"
    ))
}

impl Input {
    /// Sentences on what could not be read. The warning about gaps comes first.
    pub fn all_notes(&self) -> Vec<String> {
        let warning = gap_warning(&self.gaps).into_iter();
        warning.chain(self.notes.iter().cloned()).chain(self.what_was_skipped()).collect()
    }

    /// A sentence on the records that gave no event, if there are any.
    fn what_was_skipped(&self) -> Option<String> {
        let skipped = self.records.skipped_total();
        let reasons = (self.records.skipped.iter()).map(|(reason, skipped)| {
            format!("{} × {reason} (first at {})", number(skipped.count), skipped.place())
        });
        let records = counted(self.records.total, "record");
        (skipped > 0)
            .then(|| format!("Skipped {} of {records}: {}.", number(skipped), some_of(reasons, 3)))
    }
}

impl Report {
    pub(crate) fn is_only_light(&self) -> bool {
        self.input.light && !self.any_isolate(|isolate| isolate.has_ics || isolate.has_deopts)
    }

    /// Whether the time of each inline cache was measured.
    pub(crate) fn has_ic_time(&self) -> bool {
        let profile = &self.analysis.profile;
        profile.call_sites && profile.ticks.total > 0
    }

    pub(crate) fn how_sites_are_ranked(&self) -> &'static str {
        if self.has_ic_time() {
            "Ranked by the time measured in each site's lookups and misses. ~ marks time known only by function."
        } else {
            "Not ranked by time, which this input cannot tell for most sites, but by state, the function's ticks and \
             misses. A count of misses is no measure of cost."
        }
    }

    /// A sentence on the part of the run that was asked for, unless that is all of it.
    pub(crate) fn narrowing(&self) -> Option<String> {
        let TimeRange { from, to } = self.input.range;
        let (chosen, all) = (self.chosen_threads().count(), self.analysis.isolates.len());
        let parts = [
            from.map(|it| format!("from {it:?}")),
            to.map(|it| format!("up to {it:?}")),
            (chosen < all)
                .then(|| format!("in {chosen} of {}", counted(all as u64, self.thread_noun()))),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten()).join(" ");
        (!parts.is_empty()).then(|| format!("This shows only what happened {parts}."))
    }

    /// Sentences on what could not be read or used.
    pub fn input_notes(&self) -> Vec<String> {
        self.input.all_notes().into_iter().chain(self.source_map_note()).collect()
    }

    /// A package that is published without its maps has only the files that ran, so nothing is amiss.
    /// Its other problems matter only where a finding points at it.
    fn source_map_note(&self) -> Option<String> {
        let Analysis { program, findings, .. } = &self.analysis;
        let places = findings.iter().flat_map(|finding| &finding.places);
        let found: FxHashSet<_> =
            places.filter_map(|it| program[it.place.function].script).collect();
        let matters = |&script: &ScriptIdx| {
            program[script].map_problem.as_ref().is_some_and(|problem| {
                program[script].origin == Origin::User
                    || (found.contains(&script) && problem != "is missing")
            })
        };
        let mut scripts: Vec<_> = program.scripts().filter(matters).collect();
        scripts.sort_by_key(|&script| &program[script].origin);
        let problem =
            |&script| Some((self.script_name(script), program[script].map_problem.clone()?));
        source_map_note(&scripts.iter().filter_map(problem).collect::<Vec<_>>())
    }

    /// The sentences that qualify the whole report.
    pub(crate) fn caveats(&self) -> Vec<String> {
        let ticks = &self.analysis.profile.ticks;
        let mut caveats = self.input_notes();
        if self.has_only_types() {
            caveats.push(crate::types::PROBES_DISTURB.into());
            return caveats;
        }
        if self.input.light {
            caveats.push(WHAT_LIGHT_LACKS.into());
        }
        if !self.any_isolate(|isolate| isolate.has_code) {
            let cure = if self.is_javascript() { ": record with --log-code" } else { "" };
            caveats.push(format!("No code records, so nothing can be placed in the source{cure}."));
        } else if ticks.unresolved * 50 > ticks.total {
            let cure =
                if !self.is_javascript() || matches!(self.input.only, Some(Perf | CpuProfile)) {
                    ""
                } else if ticks.without_address * 2 > ticks.unresolved {
                    ": V8 gave no address for most of them"
                } else if self.input.all_flags {
                    ""
                } else {
                    ": record with --no-short-builtin-calls --no-node-snapshot"
                };
            caveats.push(format!(
                "{} of {} lie in no known code{cure}.",
                number(ticks.unresolved),
                counted(ticks.total, "tick")
            ));
        }
        if let lost @ 1.. = self
            .analysis
            .isolates
            .iter()
            .map(|isolate| isolate.lost_ticks)
            .fold(0, u64::saturating_add)
        {
            caveats.push(format!("At least {} could not be recorded.", counted(lost, "sample")));
        }
        if !self.has_ic_time() && ticks.of(Activity::InlineCaches) > 0 {
            let (ticks, cure) = match (self.is_javascript(), self.input.all_flags) {
                _ if self.input.only == Some(Perf) => ("perf's samples", ""),
                (true, true) => ("V8's own ticks", ""),
                (true, false) => ("V8's own ticks", " `jitscope run` measures each site."),
                (false, _) => ("The VM's ticks", ""),
            };
            caveats.push(format!(
                "{ticks} do not say which inline cache they were in, so few sites have a cost.{cure}"
            ));
        }
        caveats.extend(self.cut_stacks_note().into_iter().chain(self.pauses_note()));
        caveats
    }

    /// V8 walks its own stack, and its samples of the top level have no callers.
    fn cut_stacks_note(&self) -> Option<String> {
        let ticks = &self.analysis.profile.ticks;
        let share = ticks.share(ticks.without_callers);
        let is_walked = !self.is_javascript() && self.input.only != Some(Perf);
        (is_walked && ticks.without_callers >= MIN_TICKS && share >= CUT_STACKS_SHARE).then(|| {
            format!(
                "{:.0}% of the ticks have no caller, so stacks look cut for lack of frame pointers. Build \
                 the VM with -fno-omit-frame-pointer or -C force-frame-pointers=yes, and have its \
                 compiler keep them too.",
                100.0 * share
            )
        })
    }

    fn pauses_note(&self) -> Option<String> {
        let ticks: u64 = self.analysis.isolates.iter().map(|it| it.pause_ticks).sum();
        (ticks >= MIN_TICKS).then(|| {
            let ticks = counted(ticks, "tick");
            format!("{ticks} stand for the collector's pauses, by their reported length, and were not sampled.")
        })
    }

    /// How long even the least idle of the chosen threads waited.
    pub(crate) fn time_waited(&self) -> Duration {
        self.chosen_threads().map(|(_, thread)| thread.waited).min().unwrap_or_default()
    }

    /// Whether a share of 0% for inline caches would mean anything. A CPU profile has no frames for them.
    pub(crate) fn tells_inline_caches(&self) -> bool {
        self.analysis.profile.ticks.of(Activity::InlineCaches) > 0
            || !matches!(self.input.only, Some(CpuProfile | Trace))
    }

    /// Whether a share of 0% for garbage collection would mean anything.
    pub(crate) fn tells_collections(&self) -> bool {
        self.analysis.profile.ticks.of(Activity::Gc) > 0
            || (self.is_javascript() && self.input.only != Some(Perf))
            || self.any_isolate(|it| it.kinds.collections)
    }

    /// The engine's name and version, unless it is V8, which the command implies.
    pub(crate) fn other_engine(&self) -> Option<String> {
        let first = self.analysis.isolates.iter().find_map(IsolateInfo::engine_with_version);
        first.filter(|name| !self.is_javascript() && !name.is_empty())
    }

    /// Which flag would tell more about the sites that are shown.
    pub(crate) fn shape_advice<'a>(
        &self,
        mut sites: impl Iterator<Item = &'a jitscope_analysis::IcSite>,
    ) -> Option<&'static str> {
        if self.input.light || matches!(self.input.only, Some(Perf | CpuProfile)) {
            return None;
        }
        if !self.any_isolate(|isolate| isolate.has_shapes) {
            return sites.next().map(|_| match self.is_javascript() {
                true => "To see the shapes at each site, record with --log-maps.",
                false => "The VM reported no shapes, so those at each site are not shown.",
            });
        }
        let unexplained = sites
            .any(|site| site.diagnosis.is_none() && site.shapes.iter().any(|shape| !shape.known));
        (unexplained && self.input.all_flags && self.is_javascript())
            .then_some("Some shapes are the engine's own. `jitscope run --deep` describes them.")
    }

    /// Only V8 is known to run JavaScript, so this also says whether its flags are worth advising.
    pub(crate) fn is_javascript(&self) -> bool {
        self.analysis.knowledge.vocabulary().is_javascript
    }

    pub(crate) fn any_isolate(&self, test: impl Fn(&IsolateInfo) -> bool) -> bool {
        self.analysis.isolates.iter().any(test)
    }
}
