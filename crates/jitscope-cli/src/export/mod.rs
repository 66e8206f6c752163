//! `jitscope export`: writes the inputs in another tool's format.

mod isolate;
mod originals;
mod timeline;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use jitscope::trace::{JsonWriter, PerfettoWriter};
use jitscope_analysis::TimeRange;
use jitscope_report::Report;
use jitscope_report::export::{cpuprofile, firefox, folded, pprof, speedscope};

use crate::args::RangeArgs;
use crate::destination::Destination;
use crate::load::{Reading, analyse};
use crate::output::complain;
use crate::source::Source;
use timeline::TimelineArgs;

#[derive(Args)]
pub struct ExportArgs {
    /// What to write
    #[arg(long, value_enum)]
    format: Format,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Recording folders, V8 logs, .cpuprofile files, JSON traces, or - for standard input [default: the newest recording]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    range: RangeArgs,
    /// Charge builtins and native code to the JavaScript that called them
    #[arg(long, help_heading = "Filters")]
    charge_callers: bool,
    #[command(flatten, next_help_heading = "Timelines")]
    timeline: TimelineArgs,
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
    let write_profile: ProfileWriter = match args.format {
        Format::Cpuprofile => |report, out| cpuprofile::write(report, out),
        Format::Pprof => |report, out| pprof::write(report, out).map(|()| None),
        Format::Firefox => |report, out| firefox::write(report, out).map(|()| None),
        Format::Speedscope => |report, out| speedscope::write(report, out).map(|()| None),
        Format::Folded => |report, out| folded::write(report, out).map(|()| None),
        _ if reading.range != TimeRange::default() || args.charge_callers => {
            bail!("--from, --to and --charge-callers are not for perfetto and trace-json")
        }
        Format::Perfetto => {
            // Only DevTools can draw that form of the samples.
            let timeline = args.timeline.without("jitscope.profile");
            return timeline::write(sources, &timeline, reading, PerfettoWriter::new(out));
        }
        Format::TraceJson => {
            return timeline::write(sources, &args.timeline, reading, JsonWriter::new(out));
        }
    };
    ensure!(
        args.timeline.is_empty(),
        "--ic-stats and --without are only for perfetto and trace-json"
    );
    let charge = crate::show::charge(args.charge_callers);
    let report = Report { charge, ..analyse(sources, Reading { history: true, ..reading })? };
    if let Some(reason) = report.why_no_ticks() {
        bail!("nothing to export. {reason}");
    }
    let remark = write_profile(&report, out)?;
    Ok(report.input_notes().into_iter().chain(remark).collect())
}
