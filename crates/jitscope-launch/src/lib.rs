//! Runs a command so that every Node process in it is recorded.
//!
//! V8's log flags are only accepted on Node's command line. So a folder with a `node` in it goes
//! first on PATH. That is the calling program again, as the *shim*, which adds the flags and becomes
//! the real Node. A preload script sends `process.execPath` the same way, and a Node that is started
//! by its full path starts itself again through the shim. `docs/run.md` lists what a program can
//! observe of this.
//!
//! A program that calls [`record`] must call [`act_as_helper`] before it does anything else.

mod assets;
mod attach;
mod cpu_time;
mod deno;
mod environment;
mod flags;
mod growth;
mod hold;
mod node_options;
mod node_trace;
mod notes;
mod options;
mod plan;
mod probe;
mod question;
mod session;
mod settings;
mod shim;
mod size_limits;
mod start_error;
mod system;
mod types;

use std::process::ExitCode;

use anyhow::Result;
pub use assets::install_idle_preload;
pub use attach::{AttachOptions, Target, attach};
pub use environment::require;
use jitscope_recording::{Exit, Recorder};
pub use options::{Mode, Options, Tools};
use session::Session;
pub use start_error::StartError;
pub use system::exit_like;

/// A command that has run to its end.
pub struct Ended {
    /// How it ended.
    pub exit: Exit,
    /// What could not be saved afterwards. This must not change the caller's exit status.
    pub problems: Vec<anyhow::Error>,
}

/// If [`record`] started this process as one of its helpers, does that job.
pub fn act_as_helper() -> Option<Result<ExitCode, StartError>> {
    system::act_as_helper().map(Ok).or_else(shim::act).or_else(|| types::rewriter::act().map(Ok))
}

/// Runs the command to its end, and finishes the recording. After an error the command has not
/// run, and if the fault is the command's own, the error is a [`StartError`].
pub fn record(options: &Options, recorder: &mut Recorder) -> Result<Ended> {
    recorder.set_trace_categories(&options.trace_categories)?;
    recorder.set_window(options.start, options.end)?;
    if matches!(options.mode, Mode::Light) {
        recorder.set_light(None)?;
    }
    let session = Session::create(recorder, options)?;
    let settings = session.settings();
    let watch = growth::Watch::start(recorder, session.folder(), options);
    let exit = system::run(session.command(&options.command)?, session.folder())
        .map_err(|cause| StartError::new(&options.command[0], cause))?;
    session.descendants().let_finish();
    recorder.set_cpu_time(cpu_time::of_command(&settings.scratch));
    watch.stop(recorder);
    node_trace::note_unfinished(settings);

    let mut problems = Vec::from_iter(recorder.finish(Some(exit)).err().map(Into::into));
    if let Some(Err(error)) = settings.types.as_ref().map(|types| types::save(types, recorder)) {
        problems.push(anyhow::anyhow!("the types could not be saved: {error}"));
    }
    if !session.descendants().may_need(session.folder()) {
        jitscope_recording::pack(recorder.folder());
    }
    Ok(Ended { exit, problems })
}
