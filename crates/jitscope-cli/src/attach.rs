//! `jitscope attach` and `jitscope preload`: recordings of a process that jitscope did not start.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use jitscope_launch::{AttachOptions, Target};
use jitscope_recording::Recording;

use crate::args::{AttachArgs, PreloadArgs};
use crate::output::complain;
use crate::recorded::{start_recording, sum_up};

pub fn attach(args: &AttachArgs) -> Result<ExitCode> {
    let target = Target::find(args.pid)?;
    let options = AttachOptions {
        interval: args.sampling.interval(),
        duration: args.duration,
        max_bytes: args.sampling.max_size.0,
        follows_requests: args.sampling.follow_requests,
        port: args.port,
    };
    let mut recorder = start_recording(args.output.as_deref(), &target.command())?;
    let until = args.duration.map_or("until Ctrl-C".into(), |time| format!("for {time:?}"));
    let announce = || complain(&format!("recording {target} {until}"));
    if let Err(error) = jitscope_launch::attach(&target, &options, &mut recorder, announce) {
        let _ = recorder.discard();
        return Err(error);
    }
    sum_up(Recording::open(recorder.folder())?, &recorder, &args.page)?;
    Ok(ExitCode::SUCCESS)
}

pub fn preload(args: &PreloadArgs) -> Result<ExitCode> {
    anyhow::ensure!(
        cfg!(unix),
        "Windows has no signal for a preload to wait for. Use `jitscope attach`"
    );
    let script = jitscope_launch::install_idle_preload(&args.folder)
        .map_err(|error| anyhow!("{}: {error}", args.folder.display()))?;
    writeln!(io::stdout(), "{}", jitscope_launch::require(&script))?;
    Ok(ExitCode::SUCCESS)
}
