//! What is kept of a run to compare it. Baselines store these types: add fields, but never rename
//! or remove one.

use std::collections::{BTreeMap, BTreeSet};

use jitscope::recording::format::Exit;
use serde::{Deserialize, Serialize};

/// One or more runs of a program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub(crate) title: String,
    pub(crate) engines: BTreeSet<String>,
    /// How time was measured.
    pub(crate) kinds: BTreeSet<String>,
    /// Such runs have no misses, and yet each site has its cost.
    #[serde(skip)]
    pub(crate) is_light: bool,
    pub(crate) interval_ms: f64,
    pub(crate) runs: Vec<Run>,
    /// Each with its builtins and native code.
    pub(crate) functions: Vec<Timed>,
    /// Those of the functions' scripts that every program has. Release 0.1.0 wrote none.
    #[serde(default)]
    pub(crate) runtime_scripts: BTreeSet<String>,
    /// Slow sites, deopt loops, and each function's time in each cause.
    pub(crate) problems: Vec<Timed>,
    /// The whole run's time in each family of causes, which is the subject.
    #[serde(default)]
    pub(crate) causes: Vec<Timed>,
    /// The CPU time that no tick shows. Each has its kind of thread or program as its function.
    #[serde(default)]
    pub(crate) elsewhere: Vec<Timed>,
    /// The lines behind the longest stall and the costliest import.
    #[serde(skip)]
    pub(crate) stall_at: Option<Timed>,
    #[serde(skip)]
    pub(crate) import_at: Option<Timed>,
    /// The kinds of problem that all of its runs could show, besides megamorphic sites and deopt
    /// loops. Release 0.1.0 wrote none.
    #[serde(default)]
    pub(crate) detects: BTreeSet<String>,
    /// All problems, however cheap, and the deopts that nearly are loops: by script, function and
    /// subject, the most compiled versions that were lost, or 0 for a site.
    pub(crate) known: BTreeMap<String, BTreeMap<String, BTreeMap<String, u32>>>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Run {
    pub ms: f64,
    pub inline_caches_ms: f64,
    pub gc_ms: f64,
    /// The CPU time of other threads and programs. Release 0.1.0 wrote none of these four.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other_cpu_ms: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub longest_stall_ms: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_up_ms: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit: Option<Exit>,
}

/// What stays the same when lines move or the checkout does.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub script: String,
    pub function: String,
    /// Empty for the function itself.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub subject: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Timed {
    #[serde(flatten)]
    pub id: Identity,
    pub line: u32,
    pub column: u32,
    /// In each run.
    pub ms: Vec<f64>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// The kind of its finding, unless that is a megamorphic site or a deopt loop.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// The script as the run named it.
    #[serde(skip)]
    pub path: String,
    #[serde(skip)]
    pub cause: Option<String>,
}

