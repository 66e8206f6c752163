//! `diff` and `check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, slice};

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use jitscope_compare::check::{Check, Config};
use jitscope_compare::diff::Diff;
use jitscope_compare::{Summary, baseline};
use jitscope_import::{Format, Reading, Source, analyse, name_of};
use jitscope_report::gap_warning;

use crate::args::RangeArgs;
use crate::destination::Destination;
use crate::output::{self, complain};

const CONFIG_FILE: &str = "jitscope.toml";
/// This is far above any real baseline or configuration.
const MAX_TEXT_BYTES: u64 = 32 << 20;

#[derive(Args)]
#[command(
    override_usage = "jitscope diff [OPTIONS] <BEFORE> <AFTER>\n       jitscope diff [OPTIONS] --before <INPUT>... --after <INPUT>..."
)]
pub struct DiffArgs {
    /// Two recordings, logs or saved baselines
    #[arg(num_args = 2, value_names = ["BEFORE", "AFTER"], action = clap::ArgAction::Set, required_unless_present = "before", conflicts_with_all = ["before", "after"])]
    pair: Vec<PathBuf>,
    /// Several runs from before the change, to show smaller changes
    #[arg(long, num_args = 1.., value_name = "INPUT", requires = "after")]
    before: Vec<PathBuf>,
    /// Several runs from after it
    #[arg(long, num_args = 1.., value_name = "INPUT", requires = "before")]
    after: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Exit with 1 if CPU time, the longest stall or start-up has grown, or a problem has appeared
    #[arg(long)]
    fail_on_regression: bool,
    #[command(flatten)]
    range: RangeArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Runs of one program: recordings or logs [default: the newest recording]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Fail on a costly cause, slow site or deopt loop that this recording, log or saved baseline lacks
    #[arg(long, value_name = "INPUT")]
    baseline: Vec<PathBuf>,
    /// Check nothing, and save the runs as a small file that is fit to commit
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "config"])]
    save_baseline: Option<PathBuf>,
    /// The budgets [default: jitscope.toml, here or in a folder above]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    range: RangeArgs,
}

/// Reads runs, and gathers what they lack.
struct Runs {
    reading: Reading,
    gaps: Vec<String>,
    notes: Vec<String>,
}

pub fn diff(args: &DiffArgs) -> Result<ExitCode> {
    let (before, after) =
        if args.pair.is_empty() { (&*args.before, &*args.after) } else { args.pair.split_at(1) };
    let mut runs = Runs::new(args.range.checked()?);
    let (before, after) = (runs.summarise(before)?, runs.summarise(after)?);
    let mut diff = Diff::between(&before, &after);
    let can_judge = runs.gaps.is_empty() || !args.fail_on_regression;
    diff.add_gaps(runs.gaps);
    diff.add_notes(runs.notes);
    print(&match args {
        DiffArgs { json: true, .. } => format!("{}\n", diff.json()),
        DiffArgs { markdown: true, .. } => diff.markdown(),
        _ => diff.text(),
    })?;
    ensure!(can_judge, "--fail-on-regression needs whole runs, and one is incomplete");
    Ok(if args.fail_on_regression && diff.has_regression() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

pub fn check(args: &CheckArgs) -> Result<ExitCode> {
    let mut runs = Runs::new(args.range.checked()?);
    if let Some(path) = &args.save_baseline {
        let run = runs.summarise_whole(&args.inputs)?;
        Destination::fill(path, &Source::all(&args.inputs)?, |out| {
            Ok(baseline::write(&run, out)?)
        })?;
        runs.notes.iter().for_each(|note| complain(note));
        return Ok(ExitCode::SUCCESS);
    }
    let config_path = args.config.clone().or_else(find_config);
    let config = config_path.as_deref().map(read_config).transpose()?.unwrap_or_default();
    let configured = config_path
        .as_ref()
        .zip(config.baseline.as_ref())
        .map(|(file, name)| file.with_file_name("").join(name));
    let baselines = if args.baseline.is_empty() { configured.as_slice() } else { &args.baseline };
    ensure!(
        !baselines.is_empty() || config.has_budgets(),
        "nothing to check: give --baseline, or write budgets in {CONFIG_FILE}"
    );
    let baseline = (!baselines.is_empty()).then(|| runs.summarise_whole(baselines)).transpose()?;
    let run = runs.summarise_whole(&args.inputs)?;
    let config_name = config_path.unwrap_or_default().display().to_string();
    let mut check = Check::of(&run, baseline.as_ref(), &config, &config_name)
        .map_err(|reason| anyhow!(reason))?;
    check.add_notes(runs.notes);
    if env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        print(&check.annotations(&env::var("GITHUB_WORKSPACE").unwrap_or_default()))?;
    }
    print(&check.text())?;
    Ok(if check.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Runs {
    fn new(reading: Reading) -> Self {
        Self { reading, gaps: Vec::new(), notes: Vec::new() }
    }

    /// Each input is one run, or a baseline of several.
    fn summarise(&mut self, paths: &[PathBuf]) -> Result<Summary> {
        let runs: Result<Vec<_>> = Source::all(paths)?.iter().map(|it| self.read(it)).collect();
        Ok(Summary::join(runs?))
    }

    /// What is missing from a run might be just what a check is looking for.
    fn summarise_whole(&mut self, paths: &[PathBuf]) -> Result<Summary> {
        let summary = self.summarise(paths)?;
        if let Some(warning) = gap_warning(&self.gaps) {
            bail!("{warning} A check needs the whole run.");
        }
        Ok(summary)
    }

    fn read(&mut self, source: &Source) -> Result<Summary> {
        if let Source::Log(file) = source
            && Format::of_file(&file.path) == Some(Format::Baseline)
        {
            return baseline::read(&read_text(&file.path)?)
                .map_err(|error| anyhow!("{} {error}", file.path.display()));
        }
        let mut report = analyse(slice::from_ref(source), self.reading.clone())?;
        let summary = Summary::of(&report).map_err(|reason| {
            let warning = gap_warning(&report.input.gaps).map_or(String::new(), |it| it + " ");
            anyhow!("{warning}{} has no times to compare. {reason}", report.input.title)
        });
        let folder = source.recording().map(|it| format!("in {}, ", name_of(&it.folder)));
        let folder = folder.unwrap_or_default();
        self.gaps.extend(report.input.gaps.drain(..).map(|reason| format!("{folder}{reason}")));
        for note in report.input_notes() {
            self.notes.extend((!self.notes.contains(&note)).then_some(note));
        }
        summary
    }
}

fn read_text(path: &Path) -> Result<String> {
    jitscope_recording::read_text(path, MAX_TEXT_BYTES)
        .map_err(|error| anyhow!("{} cannot be read: {error}", path.display()))
}

fn find_config() -> Option<PathBuf> {
    let depth = env::current_dir()
        .ok()?
        .ancestors()
        .position(|folder| folder.join(CONFIG_FILE).exists())?;
    Some(PathBuf::from("../".repeat(depth)).join(CONFIG_FILE))
}

fn read_config(path: &Path) -> Result<Config> {
    Config::parse(&read_text(path)?)
        .map_err(|(line, problem)| anyhow!("{}:{line}: {problem}", path.display()))
}

fn print(text: &str) -> Result<()> {
    output::unless_closed(io::stdout().write_all(text.as_bytes()))
}
