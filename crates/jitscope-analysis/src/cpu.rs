//! The CPU time that no tick shows: that of other threads.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::helper_work::{HelperKind, HelperWork};
use crate::isolate::IsolateInfo;
use crate::program::{Originals, Place, PositionIdx, Positions};

/// What the processes of a run used, by their own clocks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CpuTimes {
    /// All threads of the processes that report it. `None` if none does.
    pub processes: Option<Duration>,
    /// The threads that do the recording.
    pub recorder: Duration,
    /// The threads that are not sampled, costliest first.
    pub helpers: Vec<HelperTime>,
}

/// The time that such threads spent on one kind of work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HelperTime {
    /// The kind.
    pub work: HelperWork,
    /// How much.
    pub time: Duration,
    /// The calls that asked for such work, most often first.
    pub calls: Vec<Place>,
}

#[derive(Default)]
pub(crate) struct CpuTable {
    times: CpuTimes,
    /// By process and thread. A worker that is starting is not yet known to be one.
    by_thread: BTreeMap<(Option<u32>, u32), Thread>,
    jobs: BTreeMap<(Arc<str>, PositionIdx), u64>,
}

#[derive(Default)]
struct Thread {
    latest: Option<HelperWork>,
    times: BTreeMap<Option<HelperWork>, Duration>,
}

impl CpuTimes {
    /// The time of one kind of thread.
    pub fn of(&self, kind: HelperKind) -> Duration {
        self.helpers.iter().filter(|it| it.work.kind == kind).map(|it| it.time).sum()
    }
}

impl CpuTable {
    pub fn add_process(&mut self, time: Duration) {
        self.times.processes = Some(self.times.processes.unwrap_or_default().saturating_add(time));
    }

    pub fn add_recorder(&mut self, time: Duration) {
        self.times.recorder = self.times.recorder.saturating_add(time);
    }

    /// Where `work` is not known, it is taken to be what the thread was last seen at.
    pub fn add_helper(
        &mut self,
        pid: Option<u32>,
        id: u32,
        work: Option<HelperWork>,
        time: Duration,
    ) {
        let thread = self.by_thread.entry((pid, id)).or_default();
        let says_less = |it: &HelperWork| {
            it.task.is_none() && thread.latest.is_some_and(|old| old.kind == it.kind)
        };
        thread.latest = work.filter(|it| !says_less(it)).or(thread.latest);
        let sum = thread.times.entry(thread.latest).or_default();
        *sum = sum.saturating_add(time);
    }

    pub fn add_job(&mut self, name: &str, call: PositionIdx) {
        *self.jobs.entry((name.into(), call)).or_default() += 1;
    }

    pub fn finish(
        mut self,
        isolates: &[IsolateInfo],
        positions: &Positions,
        originals: &mut Originals<'_>,
    ) -> CpuTimes {
        isolates
            .iter()
            .filter_map(|it| Some((it.pid, it.thread?)))
            .for_each(|it| _ = self.by_thread.remove(&it));
        let mut by_work = BTreeMap::<_, Duration>::new();
        for thread in self.by_thread.values() {
            for (work, &time) in &thread.times {
                let unknown = HelperWork { kind: HelperKind::Other, task: None };
                let sum = by_work.entry(work.or(thread.latest).unwrap_or(unknown)).or_default();
                *sum = sum.saturating_add(time);
            }
        }
        for (work, time) in by_work {
            let (program, mut counts) = (&*originals.program, BTreeMap::<_, u64>::new());
            for ((name, call), count) in &self.jobs {
                if work.task.is_some_and(|task| program.notation.is_job_of(task, name)) {
                    let at = positions.get(*call);
                    let place = program.place(at.function, at.point);
                    *counts.entry(place.unwrap_or(program.start_of(at.function))).or_default() +=
                        count;
                }
            }
            let mut calls = Vec::from_iter(counts);
            calls.sort_by_key(|&(_, count)| Reverse(count));
            let calls = calls.into_iter().map(|(place, _)| originals.place(place)).collect();
            self.times.helpers.push(HelperTime { work, time, calls });
        }
        self.times.helpers.sort_by_key(|it| Reverse(it.time));
        self.times
    }
}
