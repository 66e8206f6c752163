//! Holds a run to its budgets and to its baseline.

mod config;
mod limit;
mod output;

use jitscope_analysis::{MIN_SHARE, MIN_TICKS};

pub use config::Config;

use limit::Limit;

use crate::measure::Measure;
use crate::noise::{Change, ERRATIC_SPREAD, FUNCTION_SPREAD};
use crate::problems::DEOPT_LOOP;
use crate::summary::{Summary, Timed, mean, percent};

/// With fewer, a site that takes a twentieth of the run would pass unseen.
const MIN_RUN_TICKS: f64 = 20.0 * MIN_TICKS as f64;

/// The outcome of a check.
#[derive(Debug, Default)]
pub struct Check {
    failures: Vec<Failure>,
    /// These are about the configuration, and do not fail the check.
    warnings: Vec<Failure>,
    notes: Vec<String>,
}

#[derive(Debug)]
struct Failure {
    /// The file and line to blame.
    at: Timed,
    message: String,
}

impl Check {
    /// `config_name` is blamed for a broken budget that no line of the program is behind. An error
    /// says why the run cannot be judged.
    pub fn of(
        run: &Summary,
        baseline: Option<&Summary>,
        config: &Config,
        config_name: &str,
    ) -> Result<Self, String> {
        if baseline.is_none() && config.limits().any(|limit| matches!(limit, Limit::Growth(_))) {
            return Err(format!(
                "{config_name} has a budget that is relative to a baseline: give --baseline"
            ));
        }
        let ticks = run.ticks(Measure::CpuTime.mean_of(run).unwrap_or_default());
        // These two can be judged in a run of any length.
        let is_timed = config.budget.longest_stall.is_some() || config.budget.start_up.is_some();
        let other_ending = baseline.and_then(|baseline| run.other_ending(baseline));
        if ticks < MIN_RUN_TICKS && !is_timed && other_ending.is_none() {
            return Err(format!(
                "the run has {ticks:.0} ticks, and a check needs {MIN_RUN_TICKS}: give the program more work, or raise --rate"
            ));
        }
        let mut check = Self::default();
        other_ending
            .iter()
            .for_each(|words| check.fail(&Timed::default(), format!("the program {words}")));
        let is_open = |problem: &Timed| {
            !config.accept.iter().any(|accepted| accepted.get_ref().covers(&problem.id, run))
        };
        if let Some(baseline) = baseline {
            check.notes = baseline.mismatches(run);
            let least = config.budget.new.map_or(MIN_SHARE, |share| share.0);
            for problem in run.problems_not_in(baseline, least, is_open) {
                check.fail(&problem, format!("new {}", describe(run, &problem)));
            }
        }
        for problem in run.problems.iter().filter(|problem| is_open(problem)) {
            let budget = match &*problem.kind {
                "" if problem.id.subject == DEOPT_LOOP => config.budget.deopt_loop,
                "" | "ic" => config.budget.site,
                _ => config.budget.cause,
            };
            let is_measurable = run.ticks(problem.mean()) >= MIN_TICKS as f64;
            let change = baseline.and_then(|side| {
                let same = side.problems.iter().find(|it| it.id == problem.id)?;
                Some(Change::between([side, run], [&same.ms, &problem.ms], ERRATIC_SPREAD))
            });
            let excess = budget
                .filter(|_| is_measurable)
                .and_then(|it| it.0.excess(problem.mean(), run, change));
            if let Some([cost, over]) = excess {
                let name = problem.id.name();
                check.fail(problem, format!("{} in {name} costs {cost}, {over}", problem.title));
            }
        }
        check.functions(run, baseline, config);
        check.totals(run, baseline, config, config_name)?;
        if ticks < MIN_RUN_TICKS {
            check
                .notes
                .push(format!("With {ticks:.0} ticks, a slow site or cause can pass unseen."));
        }
        check.note_blind_spots(run, config, config_name);
        Ok(check)
    }

