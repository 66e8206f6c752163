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
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Result, anyhow};
use jitscope_recording::Recorder;
use tempfile::TempDir;

use crate::assets::Assets;
use crate::notes::Notes;
use crate::options::{Mode, Options};
use crate::settings::{SETTINGS_FILE, Settings};
use crate::types::TypeSettings;
use crate::{deno, shim};

pub struct Session {
    folder: TempDir,
    settings: Settings,
}

impl Session {
    pub fn create(recorder: &Recorder, options: &Options) -> Result<Self> {
        let create = || -> Result<Self> {
            let folder = tempfile::Builder::new()
                .prefix("jitscope-")
                .tempdir_in(std::path::absolute(env::temp_dir())?)?;
            let recording = std::path::absolute(recorder.folder())?;
            let start = recorder.manifest().started_at_monotonic;
            let nanos = |time: Option<Duration>| Some(u128::from(start?) + time?.as_nanos());
            let (assets, notes) = (Assets::unpack(folder.path())?, Notes::of(&recording));
            let log = matches!(options.mode, Mode::Profile);
            let settings = Settings {
                types: TypeSettings::create(folder.path(), &assets, &notes, options)?,
                notes,
                recording,
                shim: folder.path().join("bin/node"),
                assets,
                deep: options.deep,
                interval_micros: options.interval.as_micros().try_into()?,
                window: [options.start, options.end]
                    .map(|time| nanos(time).map_or(String::new(), |it| it.to_string())),
                log,
                sample: log && !options.tools.gdb,
                listeners: options.tools.listeners(),
                trace_categories: options.trace_categories.clone(),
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
