//! `jitscope export`: writes the inputs in another tool's format.

mod destination;
mod isolate;
mod timeline;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use jitscope::trace::{JsonWriter, PerfettoWriter};

use crate::load::Source;
use crate::output::complain;
pub use destination::Destination;
use timeline::TimelineArgs;

#[derive(Args)]
pub struct ExportArgs {
    /// What to write
    #[arg(long, value_enum)]
    format: Format,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Recording folders, V8 logs, JSON traces, or - for standard input [default: the newest recording]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Timelines")]
    timeline: TimelineArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A timeline in Perfetto's own format, for ui.perfetto.dev
    Perfetto,
    /// A timeline as trace-event JSON, for Chrome DevTools' Performance panel and for Perfetto
    TraceJson,
}

pub fn export(args: &ExportArgs) -> Result<ExitCode> {
    let sources = Source::all(&args.inputs)?;
    let mut destination = Destination::create(&args.output, &sources)?;
    let written = write(args, &sources, &mut destination);
    // A format passes a failed write on without naming the file.
    if let Some(problem) = destination.problem() {
        bail!(problem);
    }
    let notes = written?;
    destination.keep()?;
    notes.iter().for_each(|note| complain(note));
    Ok(ExitCode::SUCCESS)
}

/// Returns sentences on what the file lacks.
fn write(args: &ExportArgs, sources: &[Source], out: &mut dyn Write) -> Result<Vec<String>> {
    match args.format {
        Format::Perfetto => {
            // Only DevTools can draw that form of the samples.
            timeline::write(
                sources,
                &args.timeline.without("jitscope.profile"),
                PerfettoWriter::new(out),
            )
        }
        Format::TraceJson => timeline::write(sources, &args.timeline, JsonWriter::new(out)),
    }
}
