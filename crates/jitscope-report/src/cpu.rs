//! All the CPU time of a run, by who used it.

use std::time::Duration;

use jitscope_analysis::{Activity, Analysis, HelperKind};
use rustc_hash::FxHashSet;

use crate::Report;

/// A process goes on for a moment after its last look at its clock, to free its memory.
const ENDING: Duration = Duration::from_millis(40);

/// The CPU time of every thread and process.
#[derive(Clone, Debug)]
pub struct CpuTime {
    /// `None` if the input has only ticks.
    pub total: Option<Duration>,
    /// What all ticks stand for.
    pub sampled: Duration,
    /// The parts of the total that are not zero, greatest first.
    pub parts: Vec<(Spender, Duration)>,
}

/// Who used a part of the [`CpuTime`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spender {
    /// The sampled threads.
    Program,
    /// The other threads of their processes.
    Helper(HelperKind),
    /// Processes that were not recorded.
    OtherPrograms,
    /// Either of those two, where the system does not tell them apart.
    Elsewhere,
    /// jitscope, and the engine's logging.
    Recording,
    /// The starts and ends of threads, and the taking of samples.
    Unsampled,
}

impl Report {
    /// The CPU time of every thread and process.
    pub fn cpu_time(&self) -> CpuTime {
        let Analysis { cpu, profile, isolates, .. } = &self.analysis;
        let of_ticks =
            |ticks: u64| self.interval().saturating_mul(ticks.try_into().unwrap_or(u32::MAX));
        let logging = of_ticks(profile.ticks.of(Activity::Logging));
        let mut parts = vec![
            (Spender::Program, of_ticks(profile.ticks.program_time())),
            (Spender::Recording, logging.saturating_add(cpu.recorder)),
        ];
        let kinds =
            [HelperKind::Pool, HelperKind::Collector, HelperKind::Compiler, HelperKind::Other];
        parts.extend(kinds.map(|kind| (Spender::Helper(kind), cpu.of(kind))));
        if let Some((all, recorded)) = self.input.cpu_time.zip(cpu.processes) {
            let processes = FxHashSet::from_iter(isolates.iter().map(|it| it.pid)).len() as u32;
            let others = all.saturating_sub(recorded);
            let is_more_than_endings = others > ENDING * processes + recorded / 50;
            parts.extend(is_more_than_endings.then_some((Spender::OtherPrograms, others)));
        }
        let told = parts.iter().fold(Duration::ZERO, |sum, part| sum.saturating_add(part.1));
        let total = self.input.cpu_time.max(cpu.processes).map(|total| total.max(told));
        let rest = if cpu.processes.is_some() { Spender::Unsampled } else { Spender::Elsewhere };
        parts.extend(total.map(|total| (rest, total - told)));
        parts.retain(|(_, time)| !time.is_zero());
        parts.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        CpuTime { total, sampled: of_ticks(profile.ticks.total), parts }
    }

    /// The time that one tick stands for.
    pub fn interval(&self) -> Duration {
        let interval = self.analysis.isolates.iter().find_map(|isolate| isolate.interval);
        interval.filter(|it| !it.is_zero()).unwrap_or(Duration::from_millis(1))
    }
}

impl CpuTime {
    /// One part.
    pub fn of(&self, spender: Spender) -> Duration {
        self.parts.iter().find(|part| part.0 == spender).map_or(Duration::ZERO, |part| part.1)
    }

    /// The parts that no tick shows, and that a plain run would spend too.
    pub fn unseen(&self) -> impl Iterator<Item = (Spender, Duration)> {
        use Spender::*;
        self.parts
            .iter()
            .copied()
            .filter(|part| matches!(part.0, Helper(_) | OtherPrograms | Elsewhere))
    }
}

impl Spender {
    /// As JSON spells it.
    pub fn as_str(self) -> &'static str {
        self.words().0
    }

    /// As people read it.
    pub fn title(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Program => ("program", "the program's threads"),
            Self::Helper(HelperKind::Pool) => ("thread-pool", "the thread pool"),
            Self::Helper(HelperKind::Collector) => ("collector", "the collector's helpers"),
            Self::Helper(HelperKind::Compiler) => ("compilers", "the compilers"),
            Self::Helper(HelperKind::Other) => ("other-threads", "other threads"),
            Self::OtherPrograms => ("other-programs", "other programs"),
            Self::Elsewhere => ("elsewhere", "other threads and programs"),
            Self::Recording => ("recording", "recording"),
            Self::Unsampled => ("unsampled", "starting, ending and sampling"),
        }
    }
}
