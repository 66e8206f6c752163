//! The private folder through which a run's processes learn how to record.
//!
//! ```text
//! bin/node       a link to this program
//! session.json   the settings
//! ```
//!
//! It is removed when the command ends. A process that outlives the command then finds nothing
//! there, and starts its own children unrecorded.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Result, anyhow};
use jitscope_recording::{NOTES_FILE, Recorder};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::assets::Assets;
use super::types::TypeSettings;
use super::{deno, shim};
use crate::args::RunArgs;

/// Names the session's folder, for the preload.
pub const SESSION_VARIABLE: &str = "JITSCOPE_SESSION";
const SETTINGS_FILE: &str = "session.json";

pub struct Session {
    folder: TempDir,
    settings: Settings,
}

/// Read by the shim and by the preload.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub recording: PathBuf,
    pub notes: PathBuf,
    pub shim: PathBuf,
    pub assets: Assets,
    pub deep: bool,
    pub interval_micros: u32,
    /// When sampling starts and stops on the monotonic clock, in nanoseconds. Either may be empty.
    pub window: [String; 2],
    pub log: bool,
    pub sample: bool,
    /// By their names in `JITSCOPE_LISTEN`.
    pub listeners: Vec<String>,
    pub trace_categories: Vec<String>,
    pub types: Option<TypeSettings>,
}

impl Session {
    pub fn create(recorder: &Recorder, args: &RunArgs) -> Result<Self> {
        let create = || -> Result<Self> {
            let folder = tempfile::Builder::new()
                .prefix("jitscope-")
                .tempdir_in(std::path::absolute(env::temp_dir())?)?;
            let recording = std::path::absolute(recorder.folder())?;
            let start = recorder.manifest().started_at_monotonic;
            let nanos = |time: Option<Duration>| Some(u128::from(start?) + time?.as_nanos());
            let (assets, notes) = (Assets::unpack(folder.path())?, recording.join(NOTES_FILE));
            let types = || TypeSettings::create(folder.path(), &assets, &notes, &args.types);
            let log = !args.no_log && !args.types.is_on;
            let settings = Settings {
                types: args.types.is_on.then(types).transpose()?,
                notes,
                recording,
                shim: folder.path().join("bin/node"),
                assets,
                deep: args.deep,
                interval_micros: 1_000_000 / args.rate,
                window: [args.delay, args.end()]
                    .map(|time| nanos(time).map_or(String::new(), |it| it.to_string())),
                log,
                sample: log && !args.gdb,
                listeners: listeners(args),
                trace_categories: args.trace.clone(),
            };
            fs::create_dir(folder.path().join("bin"))?;
            std::os::unix::fs::symlink(env::current_exe()?, &settings.shim)?;
            fs::write(folder.path().join(SETTINGS_FILE), serde_json::to_vec(&settings)?)?;
            Ok(Self { folder, settings })
        };
        create().map_err(|error| anyhow!("cannot set up in {}: {error}", env::temp_dir().display()))
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn command(&self, words: &[OsString]) -> Result<Command> {
        let mut command = shim::command_for(&words[0], &self.settings.shim);
        let inherited = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        let folders = [self.folder().join("bin")].into_iter().chain(env::split_paths(&inherited));
        command.args(&words[1..]).env("PATH", env::join_paths(folders)?);
        self.settings.offer_preload(self.folder(), &mut command);
        deno::offer_flags(&words[0], &self.settings, &mut command);
        Ok(command)
    }
}

pub fn append_note(notes: &Path, sentence: &str) {
    use std::io::Write;
    let line = format!("{}\n", sentence.replace('\n', " "));
    let file = fs::File::options().append(true).create(true).open(notes);
    let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
}

fn listeners(args: &RunArgs) -> Vec<String> {
    let wanted =
        [("jitdump", args.perf), ("perf-map", args.perf), ("vtune", args.vtune), ("gdb", args.gdb)];
    wanted.iter().filter(|(_, is_wanted)| *is_wanted).map(|&(name, _)| name.into()).collect()
}

impl Settings {
    pub fn serves_gdb(&self) -> bool {
        self.listeners.iter().any(|name| name == "gdb")
    }

    /// Where V8 prints each deopt, as well as logging it.
    pub fn deopt_prints(&self) -> PathBuf {
        self.assets.folder.join("deopts.txt")
    }

    pub fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(SETTINGS_FILE)).ok()?).ok()
    }

    /// Makes any Node below `command` load the preload, even one that gets past the shim.
    pub fn offer_preload(&self, folder: &Path, command: &mut Command) {
        let options = self.users_node_options();
        let separator = if options.is_empty() { "" } else { " " };
        command.env("NODE_OPTIONS", format!("{}{separator}{options}", self.preload_option()));
        command.env(SESSION_VARIABLE, folder);
    }

    pub fn users_node_options(&self) -> String {
        let options = env::var_os("NODE_OPTIONS").unwrap_or_default();
        options.to_string_lossy().replace(&self.preload_option(), "").trim().into()
    }

    /// Says in the recording what could not be recorded.
    pub fn note(&self, sentence: &str) {
        append_note(&self.notes, sentence);
    }

    fn preload_option(&self) -> String {
        let path = self.assets.preload.to_string_lossy();
        format!("--require=\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""))
    }
}
