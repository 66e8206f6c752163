use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jitscope::clock::monotonic_nanos;
use jitscope::recording::format::Folder;
use jitscope::type_profile::TypeProfile;

use crate::prune::prune;
use crate::{Exit, Manifest, RecordingError};

/// A recording that is being written. No other run can take its folder.
#[derive(Debug)]
pub struct Recorder {
    folder: Folder,
    manifest: Manifest,
}

impl Recorder {
    /// Starts a recording in a new folder under `home`, which ignores itself in git. Old
    /// recordings there are pruned.
    pub fn under(home: &Path, command: Vec<String>) -> Result<Self, RecordingError> {
        prune(home);
        let create = || {
            fs::create_dir_all(home)?;
            fs::write(home.join(".gitignore"), "*\n")?;
            let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
            tempfile::Builder::new()
                .prefix(&format!("{}-", now.replace(':', "")))
                .rand_bytes(3)
                .tempdir_in(home)
        };
        let folder = create().map_err(RecordingError::at(home))?.keep();
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let mut recorder = Self::at(&home.join(&*name), command)?;
        recorder.manifest.automatic_name = Some(name.into());
        recorder.save().map(|()| recorder)
    }

    /// Starts a recording in `folder`, replacing one that is there. Anything else in it is refused.
    pub fn at(folder: &Path, command: Vec<String>) -> Result<Self, RecordingError> {
        let folder = Folder::claim(folder)?;
        let recorder = Self { folder, manifest: Manifest::new(command, monotonic_nanos()) };
        recorder.save().map(|()| recorder)
    }

    /// Where the recording is.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Notes the trace categories that were asked for.
    pub fn set_trace_categories(&mut self, categories: &[String]) -> Result<(), RecordingError> {
        self.manifest.trace_categories = categories.to_vec();
        self.save()
    }

    /// What it says of itself so far.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Notes the part of the run that is to be looked at.
    pub fn set_window(
        &mut self,
        from: Option<Duration>,
        to: Option<Duration>,
    ) -> Result<(), RecordingError> {
        [self.manifest.from_millis, self.manifest.to_millis] =
            [from, to].map(|time| time.map(|it| it.as_millis() as u64));
        self.save()
    }

    fn save(&self) -> Result<(), RecordingError> {
        Ok(self.folder.save_manifest(&self.manifest)?)
    }

    /// Stores a type profile, in place of any earlier one.
    pub fn save_types(&self, profile: &TypeProfile) -> Result<(), RecordingError> {
        Ok(self.folder.save_types(profile)?)
    }

    /// Notes that the command has ended.
    pub fn finish(&mut self, exit: Exit) -> Result<(), RecordingError> {
        self.manifest.exit = Some(exit);
        self.manifest.wall_millis = self.manifest.elapsed_millis();
        self.save()
    }

    /// Removes a recording that holds nothing of use.
    pub fn discard(self) -> Result<(), RecordingError> {
        Ok(self.folder.remove()?)
    }
}
