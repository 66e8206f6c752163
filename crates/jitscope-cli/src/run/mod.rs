//! `jitscope run`: runs a command so that every Node process in it writes a log.
//!
//! V8's log flags are only accepted on Node's command line. So a folder with a `node` in it goes
//! first on PATH; that is this program again ([`shim`]), which adds the flags and becomes the real
//! Node. A preload script sends `process.execPath` the same way. `docs/run.md` lists what a program
//! can observe of this.

mod assets;
mod child;
mod deno;
mod flags;
mod growth;
mod node_trace;
mod probe;
mod session;
mod shim;
mod types;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use jitscope_recording::{DEFAULT_FOLDER, Exit, Recorder, Recording};
use jitscope_report::terminal::{self, View};
use session::Session;

use crate::args::RunArgs;
use crate::load::{Reading, analyse_with};
use crate::output::{self, complain};
use crate::source::Source;

/// If this process was started by `run` as one of its helpers, does that job.
pub fn act_as_helper() -> Option<ExitCode> {
    shim::act().or_else(child::act_as_witness).or_else(types::rewriter::act)
}

pub fn run(args: &RunArgs) -> Result<ExitCode> {
    let mut recorder = start_recording(args)?;
    recorder.set_trace_categories(&args.trace)?;
    recorder.set_window(args.delay, args.end())?;
    let session = Session::create(&recorder, args)?;
    let watch = growth::Watch::start(session.settings().clone(), args.max_size, args.end());
    let exit = match child::run(session.command(&args.command)?, session.folder()) {
        Ok(exit) => exit,
        Err(error) => {
            let _ = recorder.discard();
            return Ok(child::report_failure_to_start(&args.command[0], &error));
        }
    };
    drop(watch);
    node_trace::note_unfinished(session.settings());
    // From here on nothing may change the command's exit status.
    if let Err(error) = recorder.finish(exit) {
        complain(&error.to_string());
    }
    if let Some(Err(error)) = session.settings().types.as_ref().map(|types| types.save(&recorder)) {
        complain(&format!("the types could not be saved: {error}"));
    }
    drop(session);
    if let Err(error) =
        if args.no_log { pass_on_notes(recorder, args) } else { summarise(recorder, args) }
    {
        complain(&error.to_string());
    }
    Ok(child::exit_like(exit))
}

fn start_recording(args: &RunArgs) -> Result<Recorder> {
    let command = || args.command.iter().map(|word| word.to_string_lossy().into()).collect();
    if let Some(folder) = &args.output {
        return Ok(Recorder::at(folder, command())?);
    }
    Recorder::under(Path::new(DEFAULT_FOLDER), command()).or_else(|error| {
        let folder = tempfile::Builder::new().prefix("jitscope-recording-").tempdir()?.keep();
        complain(&format!("{error}; recording into {} instead", folder.display()));
        Ok(Recorder::at(&folder, command())?)
    })
}

fn pass_on_notes(recorder: Recorder, args: &RunArgs) -> Result<()> {
    Recording::open(recorder.folder())?.notes.iter().for_each(|note| complain(note));
    if args.perf {
        complain(&format!("perf's jitdump is in {}", recorder.folder().display()));
        return Ok(());
    }
    Ok(recorder.discard()?)
}

fn summarise(recorder: Recorder, args: &RunArgs) -> Result<()> {
    let recording = Recording::open(recorder.folder())?;
    if recording.logs.is_empty() && recording.types_file.is_none() {
        let _ = recorder.discard();
        let name = args.command[0].to_string_lossy();
        match (&recording.notes[..], recording.manifest.exit) {
            ([], Some(Exit::Signal(_))) => {
                anyhow::bail!("{name} was stopped before it started a Node process")
            }
            ([], _) => anyhow::bail!("{name} started no Node process, so nothing was recorded"),
            (notes, _) => anyhow::bail!("nothing was recorded. {}", notes.join(" ")),
        }
    }
    let mut saved = Ok(());
    let sources = [Source::Recording(recording)];
    let reading = Reading { history: args.page.is_wanted(), ..Reading::default() };
    let mut report = analyse_with(&sources, reading, |recording, symbols, source_maps| {
        saved = symbols.save_in(&recording.folder).and(source_maps.save_in(&recording.folder));
    })?;
    let mut screen = output::screen(terminal_size::terminal_size_of(io::stderr()));
    screen.height = screen.height.saturating_sub(2);
    let summary = terminal::render(&report, View::Summary, screen);
    let folder = recorder.folder().to_string_lossy();
    let _ = writeln!(anstream::stderr(), "\n{summary}Recorded in {}", terminal::printable(&folder));
    if args.page.is_wanted() {
        crate::page::write(&mut report, &sources, &args.page)?;
    }
    Ok(saved?)
}
