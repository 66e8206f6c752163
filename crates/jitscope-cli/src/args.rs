//! The arguments of the commands. Scripts rely on them: add, but never rename or remove.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, ValueEnum};
use jitscope_analysis::{ThreadChoice, TimeRange};
use jitscope_import::Reading;

use crate::page::PageArgs;

#[derive(Args)]
#[command(group(ArgGroup::new("tool").multiple(true)))]
pub struct RunArgs {
    /// Record into this folder, not into a new one under .jitscope/
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Leave V8's log off: cheap enough for production, but without shapes, deopts and allocated bytes
    #[arg(long, conflicts_with_all = ["deep", "types", "tool"])]
    pub light: bool,
    /// Also record each shape's layout. Slower, but it describes the engine's own shapes
    #[arg(long)]
    pub deep: bool,
    #[command(flatten)]
    pub sampling: SamplingArgs,
    /// Start sampling this long after the start, such as 30s, and leave the warm-up out of reports
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Long runs")]
    pub delay: Option<Duration>,
    /// Stop sampling and recording after this long. The program runs on
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Long runs")]
    pub duration: Option<Duration>,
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
pub struct AttachArgs {
    /// The id of a Node process that runs as you
    #[arg(value_name = "PID")]
    pub pid: u32,
    /// Record into this folder, not into a new one under .jitscope/
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Stop after this long, such as 30s [default: at Ctrl-C]
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub duration: Option<Duration>,
    #[command(flatten)]
    pub sampling: SamplingArgs,
    /// The port of an inspector that the program has opened itself
    #[arg(long, value_name = "PORT")]
    pub port: Option<u16>,
    #[command(flatten)]
    pub page: PageArgs,
}

#[derive(Args)]
pub struct SamplingArgs {
    /// Samples a second
    #[arg(long, value_name = "HZ", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=20_000))]
    rate: u32,
    /// Tie every callback to its HTTP request with async hooks, which slows a server down
    #[arg(long)]
    pub follow_requests: bool,
    /// Keep no more than this on disk. The program runs on
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = "1GB")]
    pub max_size: bytesize::ByteSize,
}

impl SamplingArgs {
    pub fn interval(&self) -> Duration {
        Duration::from_secs(1) / self.rate
    }
}

#[derive(Args)]
pub struct PreloadArgs {
    /// Where to put the preload's files. The service must be able to read them
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
}

#[derive(Args)]
pub struct TypeArgs {
    /// Record the types that each function receives and returns, and nothing else
    #[arg(id = "types", long, conflicts_with_all = ["deep", "rate", "tool", "trace", "delay", "duration"], help_heading = "Types")]
    pub is_on: bool,
    /// Only files that match this, even in node_modules. May be repeated [default: all outside node_modules]
    #[arg(long, value_name = "GLOB", value_parser = glob, requires = "types", help_heading = "Types")]
    pub include: Vec<String>,
    /// No files that match this. May be repeated
    #[arg(long, value_name = "GLOB", value_parser = glob, requires = "types", help_heading = "Types")]
    pub exclude: Vec<String>,
    /// Run faster, by counting only some objects where types have stopped changing. Those counts are lower bounds
    #[arg(long, requires = "types", help_heading = "Types")]
    pub approximate: bool,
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
    /// Show the code that ran, not the files that it was compiled from
    #[arg(long)]
    pub no_source_maps: bool,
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
        .args(["json", "view", "script", "function", "top", "charge_callers", "min_percent", "all_frames", "by_thread", "markdown"])
))]
pub struct ReportArgs {
    #[command(flatten)]
    pub show: ShowArgs,
    /// Print the findings as Markdown, for a pull request or a job's summary
    #[arg(long, conflicts_with_all = ["json", "view", "by_thread"])]
    pub markdown: bool,
    /// What to show
    #[arg(long, value_enum, default_value_t = ViewName::Summary)]
    pub view: ViewName,
    /// Charge builtins and native code to the function that called them
    #[arg(long)]
    pub charge_callers: bool,
    /// Leave out tree nodes below this share of the ticks
    #[arg(long, value_name = "PERCENT", default_value_t = 1.0, value_parser = percent)]
    pub min_percent: f64,
    /// In a tree, do not fold runs of the runtime's and packages' frames
    #[arg(long)]
    pub all_frames: bool,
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
pub struct StallsArgs {
    #[command(flatten)]
    pub show: ShowArgs,
    /// The shortest turn that is a stall
    #[arg(long, value_name = "TIME", default_value = "50ms", value_parser = least_stall)]
    pub min: Duration,
    /// Show the runtime's and the engine's frames in each stack
    #[arg(long)]
    pub all_frames: bool,
}

#[derive(Args)]
pub struct StartupArgs {
    #[command(flatten)]
    pub show: ShowArgs,
    /// Fold the modules that took less than this share of the loading into one line
    #[arg(long, value_name = "PERCENT", default_value_t = 2.0, value_parser = percent)]
    pub min_percent: f64,
}

#[derive(Args)]
pub struct ShowArgs {
    /// Recording folders, V8 logs (plain, gzip or zstd), .cpuprofile files, perf.data files, traces with a CPU profile or IC statistics, or - for standard input [default: the newest recording]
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
    /// Show it once for each thread that has ticks, the busiest first
    #[arg(long, conflicts_with = "json")]
    pub by_thread: bool,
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
    /// Only the threads whose name contains this, or the thread with this id
    #[arg(long, value_name = "TEXT", help_heading = "Filters")]
    thread: Option<String>,
}

impl RangeArgs {
    pub fn checked(&self) -> anyhow::Result<Reading> {
        let Self { from, to, no_source_maps, .. } = *self;
        let threads = self
            .thread
            .as_deref()
            .map_or(ThreadChoice::All, |it| ThreadChoice::Matching(it.into()));
        anyhow::ensure!(
            from.zip(to).is_none_or(|(from, to)| from <= to),
            "--from is later than --to"
        );
        Ok(Reading { range: TimeRange { from, to }, threads, no_source_maps, ..Reading::default() })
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
    /// Time by package
    Packages,
    /// Time by thread
    Threads,
    /// Time by cause
    Causes,
    /// Time by what the engine was doing
    States,
    /// The CPU time of every thread and child
    Cpu,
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

fn least_stall(text: &str) -> Result<Duration, String> {
    let least = Some(time(text)?).filter(|least| least.as_millis() >= 1);
    least.ok_or_else(|| "turns under 1ms are only counted".into())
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

fn size(text: &str) -> Result<bytesize::ByteSize, String> {
    text.parse().map_err(|_| "give a size such as 500MB or 2GiB".into())
}