    /// Whether every budget holds.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// Adds sentences on what the inputs lack.
    pub fn add_notes(&mut self, notes: impl IntoIterator<Item = String>) {
        self.notes.extend(notes);
    }

    fn fail(&mut self, at: &Timed, message: String) {
        self.failures.push(Failure { at: at.clone(), message });
    }

    fn functions(&mut self, run: &Summary, baseline: Option<&Summary>, config: &Config) {
        for (name, budget) in &config.budget.functions {
            let is_named = |function: &&Timed| function.id.name() == name;
            let in_each_run = |side: &Summary| -> Vec<f64> {
                let named = || side.functions.iter().filter(is_named);
                (0..side.runs.len())
                    .map(|run| named().filter_map(|it| it.ms.get(run)).sum())
                    .collect()
            };
            let Some(costliest) = run.functions.iter().find(is_named) else {
                self.notes.push(format!(
                    "The budget of `{name}` did not apply: no such function was sampled."
                ));
                continue;
            };
            let now = in_each_run(run);
            let change = baseline
                .map(|it| Change::between([it, run], [&in_each_run(it), &now], FUNCTION_SPREAD));
            if let Some([cost, over]) = budget.0.excess(mean(&now), run, change) {
                self.fail(costliest, format!("{name} takes {cost}, {over}"));
            }
        }
    }

    fn totals(
        &mut self,
        run: &Summary,
        baseline: Option<&Summary>,
        config: &Config,
        config_name: &str,
    ) -> Result<(), String> {
        for (measure, limit, offset) in config.totals() {
            let (what, unit, culprit) = match measure {
                Measure::CpuTime => ("the run takes", " of CPU time", None),
                Measure::InlineCaches => ("inline caches take", "", None),
                Measure::Gc => ("garbage collection takes", "", None),
                Measure::LongestStall => ("the longest stall takes", "", run.stall_at.as_ref()),
                Measure::StartUp => ("start-up takes", "", run.import_at.as_ref()),
            };
            let in_config = place_in(config, config_name, offset);
            let lacking = |side| {
                format!(
                    "{}: {side} does not have this figure. Record it again with `jitscope run`",
                    in_config.place()
                )
            };
            let ms = measure.mean_of(run).ok_or_else(|| lacking("the run"))?;
            let change = baseline.and_then(|baseline| measure.change(baseline, run));
            if change.is_none() && matches!(limit, Limit::Growth(_)) {
                return Err(lacking("the baseline"));
            }
            if let Some([cost, over]) = limit.excess(ms, run, change) {
                self.fail(culprit.unwrap_or(&in_config), format!("{what} {cost}{unit}, {over}"));
            }
        }
        Ok(())
    }

    fn note_blind_spots(&mut self, run: &Summary, config: &Config, config_name: &str) {
        if !run.is_light && run.kinds.iter().any(|kind| kind != crate::summarise::SAMPLED) {
            self.notes.push(
                "Without jitscope's sampler few sites have a cost, so a slow one can pass.".into(),
            );
        }
        for accepted in config.accept.iter().filter(|it| !it.get_ref().covers_any(run)) {
            self.warnings.push(Failure {
                at: place_in(config, config_name, accepted.span().start),
                message: "this [[accept]] entry matches no slow site, repeated deopt or cause of \
                          the run: correct it, or remove it"
                    .into(),
            });
        }
    }
}

/// The line of the configuration that holds this byte.
fn place_in(config: &Config, config_name: &str, offset: usize) -> Timed {
    let line = config.line_at(offset) as u32;
    let mut at = Timed { line, path: config_name.into(), ..Timed::default() };
    at.id.script = config_name.into();
    at
}

fn describe(run: &Summary, problem: &Timed) -> String {
    format!(
        "{} in {} costs {} of the run",
        problem.title,
        problem.id.name(),
        percent(run.share(problem.mean()))
    )
}