impl Summary {
    /// Takes each as further runs of the same program.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            let earlier = all.runs.len();
            all.runs.extend(&part.runs);
            for (list, more) in [
                (&mut all.functions, part.functions),
                (&mut all.problems, part.problems),
                (&mut all.causes, part.causes),
                (&mut all.elsewhere, part.elsewhere),
            ] {
                let late = more
                    .into_iter()
                    .map(|it| Timed { ms: [vec![0.0; earlier], it.ms].concat(), ..it });
                *list = added_up(list.drain(..).chain(late), all.runs.len());
            }
            for (script, functions) in part.known {
                for (function, subjects) in functions {
                    for (subject, repeats) in subjects {
                        all.note(
                            Identity {
                                script: script.clone(),
                                function: function.clone(),
                                subject,
                            },
                            repeats,
                        );
                    }
                }
            }
            all.detects = if earlier == 0 { part.detects } else { &all.detects & &part.detects };
            all.is_light = part.is_light && (earlier == 0 || all.is_light);
            all.title = part.title;
            all.stall_at = part.stall_at.or(all.stall_at);
            all.import_at = part.import_at.or(all.import_at);
            all.interval_ms = all.interval_ms.max(part.interval_ms);
            all.engines.extend(part.engines);
            all.kinds.extend(part.kinds);
            all.runtime_scripts.extend(part.runtime_scripts);
        }
        all
    }

    pub(crate) fn note(&mut self, id: Identity, repeats: u32) {
        let function = self.known.entry(id.script).or_default().entry(id.function).or_default();
        let most = function.entry(id.subject).or_default();
        *most = repeats.max(*most);
    }

    /// The mean over its runs.
    pub(crate) fn mean(&self, of: impl Fn(&Run) -> f64) -> f64 {
        mean(&self.runs.iter().map(of).collect::<Vec<_>>())
    }

    pub(crate) fn share(&self, ms: f64) -> f64 {
        ms / self.mean(|run| run.ms).max(f64::MIN_POSITIVE)
    }

    pub(crate) fn ticks(&self, ms: f64) -> f64 {
        ms * self.runs.len() as f64 / self.interval_ms
    }

    /// Sentences on why the two may differ through no change to the program.
    pub(crate) fn mismatches(&self, other: &Self) -> Vec<String> {
        let sides = [
            ("engines", &self.engines, &other.engines),
            ("kinds of recording", &self.kinds, &other.kinds),
        ];
        let mismatch = |(what, ours, theirs): (&str, &BTreeSet<String>, &BTreeSet<String>)| {
            let [ours_text, theirs_text] =
                [ours, theirs].map(|all| Vec::from_iter(all.iter().cloned()).join(" and "));
            (ours != theirs && !ours.is_empty() && !theirs.is_empty())
                .then(|| format!("These are different {what}, which alone can change the figures: {ours_text} against {theirs_text}."))
        };
        let one_sided = (self.has_other_cpu() != other.has_other_cpu()).then(|| {
            "Only one side has the CPU time of other threads and programs, so that is left out."
                .into()
        });
        let runtime = &self.runtime_scripts | &other.runtime_scripts;
        let (ours, theirs) = (self.scripts_but(&runtime), other.scripts_but(&runtime));
        let unrelated =
            (!ours.is_empty() && !theirs.is_empty() && ours.is_disjoint(&theirs)).then(|| {
                "The two sides have no script in common, so they may be different programs.".into()
            });
        unrelated
            .into_iter()
            .chain(sides.into_iter().filter_map(mismatch))
            .chain(one_sided)
            .collect()
    }

    /// Those that took time.
    fn scripts_but(&self, left_out: &BTreeSet<String>) -> BTreeSet<&str> {
        let all = self.functions.iter().map(|it| &*it.id.script);
        all.filter(|script| !script.is_empty() && !left_out.contains(*script)).collect()
    }
}

impl Timed {
    pub fn mean(&self) -> f64 {
        mean(&self.ms)
    }

    /// `script:line:column`, as far as they are known.
    pub fn place(&self) -> String {
        let numbers = [self.line, self.column].into_iter().take_while(|&number| number != 0);
        numbers.fold(self.id.script.clone(), |text, number| format!("{text}:{number}"))
    }
}

/// Merges the entries that have one identity, keeping the place of the first. Costliest first.
pub(crate) fn added_up(entries: impl Iterator<Item = Timed>, runs: usize) -> Vec<Timed> {
    let mut merged = BTreeMap::new();
    for entry in entries {
        let sum = merged
            .entry(entry.id.clone())
            .or_insert_with(|| Timed { ms: vec![0.0; runs], ..entry.clone() });
        sum.ms.iter_mut().zip(entry.ms).for_each(|(sum, ms)| *sum += ms);
    }
    let mut merged: Vec<_> = merged.into_values().collect();
    merged.sort_by(|a, b| b.mean().total_cmp(&a.mean()));
    merged
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(crate) fn time(ms: f64) -> String {
    if ms.abs() < 1000.0 { format!("{ms:.0} ms") } else { format!("{:.2} s", ms / 1000.0) }
}
