//! The command line. Scripts rely on it: add, but never rename or remove.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use jitscope_analysis::TimeRange;

use crate::load::Reading;
use crate::page::PageArgs;

/// See what the JIT did to your code.
#[derive(Parser)]
#[command(
    name = "jitscope",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  jitscope run -- node app.js     Record a program and say what to fix
  jitscope run -- npm test        Record every Node process that a command starts
  jitscope ics --script src/      Look at the newest recording's inline caches
  jitscope report v8.log --json   Read a log that was recorded elsewhere"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a command, record every Node process in it, and print a summary on standard error
    #[command(after_help = "\
Examples:
  jitscope run -- node app.js                             Record a program and say what to fix
  jitscope run --open -- npm test                         Record every process, and open the page
  jitscope run --delay 30s --duration 1m -- node app.js   Record one minute of a server
  jitscope run --types -- node app.js                     Record what functions receive and return")]
    Run(RunArgs),
    /// Say what to fix and where the time went
    #[command(after_help = "\
Examples:
  jitscope report                         Sum up the newest recording
  jitscope report --view lines --top 20   The twenty costliest lines
  jitscope report --html page.html        One page that works offline
  jitscope report v8.log --json           Read a log that was recorded elsewhere")]
    Report(ReportArgs),
    /// List the inline caches that went polymorphic or megamorphic, with their shapes
    #[command(after_help = "\
Examples:
  jitscope ics --top 5                   The five costliest sites
  jitscope ics --script src/ --from 2s   Those of your own code, after the warm-up")]
    Ics(IcsArgs),
    /// List the places where optimised code was given up
    #[command(after_help = "\
Examples:
  jitscope deopts                     All of the newest recording
  jitscope deopts --function render   Those of one function")]
    Deopts(ShowArgs),
    /// Show the types that `run --types` recorded, or write them as JSDoc or a .d.ts file
    #[command(after_help = "\
Examples:
  jitscope types --mixed                  Functions that receive several types
  jitscope types --jsdoc -o types.patch   A patch that adds the types as comments")]
    Types(TypesArgs),
    /// Say what got faster or slower, and which sites and deopt loops came or went
    #[command(after_help = "\
Examples:
  jitscope diff before after              Compare two recordings
  jitscope diff before after --markdown   The same, for a pull request")]
    Diff(crate::compare::DiffArgs),
    /// Exit with 1 if a budget is broken, or a costly site or deopt loop is new
    #[command(after_help = "\
Examples:
  jitscope check --save-baseline baseline.json   Once; commit the file
  jitscope check --baseline baseline.json        In CI, after each run")]
    Check(crate::compare::CheckArgs),
    /// Write a profile or a timeline for another viewer
    #[command(after_help = "\
Examples:
  jitscope export --format speedscope -o run.json    A profile for speedscope.app
  jitscope export --format perfetto -o run.pftrace   A timeline for ui.perfetto.dev")]
    Export(crate::export::ExportArgs),
    /// Stand in for `node --prof-process`, with its options, report and JSON
    #[command(after_help = "\
Examples:
  jitscope prof-process v8.log                Node's report
  jitscope prof-process --preprocess v8.log   JSON for speedscope")]
    ProfProcess(Box<crate::prof_process::ProfProcessArgs>),
    /// Print a script that completes jitscope's commands and flags in a shell
    #[command(after_help = "\
Examples:
  jitscope completions bash > ~/.local/share/bash-completion/completions/jitscope
  jitscope completions fish > ~/.config/fish/completions/jitscope.fish")]
    Completions(crate::manual::CompletionsArgs),
    /// Print or install the manual pages
    #[command(after_help = "\
Examples:
  jitscope man ~/.local/share/man/man1   Then `man jitscope` and `man jitscope-run` work")]
    Man(crate::manual::ManArgs),
}

#[derive(Args)]
#[command(group(ArgGroup::new("tool").multiple(true)))]
pub struct RunArgs {
    /// Record into this folder, not into a new one under .jitscope/
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Also record each shape's layout. Slower, but it describes the engine's own shapes
    #[arg(long)]
    pub deep: bool,
    /// Samples a second
    #[arg(long, value_name = "HZ", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=20_000))]
    pub rate: u32,
    /// Start sampling this long after the start, such as 30s, and leave the warm-up out of reports
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Long runs")]
    pub delay: Option<Duration>,
    /// Stop sampling and recording after this long. The program runs on
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Long runs")]
    pub duration: Option<Duration>,
    /// Keep no more than this on disk. The program runs on
    #[arg(long, value_name = "SIZE", default_value = "1GB", help_heading = "Long runs")]
    pub max_size: bytesize::ByteSize,
    /// Also record Node's trace events for `export`, such as v8,node,disabled-by-default-v8.compile
    #[arg(long, value_name = "CATEGORIES", value_delimiter = ',', value_parser = category)]
    pub trace: Vec<String>,
    /// Tell perf the names and lines of JIT code: a jitdump in the recording, and /tmp/perf-PID.map
    #[arg(long, group = "tool", help_heading = "Native tools")]
    pub perf: bool,
    /// Tell Intel VTune the names and lines of JIT code
    #[arg(long, group = "tool", help_heading = "Native tools")]
    pub vtune: bool,
    /// Tell GDB the names and lines of JIT code. Nothing is sampled, since each signal would stop it
    #[arg(long, group = "tool", help_heading = "Native tools")]
    pub gdb: bool,
    /// Only serve those tools: log and sample nothing, so that their figures are undisturbed
    #[arg(long, requires = "tool", conflicts_with_all = ["deep", "rate", "trace", "page"], help_heading = "Native tools")]
    pub no_log: bool,
    #[command(flatten)]
    pub types: TypeArgs,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
    #[command(flatten)]
    pub page: PageArgs,
}

