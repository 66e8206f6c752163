//! Records a Node that is already running. Its inspector is the way in, and is closed again at once.
//!
//! The addon records for as long as this process keeps its hold, so the recording also ends if
//! this process is killed.

mod inspector;
mod system;
mod target;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Result, bail, ensure};
use jitscope_recording::{NOTES_FILE, Recorder};
use serde_json::json;
use signal_hook::{consts, flag};

use crate::assets::{self, Assets};
use crate::hold::Hold;
use crate::node_options::NodeOptions;
use crate::notes::Notes;
use crate::plan::OLDEST_NODE;
use crate::probe::NodeFacts;
use crate::question::version_numbers;
use inspector::Inspector;
pub use target::Target;
use target::wait_for;

#[cfg(unix)]
const ENDING_SIGNALS: [i32; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
#[cfg(windows)]
const ENDING_SIGNALS: [i32; 2] = [consts::SIGINT, consts::SIGTERM];
/// What the script answers if all is well.
const STARTED: &str = "started";
/// V8 walks its whole heap to list the code.
const LONGEST_START: Duration = Duration::from_secs(60);
const LOOK_EVERY: Duration = Duration::from_millis(20);
/// The addon looks ten times a second whether it is to stop.
const LONGEST_STOP: Duration = Duration::from_secs(5);
/// Under these the inspector does not open, or the addon may not load or cannot sample.
const OBSTACLES: &[&str] = &[
    "permission",
    "experimental-permission",
    "disable-sigusr1",
    "interpreted-frames-native-stack",
];

/// How to record a running process.
pub struct AttachOptions {
    /// The time between two samples.
    pub interval: Duration,
    /// How long to record. Without it, until a signal such as Ctrl-C.
    pub duration: Option<Duration>,
    /// How large the recording may grow.
    pub max_bytes: u64,
    /// Whether async hooks are to tell which request each callback is for.
    pub follows_requests: bool,
    /// The port of an inspector that the program has opened itself.
    pub port: Option<u16>,
}

/// Records the target and finishes the recording. `on_start` is called once samples are being taken.
pub fn attach(
    target: &Target,
    options: &AttachOptions,
    recorder: &mut Recorder,
    on_start: impl FnOnce(),
) -> Result<()> {
    let scratch = tempfile::Builder::new().prefix("jitscope-").tempdir_in(env::temp_dir())?;
    let (assets, folder) =
        (Assets::unpack(scratch.path())?, dunce::canonicalize(recorder.folder())?);
    let (given, addon) = checked_options(target, &assets, scratch.path())?;
    let mut hold = Hold::new(scratch.path())?;
    for path in [&addon, &folder, &hold.place().path] {
        ensure!(
            path.to_str().is_some(),
            "{}: Node takes only paths that are valid UTF-8",
            path.display()
        );
        target.check_it_sees(path)?;
    }
    recorder.set_max_bytes(options.max_bytes);
    recorder.set_light(target.process.cwd().map(|cwd| cwd.to_string_lossy().into()))?;
    let attachment = json!({
        "addon": addon,
        "notes": folder.join(NOTES_FILE),
        "followsRequests": options.follows_requests,
        "request": {
            "folder": folder,
            "intervalMicros": options.interval.as_micros().to_string(),
            "maxBytes": options.max_bytes.to_string(),
            "holdPath": hold.place().path,
            "holdInode": hold.place().inode,
        },
    });

    // From here on, Ctrl-C must not leave the inspector open. A second one ends this process at once.
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in ENDING_SIGNALS {
        flag::register_conditional_default(signal, is_interrupted.clone())?;
        flag::register(signal, is_interrupted.clone())?;
    }
    let inspector = Inspector::reach(target, &given, options.port)?;
    let call = format!("answerJitscope({attachment}, {})", inspector.was_opened_by_us);
    // With this name, reports know our hooks from the program's code.
    let script = json!(format!("(require) => {}.{call}", assets::attaching_script()));
    let load = format!("require('node:vm').runInThisContext({script}, 'jitscope-attach.cjs')");
    inspector.run(&format!("{load}(require)"), target)?;
    let has_ended = || (!target.process.is_running()).then(|| "it has ended".into());
    match wait_for(LONGEST_START, || hold.message().or_else(has_ended)).as_deref() {
        Some(STARTED) => {}
        Some(problem) => bail!("{target} cannot be recorded: {problem}"),
        None => bail!("{target} gave no answer within {} s", LONGEST_START.as_secs()),
    }
    if let Some(address) = inspector.left_open(target) {
        Notes::of(&folder).add(&format!("The inspector of {target} is still open at {address}."));
    }

    on_start();
    let start = Instant::now();
    // A server may have very many descriptors, so only these are watched.
    let logs = target.process.files_in(&folder);
    while logs.iter().any(|log| target.process.still_has(log, &folder))
        && !is_interrupted.load(Ordering::Relaxed)
        && options.duration.is_none_or(|duration| start.elapsed() < duration)
    {
        thread::sleep(LOOK_EVERY);
    }
    is_interrupted.store(true, Ordering::Relaxed);
    drop(hold);
    if wait_for(LONGEST_STOP, || target.process.files_in(&folder).is_empty().then_some(()))
        .is_none()
    {
        recorder.add_gap(format!("{target} did not finish its log. It may be stopped."));
    }
    Ok(recorder.finish(None)?)
}

/// Refuses a Node that the addon could not sample, before anything is done to it. Also returns the addon that fits it.
fn checked_options(
    target: &Target,
    assets: &Assets,
    scratch: &Path,
) -> Result<(NodeOptions, PathBuf)> {
    let facts = match NodeFacts::of(target.process.program(), assets, scratch) {
        Ok(facts) => facts,
        Err(problem) => bail!("{target} cannot be recorded: its program {problem}"),
    };
    let (answers, given) = (&facts.answers, target.options(&facts.grammar));
    let problem = if version_numbers(&answers.version).0 < OLDEST_NODE {
        format!("it is {}, and jitscope needs {OLDEST_NODE} or later", answers.version)
    } else if let Some(option) = given.first_of(OBSTACLES) {
        format!("it runs with --{option}")
    } else if given.turns_off("addons") {
        "it runs with --no-addons".into()
    } else if let Some(problem) = &answers.sampler_problem {
        format!("jitscope's sampler does not work in it, since {problem}")
    } else {
        return Ok((given, assets.addon.with_file_name(&answers.addon_name)));
    };
    bail!("{target} cannot be recorded: {problem}")
}
