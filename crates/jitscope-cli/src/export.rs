//! `jitscope export`: writes the inputs in another tool's format.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use jitscope::trace::{Filter, JsonWriter, PerfettoWriter};
use jitscope_analysis::{ThreadChoice, TimeRange};
use jitscope_import::{Reading, Source, analyse, timeline};
use jitscope_report::Report;
use jitscope_report::export::{cpuprofile, firefox, folded, pprof, speedscope};

use crate::args::RangeArgs;
use crate::destination::Destination;
use crate::output::complain;

#[derive(Args)]
pub struct ExportArgs {
    /// What to write
    #[arg(long, value_enum)]
    format: Format,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Recording folders, V8 logs, .cpuprofile files, perf.data files, JSON traces, or - for standard input [default: the newest recording]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    range: RangeArgs,
    /// Charge builtins and native code to the function that called them
    #[arg(long, help_heading = "Filters")]
    charge_callers: bool,
    /// Add V8.ICStats events, as if disabled-by-default-v8.ic_stats had been traced
    #[arg(long, help_heading = "Timelines")]
    ic_stats: bool,
    /// Leave out these categories, such as jitscope.code,node.*
    #[arg(long, value_name = "CATEGORIES", value_delimiter = ',', help_heading = "Timelines")]
    without: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A profile for Chrome DevTools and VS Code
    Cpuprofile,
    /// A profile for pprof, Pyroscope and Parca
    Pprof,
    /// A profile for profiler.firefox.com
    Firefox,
    /// A profile for speedscope.app
    Speedscope,
    /// Stacks as lines of text, for flamegraph.pl and inferno
    Folded,
    /// The findings, for editors and code scanning
    Sarif,
    /// A timeline in Perfetto's own format, for ui.perfetto.dev
    Perfetto,
    /// A timeline as trace-event JSON, for Chrome DevTools' Performance panel and for Perfetto
    TraceJson,
}

/// Returns a sentence if the format cannot hold everything.
type ProfileWriter = fn(&Report, &mut dyn Write) -> io::Result<Option<String>>;

pub fn export(args: &ExportArgs) -> Result<ExitCode> {
    let sources = Source::all(&args.inputs)?;
    let notes = Destination::fill(&args.output, &sources, |out| write(args, &sources, out))?;
    notes.iter().for_each(|note| complain(note));
    Ok(ExitCode::SUCCESS)
}

/// Returns sentences on what the file lacks.
fn write(args: &ExportArgs, sources: &[Source], out: &mut dyn Write) -> Result<Vec<String>> {
    let reading = args.range.checked()?;
    let timeline_without = |also: &str| timeline::Options {
        ic_stats: args.ic_stats,
        without: Filter::new(&format!("{},{also}", args.without.join(","))),
        no_source_maps: reading.no_source_maps,
    };
    let write_profile: ProfileWriter = match args.format {
        Format::Cpuprofile => |report, out| cpuprofile::write(report, out),
        Format::Pprof => |report, out| pprof::write(report, out).map(|()| None),
        Format::Firefox => |report, out| firefox::write(report, out).map(|()| None),
        Format::Speedscope => |report, out| speedscope::write(report, out).map(|()| None),
        Format::Folded => |report, out| folded::write(report, out).map(|()| None),
        Format::Sarif => |report, out| jitscope_report::sarif::write(report, out).map(|()| None),
        _ if reading.range != TimeRange::default() || args.charge_callers => {
            bail!("--from, --to and --charge-callers are not for perfetto and trace-json")
        }
        _ if reading.threads != ThreadChoice::All => {
            bail!("--thread is not for perfetto and trace-json, whose viewers keep threads apart")
        }
        Format::Perfetto => {
            // Only DevTools can draw that form of the samples.
            let options = timeline_without("jitscope.profile");
            return timeline::write(sources, options, PerfettoWriter::new(out));
        }
        Format::TraceJson => {
            return timeline::write(sources, timeline_without(""), JsonWriter::new(out));
        }
    };
    ensure!(
        !args.ic_stats && args.without.is_empty(),
        "--ic-stats and --without are only for perfetto and trace-json"
    );
    let charge = crate::show::charge(args.charge_callers);
    let history = !matches!(args.format, Format::Sarif);
    let report = Report { charge, ..analyse(sources, Reading { history, ..reading })? };
    if let Some(reason) = report.why_no_ticks() {
        bail!("nothing to export. {reason}");
    }
    let remark = write_profile(&report, out)?;
    Ok(report.input_notes().into_iter().chain(remark).collect())
}
