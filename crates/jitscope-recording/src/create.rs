use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jitscope::clock::monotonic_nanos;
use jitscope::reading::MAX_JSON_BYTES;
use jitscope::recording::format::Folder;
use jitscope::type_profile::TypeProfile;

use crate::disk::json_bytes;
use crate::prune::prune;
use crate::{Exit, Lengths, Manifest, RecordingError};

/// A recording that is being written. No other run can take its folder.
#[derive(Debug)]
pub struct Recorder {
    folder: Folder,
    manifest: Manifest,
    max_bytes: u64,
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
        let manifest = Manifest::new(command, monotonic_nanos());
        let recorder = Self { folder, manifest, max_bytes: u64::MAX };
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

    /// Notes that V8's log is off, and the folder of the process if that is not this one's.
    pub fn set_light(&mut self, cwd: Option<String>) -> Result<(), RecordingError> {
        self.manifest.light = true;
        self.manifest.cwd = cwd.or(self.manifest.cwd.take());
        self.save()
    }

    /// Notes the CPU time of the whole command. It is saved when the recording is finished.
    pub fn set_cpu_time(&mut self, time: Option<Duration>) {
        self.manifest.cpu_millis = time.map(|time| time.as_millis() as u64);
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

    /// Sets how much the recording may hold.
    pub fn set_max_bytes(&mut self, max_bytes: u64) {
        self.max_bytes = max_bytes;
    }

    /// How large one more JSON file may be.
    pub fn room(&self) -> u64 {
        self.max_bytes.saturating_sub(Lengths::of(self.folder()).total()).min(MAX_JSON_BYTES)
    }

    /// Notes a reason why the recording is not whole. [`finish`](Self::finish) saves it.
    pub fn add_gap(&mut self, reason: String) {
        self.manifest.gaps.push(reason);
    }

    /// Stores a type profile, without its largest scripts if there is no room for all.
    pub fn save_types(&mut self, mut profile: TypeProfile) -> Result<(), RecordingError> {
        let (mut excess, all) =
            (json_bytes(&profile).saturating_sub(self.room()), profile.scripts.len());
        let mut sizes: Vec<_> = profile.scripts.iter().map(|it| (json_bytes(it), it.id)).collect();
        sizes.sort_unstable();
        while let Some((bytes, id)) = sizes.pop().filter(|_| excess > 0) {
            profile.scripts.retain(|script| script.id != id);
            excess = excess.saturating_sub(bytes);
        }
        if let lost @ 1.. = all - profile.scripts.len() {
            self.add_gap(format!(
                "the types of {lost} of {all} scripts, the largest, did not fit in its size limit. \
                 --max-size raises the limit, and --exclude leaves files out."
            ));
            self.save()?;
        }
        Ok(self.folder.save_types(&profile)?)
    }

    /// Notes that the recording has ended, and how the command did if it has. Then seals the recording with the length of each file.
    pub fn finish(&mut self, exit: Option<Exit>) -> Result<(), RecordingError> {
        self.manifest.exit = exit;
        self.manifest.wall_millis = self.manifest.elapsed_millis();
        let kept = Lengths::are_saved_in(self.folder()).then(|| Lengths::readable(self.folder()));
        let kept = kept.transpose()?;
        let length_of = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            kept.as_ref().map_or(u64::MAX, |kept| kept.of_file(&name))
        };
        match self.folder.line_counts(length_of) {
            Ok(counts) => self.manifest.line_counts = Some(counts),
            Err(error) => self.add_gap(format!("{error}.")),
        }
        self.save()
    }

    /// Removes a recording that holds nothing of use.
    pub fn discard(self) -> Result<(), RecordingError> {
        Ok(self.folder.remove()?)
    }
}
