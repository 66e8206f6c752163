//! What changed between two sets of runs.

mod json;
mod noise;
mod text;

use std::collections::BTreeMap;

use jitscope_analysis::MIN_SHARE;

use crate::summary::{Summary, Timed, mean};

/// The changes that are beyond noise.
#[derive(Debug)]
pub struct Diff<'s> {
    before: &'s Summary,
    after: &'s Summary,
    total: Change,
    /// Greatest change first.
    functions: Vec<(&'s Timed, Change)>,
    appeared: Vec<Timed>,
    disappeared: Vec<Timed>,
    gaps: Vec<String>,
    notes: Vec<String>,
}

/// Mean milliseconds.
#[derive(Clone, Copy, Debug)]
struct Change {
    before: f64,
    after: f64,
    /// The greatest difference that chance explains.
    margin: f64,
}

impl<'s> Diff<'s> {
    /// Compares two sides.
    pub fn between(before: &'s Summary, after: &'s Summary) -> Self {
        let change = |[earlier, later]: [&[f64]; 2], spread| Change {
            before: mean(earlier),
            after: mean(later),
            margin: noise::margin(
                (earlier, before.interval_ms),
                (later, after.interval_ms),
                spread,
            ),
        };
        let [earlier, later] =
            [before, after].map(|side| Vec::from_iter(side.runs.iter().map(|run| run.ms)));
        let total = change([&earlier, &later], noise::WHOLE_RUN_SPREAD);

        let zeros = [before, after].map(|side| vec![0.0; side.runs.len()]);
        let mut pairs = BTreeMap::new();
        for (index, side) in [before, after].into_iter().enumerate() {
            for function in &side.functions {
                let (shown, timings) =
                    pairs.entry(&function.id).or_insert((function, [&*zeros[0], &*zeros[1]]));
                (*shown, timings[index]) = (function, &function.ms);
            }
        }
        let least = MIN_SHARE * total.before.max(total.after);
        let changes = pairs
            .into_values()
            .map(|(function, timings)| (function, change(timings, noise::FUNCTION_SPREAD)));
        let mut functions: Vec<_> =
            changes.filter(|(_, it)| it.is_real() && it.difference().abs() >= least).collect();
        functions.sort_by(|(_, a), (_, b)| b.difference().abs().total_cmp(&a.difference().abs()));
        Self {
            before,
            after,
            total,
            functions,
            appeared: after.problems_not_in(before, MIN_SHARE, |_| true),
            disappeared: before.problems_not_in(after, MIN_SHARE, |_| true),
            gaps: Vec::new(),
            notes: before.mismatches(after),
        }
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

impl Change {
    fn difference(self) -> f64 {
        self.after - self.before
    }

    fn is_real(self) -> bool {
        self.difference().abs() > self.margin
    }
}
