//! `jitscope export`: writes the inputs in another tool's format.

mod isolate;
mod originals;
mod timeline;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use jitscope::trace::{JsonWriter, PerfettoWriter};
use jitscope_analysis::TimeRange;
use jitscope_report::Report;
use jitscope_report::export::{cpuprofile, firefox, folded, pprof, speedscope};

use crate::args::RangeArgs;
use crate::destination::Destination;
use crate::load::{Reading, Source, analyse};
use crate::output::complain;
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

pub fn export(args: &ExportArgs) -> Result<ExitCode> {
    let sources = Source::all(&args.inputs)?;
    let notes = Destination::fill(&args.output, &sources, |out| write(args, &sources, out))?;
    notes.iter().for_each(|note| complain(note));
    Ok(ExitCode::SUCCESS)
}

/// Returns sentences on what the file lacks.
fn write(args: &ExportArgs, sources: &[Source], out: &mut dyn Write) -> Result<Vec<String>> {
    let reading = args.range.checked()?;
    let profile = || {
        ensure!(
            args.timeline.is_empty(),
            "--ic-stats and --without are only for perfetto and trace-json"
        );
        let charge = crate::show::charge(args.charge_callers);
        let report = Report { charge, ..analyse(sources, Reading { history: true, ..reading })? };
        report
            .why_no_ticks()
            .map_or(Ok(()), |reason| Err(anyhow::anyhow!("nothing to export. {reason}")))?;
        Ok(report)
    };
    let stacks = |format: &mut dyn FnMut(&Report) -> std::io::Result<Option<String>>| {
        let report = profile()?;
        let remark = format(&report)?;
        Ok(report
            .input
            .notes
            .iter()
            .cloned()
            .chain(report.input.what_was_skipped())
            .chain(report.source_map_note())
            .chain(remark)
            .collect())
    };
    match args.format {
        Format::Cpuprofile => stacks(&mut |report| cpuprofile::write(report, &mut *out)),
        Format::Pprof => stacks(&mut |report| pprof::write(report, &mut *out).map(|()| None)),
        Format::Firefox => stacks(&mut |report| firefox::write(report, &mut *out).map(|()| None)),
        Format::Speedscope => {
            stacks(&mut |report| speedscope::write(report, &mut *out).map(|()| None))
        }
        Format::Folded => stacks(&mut |report| folded::write(report, &mut *out).map(|()| None)),
        _ if reading.range != TimeRange::default() || args.charge_callers => {
            anyhow::bail!("--from, --to and --charge-callers are not for perfetto and trace-json")
        }
        Format::Perfetto => {
            // Only DevTools can draw that form of the samples.
            timeline::write(
                sources,
                &args.timeline.without("jitscope.profile"),
                reading,
                PerfettoWriter::new(out),
            )
        }
        Format::TraceJson => {
            timeline::write(sources, &args.timeline, reading, JsonWriter::new(out))
        }
    }
}
