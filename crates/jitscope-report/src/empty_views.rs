//! Why a view is empty, and what would fill it.

use jitscope_analysis::{Cause, CauseTotal, MIN_TICKS};

use crate::SampleFormat::{CpuProfile, Perf, Trace};
use crate::names::{counted, duration};
use crate::{Report, Spender};

/// Below this many ticks, a site that takes a twentieth of the run is too faint to be a finding.
const FEW_TICKS: u64 = MIN_TICKS * 20;

impl Report {
    /// Why there are no ticks, if there are none.
    pub fn why_no_ticks(&self) -> Option<&'static str> {
        let sampled = self.any_isolate(|isolate| isolate.interval.is_some());
        (self.analysis.profile.ticks.total == 0).then_some(if self.has_only_types() {
            crate::types::PROBES_DISTURB
        } else if !self.input.gaps.is_empty() && (sampled || self.input.all_flags) {
            "No ticks are in the part that could be read."
        } else if self.input.only == Some(CpuProfile) {
            "No ticks: the profile has no samples."
        } else if sampled {
            "No ticks: nothing was running when the samples were due."
        } else if self.input.all_flags {
            "No ticks: no thread was sampled."
        } else if self.input.only == Some(Trace) {
            "No ticks: the trace has no CPU profile. Record with `jitscope run`."
        } else if self.is_javascript() {
            "No ticks: record with --prof."
        } else {
            "No ticks: the VM reported none."
        })
    }

    pub(crate) fn why_no_ics(&self) -> Option<&'static str> {
        (!self.any_isolate(|isolate| isolate.has_ics)).then_some(
            if self.input.all_flags && !self.input.gaps.is_empty() {
                "No inline-cache records are in the part that could be read."
            } else if self.input.light {
                "A light recording has no misses."
            } else if self.input.only == Some(Perf) {
                "Inline caches: perf does not record them."
            } else if self.input.only == Some(CpuProfile) {
                "A .cpuprofile has no inline caches."
            } else if !self.is_javascript() && !self.any_isolate(|it| it.kinds.inline_caches) {
                "Inline caches: not reported by this VM."
            } else if self.input.all_flags || !self.is_javascript() {
                "No inline cache missed."
            } else if self.input.only == Some(Trace) {
                "The trace has no inline caches. Record with `jitscope run`."
            } else {
                "No inline-cache records: record with --log-ic."
            },
        )
    }

    pub(crate) fn why_no_deopts(&self) -> Option<&'static str> {
        (!self.any_isolate(|isolate| isolate.has_deopts)).then_some(if self.input.all_flags && !self.input.gaps.is_empty() {
            "No deopts are in the part that could be read."
        } else if self.input.light {
            "A light recording has no deopts."
        } else if self.input.only == Some(Perf) {
            "Deopts: perf does not record them."
        } else if self.input.only == Some(CpuProfile) {
            "A .cpuprofile has no deopts."
        } else if !self.is_javascript() && !self.any_isolate(|it| it.kinds.deopts) {
            "Deopts: not reported by this VM."
        } else if self.input.all_flags || !self.is_javascript() {
            "Nothing was deoptimised."
        } else if self.input.only == Some(Trace) {
            "No deopts: they are not read from a trace. Record with `jitscope run`."
        } else {
            "No deopt records: nothing was deoptimised, or the log was recorded without --log-deopt."
        })
    }

    /// What to say in place of an empty list of findings.
    pub(crate) fn why_no_findings(&self) -> String {
        let counts = &self.analysis.profile.ticks;
        let (ticks, cpu) = (counts.program_time(), self.cpu_time());
        let least = (2 * cpu.of(Spender::Program)).max(self.interval() * FEW_TICKS as u32);
        let elsewhere = cpu.unseen().find(|&(_, time)| time > least);
        let waited = self.time_waited();
        if self.filter.names_something() {
            "No finding matches the filter.".into()
        } else if !self.input.gaps.is_empty() {
            "Nothing was found in the part that could be read, which says nothing of the rest."
                .into()
        } else if let Some((spender, time)) = elsewhere {
            format!(
                "The program's own threads did little. Most of the CPU time, {}, went to {}.",
                duration(time),
                spender.title()
            )
        } else if ticks < FEW_TICKS && waited > least && self.is_javascript() {
            format!(
                "The program did little, and waited {} for timers, connections or files. If it awaits steps \
                 one by one that do not depend on each other, start them together with Promise.all.",
                duration(waited)
            )
        } else if ticks < FEW_TICKS {
            format!(
                "Too few samples to say what to fix ({}). Give the program more work.",
                counted(ticks, "tick")
            )
        } else {
            let is_programs = |it: &&CauseTotal| {
                [Cause::LOGGING, Cause::IDLE].iter().all(|apart| it.diagnosis != apart.diagnosis())
            };
            let most = self.analysis.causes.iter().find(is_programs);
            let most = most.map(|it| {
                format!(" The most time, {}, goes to {}.", self.percent(it.ticks), it.title)
            });
            format!(
                "No one thing to fix: the time is spread thinly, or cannot be tied to your code.{} \
                 `--view causes` divides all of it.",
                most.unwrap_or_default()
            )
        }
    }
}
