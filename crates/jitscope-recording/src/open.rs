use std::fs;
use std::path::{Path, PathBuf};

use jitscope::type_profile::TypeProfile;

use crate::disk::{entries, read_json};
use crate::manifest::read_manifest;
use crate::{
    DEFAULT_FOLDER, Lengths, LogFile, MANIFEST_FILE, Manifest, NOTES_FILE, RecordingError,
    TYPES_FILE, TraceFile, stem,
};

/// A recording, opened for reading.
#[derive(Clone, Debug)]
pub struct Recording {
    /// Its folder.
    pub folder: PathBuf,
    /// What it says of itself.
    pub manifest: Manifest,
    /// Its logs, oldest first.
    pub logs: Vec<LogFile>,
    /// The engine's own trace events, oldest first.
    pub traces: Vec<TraceFile>,
    /// Its type profile, if it has one.
    pub types_file: Option<PathBuf>,
    /// What could not be recorded, each said once.
    pub notes: Vec<String>,
}

impl Recording {
    /// Opens the recording in `folder`.
    pub fn open(folder: &Path) -> Result<Self, RecordingError> {
        let manifest = read_manifest(folder)?;
        let files = entries(folder)?;
        let mut logs: Vec<_> = (files.iter())
            .filter(|path| path.file_name().and_then(|name| stem(name.to_str()?, ".log")).is_some())
            .map(|path| LogFile::at(path))
            .collect();
        logs.iter_mut().for_each(|log| log.pid = log.pid.or(manifest.pid));
        logs.sort_by_key(|log| log.opened_at);
        // A process that outlived the command may have written on, past a hole.
        if manifest.is_unfinished() || Lengths::are_saved_in(folder) {
            let lengths = Lengths::readable(folder)?;
            for log in
                logs.iter_mut().filter(|log| log.path.extension().is_some_and(|it| it == "log"))
            {
                log.lengths = [
                    lengths.of_file(&log.path),
                    log.samples.as_ref().map_or(0, |it| lengths.of_file(it)),
                ];
            }
            logs.retain(|log| log.lengths[0] > 0);
        }
        let mut traces: Vec<_> = files.iter().filter_map(|path| TraceFile::at(path)).collect();
        traces.sort();
        let text = fs::read(folder.join(NOTES_FILE)).unwrap_or_default();
        let mut notes: Vec<_> = String::from_utf8_lossy(&text).lines().map(str::to_owned).collect();
        notes.sort();
        notes.dedup();
        if manifest.is_unfinished() {
            notes.push(
                "The run has not ended, or was killed. This is what it has recorded so far.".into(),
            );
        }
        let types_file = Some(folder.join(TYPES_FILE)).filter(|file| file.exists());
        Ok(Self { folder: folder.to_owned(), manifest, logs, traces, types_file, notes })
    }

    /// Reads its type profile.
    pub fn types(&self) -> Result<Option<TypeProfile>, RecordingError> {
        self.types_file.as_deref().map(read_json).transpose()
    }

    /// The newest recording in the default folder of `cwd`, or of the nearest folder above it that
    /// has one.
    pub fn newest(cwd: &Path) -> Result<Self, RecordingError> {
        let mut homes = cwd.ancestors().map(|folder| folder.join(DEFAULT_FOLDER));
        let home = homes.find(|home| home.is_dir()).ok_or(RecordingError::NoneFound)?;
        let recordings =
            entries(&home)?.into_iter().filter(|folder| folder.join(MANIFEST_FILE).exists());
        let started_at =
            |folder: &PathBuf| read_manifest(folder).map_or(None, |manifest| manifest.started_at);
        let newest = recordings.max_by_key(started_at).ok_or(RecordingError::NoneFound)?;
        Self::open(newest.strip_prefix(cwd).unwrap_or(&newest))
    }
}
