use std::fs;
use std::path::{Path, PathBuf};

use jitscope::recording::format::COMPRESSED;
use jitscope::type_profile::TypeProfile;

use crate::disk::{entries, read_json};
use crate::manifest::read_manifest;
use crate::{
    DEFAULT_FOLDER, Extent, GAP_PREFIX, Lengths, LogFile, MANIFEST_FILE, Manifest, NOTES_FILE,
    RecordingError, TYPES_FILE, TraceFile, gaps, stem,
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
    /// Why it is not whole, as far as that shows before its logs are read. Each reason reads well
    /// after [`GAP_PREFIX`].
    pub gaps: Vec<String>,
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
        let is_bounded = manifest.is_unfinished() || Lengths::are_saved_in(folder);
        let lengths = is_bounded.then(|| Lengths::readable(folder)).transpose()?;
        let extent = |path: &Path| {
            let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
            let plain = COMPRESSED.iter().rev().find_map(|suffix| name.strip_suffix(suffix));
            let plain = plain.unwrap_or(name);
            Extent {
                lines: manifest.line_counts.as_ref().and_then(|it| it.get(plain)).copied(),
                // The lengths of compressed files say nothing of their text.
                bytes: (lengths.as_ref().filter(|it| plain == name || it.of_file(plain) > 0))
                    .map(|lengths| lengths.of_file(plain)),
            }
        };
        for log in &mut logs {
            log.extents =
                [extent(&log.path), log.samples.as_deref().map(extent).unwrap_or_default()];
        }
        logs.retain(|log| log.extents[0].bytes != Some(0));
        let mut traces: Vec<_> = files.iter().filter_map(|path| TraceFile::at(path)).collect();
        traces.sort();
        let text = fs::read(folder.join(NOTES_FILE)).unwrap_or_default();
        let (mut notes, mut gaps) = (Vec::new(), gaps::in_folder(&manifest, &files));
        for log in logs.extract_if(.., |log| is_kept_from_readers(&log.path)) {
            gaps.push(format!(
                "the log of process {} is still being written, and Windows lets nobody read it until that has ended.",
                log.pid.unwrap_or_default()
            ));
        }
        for note in String::from_utf8_lossy(&text).trim_start_matches('\u{feff}').lines() {
            match gaps::in_note(note) {
                Some(reason) => gaps.push(reason),
                None => notes.push(note.to_owned()),
            }
        }
        for sentences in [&mut notes, &mut gaps] {
            sentences.sort();
            sentences.dedup();
        }
        let types_file = Some(folder.join(TYPES_FILE)).filter(|file| file.exists());
        Ok(Self { folder: folder.to_owned(), manifest, logs, traces, types_file, notes, gaps })
    }

    /// Its gaps and its notes, as whole sentences.
    pub fn all_notes(&self) -> Vec<String> {
        let gaps = self.gaps.iter().map(|reason| format!("{GAP_PREFIX}{reason}"));
        gaps.chain(self.notes.iter().cloned()).collect()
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

fn is_kept_from_readers(file: &Path) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows)
        && fs::File::open(file).is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
}
