//! A diff for programs, which rely on these fields: add, but never rename or remove.

use jitscope_report::gap_warning;
use serde_json::{Value, json};

use super::{Change, Diff};
use crate::causes::CAUSE;
use crate::problems::DEOPT_LOOP;
use crate::summary::{Summary, Timed};

impl Diff<'_> {
    /// As one JSON object.
    pub fn json(&self) -> Value {
        let side = |side: &Summary| json!({"title": side.title, "runs": side.runs.len(), "engines": side.engines});
        let problems = |side: &Summary, problems: &[Timed]| -> Value {
            let problem = |it: &Timed| {
                let kind = match &*it.kind {
                    "" if it.id.subject == DEOPT_LOOP => "deopt-loop",
                    "" => "ic",
                    kind => kind,
                };
                let share = side.share(it.mean());
                at(
                    it,
                    json!({"kind": kind, "diagnosis": it.id.subject.strip_prefix(CAUSE), "title": it.title, "ms": it.mean(), "share": share, "explanation": it.cause}),
                )
            };
            problems.iter().map(problem).collect()
        };
        json!({
            "schema": 1,
            "complete": self.gaps.is_empty(),
            "gaps": self.gaps,
            "before": side(self.before),
            "after": side(self.after),
            "total": change(self.total),
            "longestStall": self.longest_stall.map(change),
            "startUp": self.start_up.map(change),
            "regression": self.has_regression(),
            "functions": Value::from_iter(self.functions.iter().map(|(function, it)| at(function, change(*it)))),
            "appeared": problems(self.after, &self.appeared),
            "disappeared": problems(self.before, &self.disappeared),
            "notes": Vec::from_iter(gap_warning(&self.gaps).iter().chain(&self.notes)),
        })
    }
}

fn change(change: Change) -> Value {
    json!({"beforeMs": change.before, "afterMs": change.after, "noiseMs": change.margin, "changed": change.is_real()})
}

fn at(entry: &Timed, mut fields: Value) -> Value {
    fields["function"] = entry.id.name().into();
    fields["script"] = Some(&*entry.id.script).filter(|script| !script.is_empty()).into();
    fields["line"] = Some(entry.line).filter(|&line| line != 0).into();
    fields["column"] = Some(entry.column).filter(|&column| column != 0).into();
    fields
}
