//! The file in which any process of a run says what it could not record.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use jitscope_recording::{GAP_PREFIX, NOTES_FILE};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Notes(PathBuf);

impl Notes {
    pub fn of(recording: &Path) -> Self {
        Self(recording.join(NOTES_FILE))
    }

    /// Says why the recording is not whole. The reason continues a sentence.
    pub fn add_gap(&self, reason: &str) {
        self.add(&format!("{GAP_PREFIX}{reason}"));
    }

    pub fn add(&self, sentence: &str) {
        let line = format!("{}\n", sentence.replace('\n', " "));
        let file = File::options().append(true).create(true).open(&self.0);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
    }
}
