//! `jitscope run`: records a command, and sums the recording up.

use std::process::ExitCode;

use anyhow::Result;
use jitscope_launch::{Mode, Options, StartError, Tools};
use jitscope_recording::{Exit, Recorder, Recording};

use crate::args::RunArgs;
use crate::output::complain;
use crate::recorded::{start_recording, sum_up};

/// If this process was started by `run` as one of its helpers, does that job.
pub fn act_as_helper() -> Option<ExitCode> {
    jitscope_launch::act_as_helper().map(|status| status.unwrap_or_else(not_started))
}

pub fn run(args: &RunArgs) -> Result<ExitCode> {
    let command = Vec::from_iter(args.command.iter().map(|word| word.to_string_lossy().into()));
    let mut recorder = start_recording(args.output.as_deref(), &command)?;
    let ended = match jitscope_launch::record(&options(args), &mut recorder) {
        Ok(ended) => ended,
        Err(error) => {
            let _ = recorder.discard();
            return error.downcast().map(not_started);
        }
    };
    // From here on nothing may change the command's exit status.
    ended.problems.iter().for_each(|problem| complain(&problem.to_string()));
    if let Err(error) =
        if args.no_log { pass_on_notes(recorder, args) } else { summarise(recorder, args) }
    {
        complain(&error.to_string());
    }
    Ok(jitscope_launch::exit_like(ended.exit))
}

fn options(args: &RunArgs) -> Options {
    let mode = if args.types.is_on {
        Mode::Types {
            include: args.types.include.clone(),
            exclude: args.types.exclude.clone(),
            is_approximate: args.types.approximate,
        }
    } else if args.no_log {
        Mode::ToolsOnly
    } else if args.light {
        Mode::Light
    } else {
        Mode::Profile
    };
    Options {
        command: args.command.clone(),
        mode,
        tools: Tools { perf: args.perf, vtune: args.vtune, gdb: args.gdb },
        deep: args.deep,
        follows_requests: args.sampling.follow_requests,
        interval: args.sampling.interval(),
        start: args.delay,
        end: args.end(),
        max_bytes: args.sampling.max_size.0,
        trace_categories: args.trace.clone(),
    }
}

fn not_started(error: StartError) -> ExitCode {
    complain(&error.to_string());
    error.status()
}

fn pass_on_notes(recorder: Recorder, args: &RunArgs) -> Result<()> {
    Recording::open(recorder.folder())?.all_notes().iter().for_each(|note| complain(note));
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
        match (&recording.all_notes()[..], recording.manifest.exit) {
            ([], Some(Exit::Signal(_))) => {
                anyhow::bail!("{name} was stopped before it started a Node process")
            }
            ([], _) => anyhow::bail!("{name} started no Node process, so nothing was recorded"),
            (notes, _) => anyhow::bail!("nothing was recorded. {}", notes.join(" ")),
        }
    }
    sum_up(recording, &recorder, &args.page)
}
