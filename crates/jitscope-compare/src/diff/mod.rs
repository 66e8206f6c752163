//! What changed between two sets of runs.

mod json;
mod text;

use std::collections::BTreeMap;

use jitscope_analysis::MIN_SHARE;

use crate::measure::Measure;
use crate::noise::{self, Change};
use crate::summary::{Summary, Timed};

/// The changes that are beyond noise.
#[derive(Debug)]
pub struct Diff<'s> {
    before: &'s Summary,
    after: &'s Summary,
    total: Change,
    longest_stall: Option<Change>,
    start_up: Option<Change>,
    /// Greatest change first.
    functions: Vec<(&'s Timed, Change)>,
    appeared: Vec<Timed>,
    disappeared: Vec<Timed>,
    gaps: Vec<String>,
    notes: Vec<String>,
}

impl<'s> Diff<'s> {
    /// Compares two sides.
    pub fn between(before: &'s Summary, after: &'s Summary) -> Self {
        let total = Measure::CpuTime.change(before, after).expect("every run has a CPU time");
        let least = MIN_SHARE * total.before.max(total.after);
        let mut functions =
            changes([before, after], |side| &side.functions, noise::FUNCTION_SPREAD);
        if before.has_other_cpu() && after.has_other_cpu() {
            functions.extend(changes(
                [before, after],
                |side| &side.elsewhere,
                noise::ERRATIC_SPREAD,
            ));
        }
        functions.retain(|(_, it)| it.is_real() && it.difference().abs() >= least);
        functions.sort_by(|(_, a), (_, b)| b.difference().abs().total_cmp(&a.difference().abs()));
        let ending = after.other_ending(before).map(|words| format!("The program {words}."));
        Self {
            before,
            after,
            total,
            longest_stall: Measure::LongestStall.change(before, after),
            start_up: Measure::StartUp.change(before, after),
            functions,
            appeared: after.problems_not_in(before, MIN_SHARE, |_| true),
            disappeared: before.problems_not_in(after, MIN_SHARE, |_| true),
            gaps: Vec::new(),
            notes: ending.into_iter().chain(before.mismatches(after)).collect(),
        }
    }

    /// Whether a figure of the whole run has grown, a problem has appeared, or the program ended otherwise.
    pub fn has_regression(&self) -> bool {
        let figures = [Some(self.total), self.longest_stall, self.start_up];
        figures.into_iter().flatten().any(Change::is_real_growth)
            || !self.appeared.is_empty()
            || self.after.other_ending(self.before).is_some()
    }

    /// Adds reasons why an input is not whole.
    pub fn add_gaps(&mut self, gaps: impl IntoIterator<Item = String>) {
        self.gaps.extend(gaps);
    }

    /// Adds sentences on what the inputs lack.
    pub fn add_notes(&mut self, notes: impl IntoIterator<Item = String>) {
        self.notes.extend(notes);
    }
}

/// Pairs the entries of one list of each side.
fn changes(
    sides: [&Summary; 2],
    list: fn(&Summary) -> &Vec<Timed>,
    spread: f64,
) -> Vec<(&Timed, Change)> {
    let zeros = sides.map(|side| vec![0.0; side.runs.len()]);
    let mut pairs = BTreeMap::new();
    for (index, side) in sides.into_iter().enumerate() {
        for entry in list(side) {
            let (shown, timings) =
                pairs.entry(&entry.id).or_insert((entry, [&*zeros[0], &*zeros[1]]));
            (*shown, timings[index]) = (entry, &entry.ms);
        }
    }
    pairs
        .into_values()
        .map(|(entry, timings)| (entry, Change::between(sides, timings, spread)))
        .collect()
}
