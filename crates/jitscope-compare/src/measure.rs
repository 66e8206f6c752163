//! The figures of a whole run that can be compared and budgeted.

use jitscope::recording::format::Exit;

use crate::noise::{self, Change};
use crate::summary::{Run, Summary, mean};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    CpuTime,
    InlineCaches,
    Gc,
    LongestStall,
    StartUp,
}

impl Measure {
    /// In milliseconds. `None` unless every run has it.
    pub fn mean_of(self, side: &Summary) -> Option<f64> {
        Some(mean(&self.in_each_run(side, side.has_other_cpu())?))
    }

    pub fn change(self, before: &Summary, after: &Summary) -> Option<Change> {
        let with_other_cpu = before.has_other_cpu() && after.has_other_cpu();
        let [earlier, later] = [before, after].map(|side| self.in_each_run(side, with_other_cpu));
        let spread = match self {
            Self::CpuTime => noise::WHOLE_RUN_SPREAD,
            Self::InlineCaches | Self::StartUp => noise::FUNCTION_SPREAD,
            Self::Gc | Self::LongestStall => noise::ERRATIC_SPREAD,
        };
        Some(Change::between([before, after], [&earlier?, &later?], spread))
    }

    fn in_each_run(self, side: &Summary, with_other_cpu: bool) -> Option<Vec<f64>> {
        let of_run = |run: &Run| match self {
            Self::CpuTime => {
                Some(run.ms + run.other_cpu_ms.filter(|_| with_other_cpu).unwrap_or(0.0))
            }
            Self::InlineCaches => Some(run.inline_caches_ms),
            Self::Gc => Some(run.gc_ms),
            Self::LongestStall => run.longest_stall_ms,
            Self::StartUp => run.start_up_ms,
        };
        side.runs.iter().map(of_run).collect()
    }
}

impl Summary {
    /// Whether all of its runs have the CPU time that no tick shows.
    pub(crate) fn has_other_cpu(&self) -> bool {
        self.runs.iter().all(|run| run.other_cpu_ms.is_some())
    }

    /// Words on a run of its own that ended as none of `before` did.
    pub(crate) fn other_ending(&self, before: &Self) -> Option<String> {
        let known: Vec<_> = before.runs.iter().filter_map(|run| run.exit).collect();
        let odd = self.runs.iter().filter_map(|run| run.exit).find(|it| !known.contains(it))?;
        let words = |exit| match exit {
            Exit::Code(code) => format!("status {code}"),
            Exit::Signal(signal) => format!("signal {signal}"),
        };
        Some(format!(
            "ended with {}, and not with {} as before",
            words(odd),
            words(*known.first()?)
        ))
    }
}
