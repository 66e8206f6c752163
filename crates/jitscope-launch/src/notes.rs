//! The file in which any process of a run says what it could not record.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use jitscope_recording::NOTES_FILE;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Notes(PathBuf);

impl Notes {
    pub fn of(recording: &Path) -> Self {
        Self(recording.join(NOTES_FILE))
    }

    pub fn add(&self, sentence: &str) {
        let line = format!("{}\n", sentence.replace('\n', " "));
        let file = File::options().append(true).create(true).open(&self.0);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
    }
}
