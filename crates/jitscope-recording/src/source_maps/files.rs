//! The maps and original sources of a run: from its recording if that saved them, else from disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::disk::{read_json, write_json};
use crate::{RecordingError, SOURCES_FILE};

const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(super) struct Files {
    known: Mutex<BTreeMap<String, Arc<str>>>,
    /// By now the disk may hold another build.
    is_saved: bool,
}

impl Files {
    pub fn saved_in(folder: &Path) -> Result<Self, RecordingError> {
        let path = folder.join(SOURCES_FILE);
        let is_saved = path.exists();
        Ok(Self { known: if is_saved { read_json(&path)? } else { Mutex::default() }, is_saved })
    }

    pub fn save_in(&self, folder: &Path) -> Result<(), RecordingError> {
        write_json(&folder.join(SOURCES_FILE), &self.known)
    }

    pub fn read(&self, path: &Path) -> Option<Arc<str>> {
        self.read_as(path.to_str()?, path)
    }

    /// For a file whose path would be another on another machine.
    pub fn read_as(&self, name: &str, path: &Path) -> Option<Arc<str>> {
        let mut known = self.known.lock().ok()?;
        // A map can name anything, and opening a pipe would block.
        if !self.is_saved && !known.contains_key(name) && path.is_absolute() && path.is_file() {
            let mut bytes = Vec::new();
            let file = File::open(path).and_then(jitscope_v8log::decode).ok()?;
            file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
            known.insert(name.into(), String::from_utf8_lossy(&bytes).into());
        }
        known.get(name).cloned()
    }
}
