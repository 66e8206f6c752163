//! What happened when. Unlike the rest of an analysis it grows with the run, so it is only kept on
//! request.

use std::time::Duration;

use jitscope::event::{Code, Tier};

use crate::profile::{Activity, Charged, StackIdx};
use crate::program::FunctionIdx;

/// The ticks, compilations and deopts of a run, one by one. Times are from the start of the run.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct History {
    /// One for each of the analysis's isolates.
    pub timelines: Vec<Timeline>,
    /// Every piece of code, in the order reported.
    pub versions: Vec<CodeVersion>,
    /// What the ticks were put down to. Each [`Sample`] has an index into these.
    pub blames: Vec<Blame>,
    /// The timeline of the present isolate's first thread.
    first_timeline: usize,
}

/// One isolate's part of a [`History`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Timeline {
    /// Its ticks, in the order reported.
    pub samples: Vec<Sample>,
    /// When it deoptimised, with an index into the analysis's `deopts`.
    pub deopts: Vec<(Duration, usize)>,
}

/// One tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// When it was taken, in microseconds.
    pub micros: u64,
    /// What was on the stack.
    pub stack: StackIdx,
    /// What it was spent on.
    pub activity: Activity,
    /// The tier of the program's innermost frame.
    pub tier: Tier,
    /// An index into the history's `blames`.
    pub blame: u32,
}

/// What a tick was put down to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blame {
    /// An index into the analysis's `causes`.
    pub cause: usize,
    /// An index into its `findings`, if the tick counts for one.
    pub finding: Option<usize>,
}

/// One compilation of a function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CodeVersion {
    /// What was compiled.
    pub function: FunctionIdx,
    /// An index into the analysis's `isolates`.
    pub isolate: usize,
    /// How far it was optimised.
    pub tier: Tier,
    /// Whether it was made to be entered in the middle of a loop.
    pub osr: bool,
    /// Whether it only stands for a frame that had no address.
    pub is_made_up: bool,
    /// In bytes.
    pub size: u32,
    /// When it was reported.
    pub created: Duration,
    /// When it was deoptimised or its memory was reused.
    pub ended: Option<Duration>,
    /// The index into the analysis's `deopts` of what ended it.
    pub deopt: Option<usize>,
    /// The ticks in it, and in the builtins and native code that it called.
    pub ticks: u64,
}

impl History {
    pub(crate) fn start_isolate(&mut self) {
        self.first_timeline = self.timelines.len();
        self.timelines.push(Timeline::default());
    }

    /// Gives each of the isolate's threads a timeline. The ticks of pauses come out of order.
    pub(crate) fn end_isolate(&mut self, isolates: usize, has_pauses: bool) {
        self.timelines.resize_with(isolates, Timeline::default);
        for timeline in self.timelines.iter_mut().skip(self.first_timeline).filter(|_| has_pauses) {
            timeline.samples.sort_by_key(|sample| sample.micros);
        }
    }

    pub(crate) fn add_code(
        &mut self,
        code: &Code<'_>,
        function: FunctionIdx,
        now: Duration,
    ) -> u32 {
        self.versions.push(CodeVersion {
            function,
            isolate: self.first_timeline,
            tier: code.tier,
            osr: code.osr,
            is_made_up: code.made_up,
            size: code.size,
            created: now,
            ended: None,
            deopt: None,
            ticks: 0,
        });
        self.versions.len() as u32 - 1
    }

    pub(crate) fn end_code(&mut self, version: u32, now: Duration) {
        self.versions[version as usize].ended.get_or_insert(now);
    }

    pub(crate) fn add_deopt(&mut self, site: usize, version: Option<u32>, now: Duration) {
        if let Some(version) = version {
            self.end_code(version, now);
            self.versions[version as usize].deopt.get_or_insert(site);
        }
        self.timeline(0).deopts.push((now, site));
    }

    pub(crate) fn add_tick(&mut self, tick: &Charged, cost: usize, thread: usize, now: Duration) {
        let runs_the_program =
            matches!(tick.activity, Activity::Js | Activity::InlineCaches | Activity::Native);
        let owner = tick.owner.filter(|_| runs_the_program);
        if let Some(owner) = owner.filter(|_| tick.owner_is_sure) {
            self.versions[owner.version as usize].ticks += 1;
        }
        self.timeline(thread).samples.push(Sample {
            micros: now.as_micros() as u64,
            stack: tick.stack,
            activity: tick.activity,
            tier: owner.map_or(Tier::Unknown, |owner| owner.tier),
            blame: cost as u32,
        });
    }

    /// `new_index` gives the place of each deopt site in the sorted list.
    pub(crate) fn renumber_deopts(&mut self, new_index: &[usize]) {
        let marks = self.timelines.iter_mut().flat_map(|timeline| &mut timeline.deopts);
        let ends = self.versions.iter_mut().filter_map(|version| version.deopt.as_mut());
        marks.map(|(_, site)| site).chain(ends).for_each(|site| *site = new_index[*site]);
    }

    fn timeline(&mut self, thread: usize) -> &mut Timeline {
        let index = self.first_timeline + thread;
        if index >= self.timelines.len() {
            self.timelines.resize_with(index + 1, Timeline::default);
        }
        &mut self.timelines[index]
    }
}
