//! Holds a run to its budgets and to its baseline.

mod config;
mod output;

use jitscope_analysis::{MIN_SHARE, MIN_TICKS};

pub use config::Config;

use crate::problems::DEOPT_LOOP;
use crate::summary::{Summary, Timed, percent, time};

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
        let ticks = run.ticks(run.mean(|run| run.ms));
        if ticks < MIN_RUN_TICKS {
            return Err(format!(
                "the run has {ticks:.0} ticks, and a check needs {MIN_RUN_TICKS}: give the program more work, or raise --rate"
            ));
        }
        let mut check = Self::default();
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
            if let Some(budget) =
                budget.filter(|budget| is_measurable && run.share(problem.mean()) > budget.0)
            {
                check.fail(
                    problem,
                    format!("{}, over the budget of {}", describe(run, problem), percent(budget.0)),
                );
            }
        }
        check.functions(run, config);
        check.totals(run, config, config_name);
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

    fn functions(&mut self, run: &Summary, config: &Config) {
        for (name, budget) in &config.budget.functions {
            let named: Vec<_> =
                run.functions.iter().filter(|function| function.id.name() == name).collect();
            let share = run.share(named.iter().map(|function| function.mean()).sum());
            match named.first() {
                None => self.notes.push(format!(
                    "The budget of `{name}` did not apply: no such function was sampled."
                )),
                Some(costliest) if share > budget.0 => self.fail(
                    costliest,
                    format!(
                        "{name} takes {} of the run, over the budget of {}",
                        percent(share),
                        percent(budget.0)
                    ),
                ),
                Some(_) => {}
            }
        }
    }

    fn totals(&mut self, run: &Summary, config: &Config, config_name: &str) {
        let in_config = |offset| place_in(config, config_name, offset);
        let ms = run.mean(|run| run.ms);
        if let Some(budget) =
            config.budget.cpu_time.as_ref().filter(|budget| ms > budget.get_ref().0)
        {
            let message = format!(
                "the run takes {} of CPU time, over the budget of {}",
                time(ms),
                time(budget.get_ref().0)
            );
            self.fail(&in_config(budget.span().start), message);
        }
        let shares = [
            (
                "inline caches take",
                &config.budget.inline_caches,
                run.mean(|run| run.inline_caches_ms),
            ),
            ("garbage collection takes", &config.budget.gc, run.mean(|run| run.gc_ms)),
        ];
        for (what, budget, ms) in shares {
            if let Some(budget) =
                budget.as_ref().filter(|budget| run.share(ms) > budget.get_ref().0)
            {
                let (share, most) = (percent(run.share(ms)), percent(budget.get_ref().0));
                self.fail(
                    &in_config(budget.span().start),
                    format!("{what} {share} of the run, over the budget of {most}"),
                );
            }
        }
    }

    fn note_blind_spots(&mut self, run: &Summary, config: &Config, config_name: &str) {
        if run.kinds.iter().any(|kind| kind != crate::summarise::SAMPLED) {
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
