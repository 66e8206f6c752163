//! The folder through which a run's processes learn how to record.
//!
//! ```text
//! bin/node            a link to this program, or on Windows a copy
//! jitscope-stub.cjs   the preload of a Node that gets past that link
//! session.json        the settings
//! ```
//!
//! A shell remembers where it found `node`, and Node dies without its preload. So this folder lies
//! in `/var/tmp` if it can, where a program that empties its temporary folder does not reach. A
//! process that outlives the command keeps the link and the stub, but finds no settings, and starts
//! its children unrecorded.

use std::ffi::OsString;
use std::fs;
use std::path::{self, Path};
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use anyhow::{Result, anyhow, ensure};
use jitscope_recording::Recorder;
use tempfile::TempDir;

use crate::assets::Assets;
use crate::environment::{self, STUB_FILE};
use crate::hold::Hold;
use crate::notes::Notes;
use crate::options::{Mode, Options};
use crate::settings::{SETTINGS_FILE, Settings};
use crate::system::{self, Descendants};
use crate::types::TypeSettings;
use crate::{deno, shim};

/// Tells a program that it is being recorded. It names the scratch folder.
const SESSION_VARIABLE: &str = "JITSCOPE_SESSION";

pub struct Session {
    folder: TempDir,
    _hold: Hold,
    _scratch: TempDir,
    descendants: Descendants,
    settings: Settings,
}

impl Session {
    pub fn create(recorder: &Recorder, options: &Options) -> Result<Self> {
        let recording = path::absolute(recorder.folder())?;
        let program = env::current_exe()?;
        for path in [&recording, &program] {
            ensure!(path.to_str().is_some(), "{}: {NOT_TEXT}", path.display());
        }
        let notes = Notes::of(&recording);
        let scratch = new_folder_in(&env::temp_dir()).or_else(|error| {
            let Some(spare) = system::spare_temp_folder() else { return Err(error) };
            notes.add(&format!("TMPDIR cannot be used, so {} was: {error}.", spare.display()));
            new_folder_in(&spare).map_err(|_| error)
        })?;
        let folder = new_folder_in(&system::lasting_temp_folder())
            .or_else(|_| new_folder_in(scratch.path()))?;
        let start = recorder.manifest().started_at_monotonic;
        let nanos = |time: Option<Duration>| Some(u128::from(start?) + time?.as_nanos());
        let assets = Assets::unpack(scratch.path())?;
        let log = matches!(options.mode, Mode::Profile);
        let (light, hold) = (matches!(options.mode, Mode::Light), Hold::new(scratch.path())?);
        let settings = Settings {
            types: TypeSettings::create(scratch.path(), &assets, &notes, options)
                .map_err(naming(scratch.path()))?,
            notes,
            recording,
            program,
            session: folder.path().into(),
            scratch: scratch.path().into(),
            stub_option: environment::require(&folder.path().join(STUB_FILE)),
            assets,
            deep: options.deep,
            interval_micros: options.interval.as_micros().try_into()?,
            window: [options.start, options.end]
                .map(|time| nanos(time).map_or(String::new(), |it| it.to_string())),
            max_bytes: options.max_bytes.to_string(),
            hold: hold.place().clone(),
            log,
            light,
            follows_requests: options.follows_requests,
            sample: (log || light) && !options.tools.gdb,
            listeners: options.tools.listeners(),
            trace_categories: options.trace_categories.clone(),
        };
        fill(folder.path(), &settings).map_err(naming(folder.path()))?;
        Ok(Self {
            folder,
            _scratch: scratch,
            _hold: hold,
            descendants: Descendants::watch(),
            settings,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn descendants(&self) -> &Descendants {
        &self.descendants
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn command(&self, words: &[OsString]) -> Result<Command> {
        let mut command = shim::command_for(&words[0], &self.settings);
        let inherited = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        let folders = [self.folder().join("bin")].into_iter().chain(env::split_paths(&inherited));
        command.args(&words[1..]).env("PATH", env::join_paths(folders)?);
        command.env(SESSION_VARIABLE, &self.settings.scratch);
        environment::offer_preload(&self.settings, &mut command);
        deno::offer_flags(&words[0], &self.settings, &mut command);
        Ok(command)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder().join(SETTINGS_FILE));
        let is_needed = self.descendants.may_need(self.folder());
        self.folder.disable_cleanup(is_needed);
    }
}

const NOT_TEXT: &str = "Node takes only paths that are valid UTF-8";

fn new_folder_in(parent: &Path) -> Result<TempDir> {
    let create = || {
        parent.to_str().ok_or(io::Error::other(NOT_TEXT))?;
        if env::join_paths([parent]).is_err() {
            return Err(io::Error::other("a folder on PATH cannot have a colon in its path"));
        }
        // The check gives a plainer message than the crate's, which has a random name in it.
        let parent = dunce::canonicalize(parent)?;
        tempfile::Builder::new().prefix("jitscope-").tempdir_in(parent)
    };
    create().map_err(naming(parent))
}

/// A child may run as another user, whose search of PATH would fail in a folder that it cannot enter.
fn fill(folder: &Path, settings: &Settings) -> io::Result<()> {
    let [bin, stub] = ["bin", STUB_FILE].map(|name| folder.join(name));
    fs::create_dir(&bin)?;
    system::place_shim(&settings.program, &folder.join(system::SHIM))?;
    fs::write(&stub, environment::stub_text(settings)?)?;
    fs::write(folder.join(SETTINGS_FILE), serde_json::to_vec(settings)?)?;
    [folder, &bin, &stub].into_iter().try_for_each(system::let_all_read)
}

fn naming<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> anyhow::Error {
    move |error| anyhow!("cannot set up in {}: {error}", path.display())
}
