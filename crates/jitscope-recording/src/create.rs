use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use crate::log_file::stem;
use crate::manifest::write_json;
use crate::open::entries;
use crate::prune::prune;
use crate::{
    Exit, FORMAT_VERSION, LENGTHS_FILE, MANIFEST_FILE, Manifest, NOTES_FILE, PAGE_FILE,
    RecordingError, SOURCES_FILE, SYMBOLS_FILE, TYPES_FILE, TraceFile,
};

/// A recording that is being written. No other run can take its folder.
#[derive(Debug)]
pub struct Recorder {
    folder: PathBuf,
    manifest: Manifest,
    started: Instant,
    _lock: Option<File>,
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
        fs::create_dir_all(folder).map_err(RecordingError::at(folder))?;
        let lock = lock(folder)?;
        clear(folder)?;
        let (now, monotonic) = (SystemTime::now(), jitscope::clock::monotonic_nanos());
        let now = now.duration_since(UNIX_EPOCH).ok();
        let manifest = Manifest {
            format: FORMAT_VERSION,
            producer: format!("jitscope {}", env!("CARGO_PKG_VERSION")),
            command,
            cwd: std::env::current_dir().ok().map(|cwd| cwd.to_string_lossy().into()),
            started_at: now.map(|time| time.as_millis() as u64),
            started_at_monotonic: now
                .and_then(|time| monotonic.checked_sub((time.subsec_nanos() % 1_000_000).into())),
            ..Manifest::default()
        };
        write_json(&folder.join(MANIFEST_FILE), &manifest)?;
        Ok(Self { folder: folder.to_owned(), manifest, started: Instant::now(), _lock: lock })
    }

    /// Where the recording is.
    pub fn folder(&self) -> &Path {
        &self.folder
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
        write_json(&self.folder.join(MANIFEST_FILE), &self.manifest)
    }

    /// Notes that the command has ended.
    pub fn finish(&mut self, exit: Exit) -> Result<(), RecordingError> {
        self.manifest.exit = Some(exit);
        self.manifest.wall_millis = Some(self.started.elapsed().as_millis() as u64);
        self.save()
    }

    /// Removes a recording that holds nothing of use.
    pub fn discard(self) -> Result<(), RecordingError> {
        clear(&self.folder)?;
        fs::remove_dir(&self.folder).map_err(RecordingError::at(&self.folder))
    }
}

/// There is none where the file system has no locks.
pub(crate) fn lock(folder: &Path) -> Result<Option<File>, RecordingError> {
    let lock = File::open(folder).ok();
    match lock.as_ref().map(File::try_lock) {
        Some(Err(TryLockError::WouldBlock)) => Err(RecordingError::InUse(folder.to_owned())),
        _ => Ok(lock),
    }
}

pub(crate) fn clear(folder: &Path) -> Result<(), RecordingError> {
    let files = entries(folder)?;
    let is_recording = folder.join(MANIFEST_FILE).exists() && Manifest::read(folder).is_ok();
    if let Some(other) = files.iter().find(|file| !is_recording || !is_part_of_a_recording(file)) {
        let file = other.file_name().unwrap_or_default().into();
        return Err(RecordingError::Occupied { folder: folder.to_owned(), file });
    }
    files.iter().try_for_each(|file| fs::remove_file(file).map_err(RecordingError::at(file)))
}

fn is_part_of_a_recording(file: &Path) -> bool {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_log = stem(name, "v8.log").or(stem(name, "v8.samples")).is_some()
        || TraceFile::at(file).is_some();
    // The second is what `perf inject` makes of the first.
    let is_for_perf = [("jit-", ".dump"), ("jitted-", ".so")]
        .iter()
        .any(|(start, end)| name.starts_with(start) && name.ends_with(end));
    file.is_file()
        && (is_log
            || is_for_perf
            || [
                MANIFEST_FILE,
                NOTES_FILE,
                PAGE_FILE,
                SYMBOLS_FILE,
                TYPES_FILE,
                SOURCES_FILE,
                LENGTHS_FILE,
            ]
            .contains(&name))
}
