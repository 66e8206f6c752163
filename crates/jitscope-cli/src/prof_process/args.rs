//! The options of `node --prof-process`, from Node 18 to 26.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use clap::builder::BoolishValueParser;
use jitscope::event::VmState;
use jitscope_report::prof_process::{Filter, Hidden, Selection, Timed};

const STATES: [&str; 7] =
    ["js", "gc", "parser", "bytecode_compiler", "compiler", "other", "external"];

#[derive(Args)]
#[command(args_override_self = true)]
pub struct ProfProcessArgs {
    /// A V8 log (plain, gzip or zstd), a recording of one isolate, or - for standard input
    #[arg(value_name = "LOG", default_value = "v8.log")]
    pub logs: Vec<PathBuf>,
    /// Print every piece of code and every stack as JSON, which speedscope opens
    #[arg(long)]
    pub preprocess: bool,
    /// Print the name, start and end of every native function as JSON
    #[arg(long)]
    pub serialize_vm_symbols: bool,
    /// Print only the summary
    #[arg(long)]
    pub only_summary: bool,
    /// Leave ticks in unknown code out of the percentages
    #[arg(long)]
    pub ignore_unknown: bool,
    /// The levels of callers in the bottom-up profile
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub call_graph_size: usize,
    /// Show original places for the script that this map belongs to
    #[arg(long, value_name = "FILE")]
    pub source_map: Option<PathBuf>,
    /// Look for native libraries in this folder
    #[arg(long, value_name = "DIR")]
    pub target: Option<String>,
    /// The library to read in place of an .apk
    #[arg(long, value_name = "FILE")]
    pub apk_embedded_library: Option<String>,
    #[command(flatten)]
    pub ticks: TickArgs,
    #[command(flatten)]
    pub frames: FrameArgs,
    #[command(flatten)]
    _ignored: IgnoredArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Ticks")]
pub struct TickArgs {
    /// Only ticks in JavaScript
    #[arg(short, long, overrides_with_all = STATES)]
    js: bool,
    /// Only ticks in the garbage collector
    #[arg(short, long, overrides_with_all = STATES)]
    gc: bool,
    /// Only ticks in the parser
    #[arg(short, overrides_with_all = STATES)]
    parser: bool,
    /// Only ticks in the bytecode compiler
    #[arg(short, overrides_with_all = STATES)]
    bytecode_compiler: bool,
    /// Only ticks in the other compilers
    #[arg(short, long, overrides_with_all = STATES)]
    compiler: bool,
    /// Only ticks elsewhere in the engine
    #[arg(short, long, overrides_with_all = STATES)]
    other: bool,
    /// Only ticks in the embedder
    #[arg(short, long, overrides_with_all = STATES)]
    external: bool,
    /// Written -ni: no idle ticks
    #[arg(short, value_name = "i", value_parser = ["i"], hide_possible_values = true)]
    not: Option<String>,
    /// Only ticks under this runtime timer
    #[arg(long, value_name = "NAME")]
    filter_runtime_timer: Option<String>,
    /// Only this time, in milliseconds. Either end may be empty or auto
    #[arg(long, value_name = "FROM,TO", default_value = "auto,auto", value_parser = range)]
    range: RangeInclusive<f64>,
    /// What each tick and timer record has added to later times, in thousandths of a microsecond
    #[arg(long, value_name = "N", default_value_t = 0)]
    distortion: u64,
    /// Only ticks between the first and the last call of Date.now()
    #[arg(long)]
    timed_range: bool,
    /// Only ticks within pairs of calls of Date.now()
    #[arg(long, visible_alias = "ptr")]
    pairwise_timed_range: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Frames (false gives their ticks to their callers)")]
pub struct FrameArgs {
    /// Show inline caches [default: true]
    #[arg(long, value_name = "BOOL", require_equals = true, value_parser = BoolishValueParser::new())]
    separate_ic: Option<Option<bool>>,
    /// Show bytecode handlers [default: false]
    #[arg(long, value_name = "BOOL", require_equals = true, value_parser = BoolishValueParser::new())]
    separate_bytecodes: Option<Option<bool>>,
    /// Show builtins [default: true]
    #[arg(long, value_name = "BOOL", require_equals = true, value_parser = BoolishValueParser::new())]
    separate_builtins: Option<Option<bool>>,
    /// Show stubs [default: true]
    #[arg(long, value_name = "BOOL", require_equals = true, value_parser = BoolishValueParser::new())]
    separate_stubs: Option<Option<bool>>,
}

#[derive(Args)]
#[command(next_help_heading = "Accepted, with no effect")]
struct IgnoredArgs {
    /// jitscope reads symbols itself
    #[arg(long, value_name = "FILE", require_equals = true)]
    nm: Option<Option<String>>,
    /// Likewise
    #[arg(long, value_name = "FILE", require_equals = true)]
    objdump: Option<Option<String>>,
    /// Likewise
    #[arg(long, value_name = "FILE", require_equals = true)]
    readelf: Option<Option<String>>,
    /// Symbols come from ELF files on any system
    #[arg(long, visible_aliases = ["mac", "windows"])]
    linux: bool,
    /// Addresses are always exact
    #[arg(long, visible_alias = "bigint-addresses")]
    use_bigint_addresses: bool,
    /// It has none in Node either
    #[arg(
        long,
        visible_alias = "separate-baseline-handlers",
        value_name = "BOOL",
        require_equals = true
    )]
    separate_sparkplug_handlers: Option<Option<String>>,
}

impl TickArgs {
    pub fn selection(&self) -> Selection {
        let states = [
            (self.js, VmState::Js),
            (self.gc, VmState::Gc),
            (self.parser, VmState::Parser),
            (self.bytecode_compiler, VmState::BytecodeCompiler),
            (self.compiler, VmState::Compiler),
            (self.other, VmState::Other),
            (self.external, VmState::External),
        ];
        let state = states.into_iter().find_map(|(is_wanted, state)| is_wanted.then_some(state));
        // Node heeds one filter only, in this order.
        let filter = (self.not.as_ref().map(|_| Filter::NotIdle))
            .or(state.map(Filter::State))
            .or(self.filter_runtime_timer.clone().map(Filter::RuntimeTimer));
        let timed = (self.pairwise_timed_range.then_some(Timed::Pairs))
            .or(self.timed_range.then_some(Timed::FirstToLast));
        let distortion = self.distortion as f64 / 1000.0;
        Selection { range: self.range.clone(), distortion, timed, filter }
    }
}

impl FrameArgs {
    pub fn hidden(&self) -> Hidden {
        let is_shown = |option: Option<Option<bool>>, default| {
            option.map_or(default, |value| value.unwrap_or(true))
        };
        Hidden {
            ics: !is_shown(self.separate_ic, true),
            bytecodes: !is_shown(self.separate_bytecodes, false),
            builtins: !is_shown(self.separate_builtins, true),
            stubs: !is_shown(self.separate_stubs, true),
        }
    }
}

/// From milliseconds to microseconds.
fn range(text: &str) -> Result<RangeInclusive<f64>, &'static str> {
    let end = |text: &str, open: f64| match text.trim() {
        "" | "auto" => Ok(open),
        text => (text.parse().ok().filter(|millis: &f64| millis.is_finite()))
            .map(|millis| millis * 1000.0)
            .ok_or("write milliseconds, such as 200,1500 or 200,auto"),
    };
    let (from, to) = text.split_once(',').unwrap_or((text, ""));
    let range = end(from, f64::NEG_INFINITY)?..=end(to, f64::INFINITY)?;
    if range.is_empty() { Err("it ends before it starts") } else { Ok(range) }
}
