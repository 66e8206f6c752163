//! The maps and original sources of a run: from its recording if that saved them, else from disk.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jitscope::recording::format::{SOURCES_FILE, replace_file};

use crate::RecordingError;
use crate::disk::{read_json, read_text};

/// The longest source map, or original source, that is read.
pub const MAX_SOURCE_MAP_BYTES: u64 = 256 << 20;
pub(super) const MISSING: &str = "is missing";

#[derive(Default)]
pub(super) struct Files {
    known: Mutex<BTreeMap<String, Arc<str>>>,
    /// The disk is not consulted then, since by now it may hold another build.
    is_saved: bool,
}

impl Files {
    pub fn saved_in(folder: &Path) -> Result<Self, RecordingError> {
        let path = folder.join(SOURCES_FILE);
        let is_saved = path.exists();
        Ok(Self { known: if is_saved { read_json(&path)? } else { Mutex::default() }, is_saved })
    }

    pub fn save_in(&self, folder: &Path, room: u64) -> Result<bool, RecordingError> {
        let json = serde_json::to_vec_pretty(&self.known);
        let fits =
            self.known().is_empty() || json.as_ref().is_ok_and(|it| (it.len() as u64) < room);
        if fits {
            replace_file(&folder.join(SOURCES_FILE), json)?;
        }
        Ok(fits)
    }

    /// An error reads well after the file's name.
    pub fn read(&self, path: &str) -> Result<Arc<str>, String> {
        self.read_as(path, Path::new(path))
    }

    /// Reads a file that is saved under another name, since its path differs between machines.
    pub fn read_as(&self, name: &str, path: &Path) -> Result<Arc<str>, String> {
        let mut known = self.known();
        // A map can name anything, and opening a pipe would block.
        if !self.is_saved && !known.contains_key(name) && path.is_absolute() && path.is_file() {
            let text = read_text(path, MAX_SOURCE_MAP_BYTES)
                .map_err(|error| format!("cannot be read ({error})"))?;
            known.insert(name.into(), text.into());
        }
        known.get(name).cloned().ok_or_else(|| MISSING.into())
    }

    /// The text that is saved under this name, or else what `find` makes of the disk.
    pub fn found_as(&self, name: &str, find: impl FnOnce() -> Option<String>) -> Option<Arc<str>> {
        let mut known = self.known();
        if !self.is_saved && !known.contains_key(name) {
            known.insert(name.into(), find()?.into());
        }
        known.get(name).cloned()
    }

    fn known(&self) -> MutexGuard<'_, BTreeMap<String, Arc<str>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