impl RunArgs {
    /// When sampling stops, from the start of the run.
    pub fn end(&self) -> Option<Duration> {
        self.duration.map(|duration| duration.saturating_add(self.delay.unwrap_or_default()))
    }
}

#[derive(Args)]
pub struct TypeArgs {
    /// Record the types that each function receives and returns, and nothing else
    #[arg(id = "types", long, conflicts_with_all = ["deep", "rate", "tool", "trace", "delay", "duration", "max_size"], help_heading = "Types")]
    pub is_on: bool,
    /// Only files that match this, even in node_modules. May be repeated [default: all outside node_modules]
    #[arg(long, value_name = "GLOB", value_parser = glob, requires = "types", help_heading = "Types")]
    pub include: Vec<String>,
    /// No files that match this. May be repeated
    #[arg(long, value_name = "GLOB", value_parser = glob, requires = "types", help_heading = "Types")]
    pub exclude: Vec<String>,
}

#[derive(Args)]
#[command(group(ArgGroup::new("format").args(["json", "jsdoc", "dts", "full"])))]
pub struct TypesArgs {
    /// Recording folders, whose types are merged [default: the newest recording]
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Show every line of the source, not only those on which a function starts
    #[arg(long)]
    pub full: bool,
    /// Print the whole report as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print a patch that adds JSDoc comments, for `git apply` or `patch -p1`
    #[arg(long)]
    pub jsdoc: bool,
    /// Print TypeScript declarations
    #[arg(long)]
    pub dts: bool,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Only scripts whose path contains this
    #[arg(long, value_name = "TEXT", help_heading = "Filters")]
    pub script: Option<String>,
    /// Only functions whose name contains this
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["jsdoc", "dts"], help_heading = "Filters")]
    pub function: Option<String>,
    /// Only functions with a parameter of mixed type
    #[arg(long, conflicts_with_all = ["json", "jsdoc", "dts"], help_heading = "Filters")]
    pub mixed: bool,
}

#[derive(Args)]
#[command(group(
    ArgGroup::new("text").multiple(true).conflicts_with("page")
        .args(["json", "view", "script", "function", "top", "charge_callers", "min_percent"])
))]
pub struct ReportArgs {
    #[command(flatten)]
    pub show: ShowArgs,
    /// What to show
    #[arg(long, value_enum, default_value_t = ViewName::Summary)]
    pub view: ViewName,
    /// Charge builtins and native code to the JavaScript that called them
    #[arg(long)]
    pub charge_callers: bool,
    /// Leave out tree nodes below this share of the ticks
    #[arg(long, value_name = "PERCENT", default_value_t = 1.0, value_parser = percent)]
    pub min_percent: f64,
    #[command(flatten)]
    pub page: PageArgs,
}

#[derive(Args)]
pub struct IcsArgs {
    #[command(flatten)]
    pub show: ShowArgs,
    /// List monomorphic sites too
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct ShowArgs {
    /// Recording folders, V8 logs (plain, gzip or zstd), .cpuprofile files, traces with IC statistics, or - for standard input [default: the newest recording]
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Print the whole report as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Only scripts whose path or URL contains this
    #[arg(long, value_name = "TEXT", help_heading = "Filters")]
    pub script: Option<String>,
    /// Only functions whose name contains this
    #[arg(long, value_name = "TEXT", help_heading = "Filters")]
    pub function: Option<String>,
    #[command(flatten)]
    pub range: RangeArgs,
    /// Only the first N rows
    #[arg(long, value_name = "N", help_heading = "Filters")]
    pub top: Option<usize>,
}

#[derive(Args)]
pub struct RangeArgs {
    /// Show the code that ran, not the files that it was compiled from
    #[arg(long)]
    no_source_maps: bool,
    /// Only what happened from this time on, such as 1.5s or 200ms after the start
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Filters")]
    from: Option<Duration>,
    /// Only what happened up to this time
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Filters")]
    to: Option<Duration>,
}

impl RangeArgs {
    pub fn checked(&self) -> anyhow::Result<Reading> {
        let Self { from, to, no_source_maps } = *self;
        anyhow::ensure!(
            from.zip(to).is_none_or(|(from, to)| from <= to),
            "--from is later than --to"
        );
        Ok(Reading { range: TimeRange { from, to }, no_source_maps, history: false })
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ViewName {
    /// One screen: what to fix, and where the time went
    Summary,
    /// Every finding
    Findings,
    /// Self and total time by function
    Functions,
    /// Time by source line
    Lines,
    /// Time by script
    Scripts,
    /// Time by npm package
    Packages,
    /// Time by VM state
    States,
    /// Callers above their callees
    TopDown,
    /// Functions above their callers
    BottomUp,
}

/// A bare number means seconds.
fn time(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string()),
        Err(_) => {
            humantime::parse_duration(text).map_err(|_| "write a time such as 1.5s or 200ms".into())
        }
    }
}

/// Node would ignore a name that fails here, and say nothing.
fn category(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("name a category, such as v8"),
        name if name.contains(['*', '?']) => Err("Node takes whole names, and no patterns"),
        name => Ok(name.into()),
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("write a number from 0 to 100")
}

fn glob(text: &str) -> Result<String, String> {
    fast_glob::validate(text).map(|()| text.into()).map_err(|error| error.to_string())
}
