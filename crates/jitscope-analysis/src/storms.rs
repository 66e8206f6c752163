//! Finds the lines behind a storm, from what was reported just before it.

use std::collections::{BTreeMap, VecDeque};

use jitscope::event::Storm;

use crate::cause::Verdict;
use crate::costs::Cost;
use crate::findings::{Findings, Subject};
use crate::isolate::Resolved;
use crate::profile::Activity;
use crate::program::{FunctionIdx, Place, Point, Program};
use crate::storm_kind::StormKind;

const REMEMBERED: usize = 200;
/// A line with one in this many of those has a part in the storm.
const PART: usize = 8;

type Line = (FunctionIdx, u32);

#[derive(Default)]
pub(crate) struct Storms {
    recent: [VecDeque<(FunctionIdx, Point)>; 3],
    lines: BTreeMap<Line, StormKind>,
}

impl Storms {
    /// `line` is 0 if only the address tells it.
    #[inline]
    pub fn note(&mut self, kind: StormKind, code: Option<Resolved>, line: u32) {
        let Some(code) = code else { return };
        let recent = &mut self.recent[kind as usize];
        if recent.len() == REMEMBERED {
            recent.pop_front();
        }
        let is_given = line > 1 || (line == 1 && code.point == Point::Unknown);
        recent.push_back((code.function, if is_given { Point::Line(line, 0) } else { code.point }));
    }

    pub fn begin(&mut self, storm: Storm<'_>, program: &Program) {
        let kind = match storm {
            Storm::Shapes => StormKind::Shapes,
            Storm::Misses => StormKind::Misses,
            Storm::Code => StormKind::Code,
            _ => return,
        };
        let (recent, mut counts) = (&self.recent[kind as usize], BTreeMap::<_, usize>::new());
        let places = recent.iter().filter_map(|&(function, point)| program.place(function, point));
        places.for_each(|it| *counts.entry((it.function, it.line)).or_default() += 1);
        for (line, _) in counts.into_iter().filter(|(_, count)| count * PART >= recent.len()) {
            // New shapes and new code make the misses, so they are the nearer cause.
            let known = self.lines.entry(line).or_insert(kind);
            *known = kind.min(*known);
        }
    }

    pub fn start_isolate(&mut self) {
        self.recent.iter_mut().for_each(VecDeque::clear);
    }

    /// The costliest finding at each such line tells of its storm, unless that is about garbage.
    pub fn mark(&self, Findings { list, expenses, .. }: &mut Findings) {
        let mut untold = self.lines.clone();
        for finding in list {
            let is_garbage =
                matches!(finding.subject, Subject::Expense(it) if expenses[it].bytes.is_some());
            let first = finding.places.first().filter(|_| !is_garbage);
            finding.storm = first.and_then(|it| untold.remove(&(it.place.function, it.place.line)));
        }
    }

    fn at(&self, place: Place) -> Option<StormKind> {
        self.lines.get(&(place.function, place.line)).copied()
    }

    /// Gives a cause to the engine's time at such a line, where that would make no finding or name none.
    pub fn explain(
        &self,
        costs: &[Cost],
        verdicts: &mut [Option<Verdict>],
        has_diagnosis: impl Fn(usize) -> bool,
    ) {
        for (cost, verdict) in costs.iter().zip(verdicts).filter(|_| !self.lines.is_empty()) {
            let says_why = |it: &Verdict| it.cause.kind.is_some() && it.cause.diagnosis().is_some();
            let is_engines = matches!(
                cost.activity,
                Activity::InlineCaches | Activity::Native | Activity::Compiling
            );
            if is_engines
                && !verdict.as_ref().is_some_and(says_why)
                && !cost.site.is_some_and(&has_diagnosis)
            {
                let storm = cost.place.and_then(|place| self.at(place));
                *verdict = storm.map(|it| it.cause().into()).or(verdict.take());
            }
        }
    }
}
