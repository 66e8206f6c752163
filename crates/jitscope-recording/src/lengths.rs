//! How much of each growing file belongs to a recording.
//!
//! A process without the addon cannot be told to stop writing its log. But cutting the file frees the
//! disk, and V8 writes on at its old offset, leaving a hole. So the lengths are fixed once, and the
//! files are cut back to them for as long as the command runs. The addon stops when it sees them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use jitscope::recording::format::trace_numbers;
use serde::{Deserialize, Serialize};

use crate::disk::{entries, read_json, write_json};
use crate::{LENGTHS_FILE, RecordingError, TraceFile, stem};

/// The end of a line is looked for backwards, this much at a time.
const BLOCK_BYTES: u64 = 64 << 10;

/// The length of each log, samples file and trace, by its name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lengths(BTreeMap<String, u64>);

impl Lengths {
    /// Measures the files now. Samples are measured before their log, so that it has all the code
    /// that they refer to.
    pub fn of(folder: &Path) -> Self {
        let files = entries(folder).unwrap_or_default();
        let lengths = files.iter().rev().filter_map(|path| {
            let name = path.file_name()?.to_str()?;
            let grows = stem(name, ".log").or(stem(name, ".samples")).is_some()
                || TraceFile::at(path).is_some();
            Some((name.to_owned(), path.metadata().ok().filter(|_| grows)?.len()))
        });
        Self(lengths.collect())
    }

    /// The sum of all lengths, in bytes.
    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// Whether some file is exactly this long.
    pub fn contains(&self, length: u64) -> bool {
        self.0.values().any(|&it| it == length)
    }

    /// Leaves out the unfinished line of each log and samples file. A trace has no lines.
    #[must_use]
    pub fn at_line_ends(mut self, folder: &Path) -> Self {
        for (name, length) in self.0.iter_mut().filter(|it| trace_numbers(it.0).is_none()) {
            *length = end_of_last_line(&folder.join(name), *length).unwrap_or(*length);
        }
        self
    }

    /// Tells readers, and the processes that are yet to start, that the recording ends here.
    pub fn save_in(&self, folder: &Path) -> Result<(), RecordingError> {
        write_json(&folder.join(LENGTHS_FILE), self)
    }

    /// Whether the recording in `folder` takes no more.
    pub fn are_saved_in(folder: &Path) -> bool {
        folder.join(LENGTHS_FILE).exists()
    }

    /// Cuts the files back, and empties those that are newer.
    pub fn enforce(&self, folder: &Path) {
        for (name, length) in Self::of(folder).0 {
            let kept = self.of_file(&name);
            if length > kept {
                let _ = File::options()
                    .write(true)
                    .open(folder.join(name))
                    .and_then(|file| file.set_len(kept));
            }
        }
    }

    /// What can be read of a recording that is still being written.
    pub(crate) fn readable(folder: &Path) -> Result<Self, RecordingError> {
        match Self::are_saved_in(folder) {
            true => read_json(&folder.join(LENGTHS_FILE)),
            false => Ok(Self::of(folder).at_line_ends(folder)),
        }
    }

    pub(crate) fn of_file(&self, name: &str) -> u64 {
        self.0.get(name).copied().unwrap_or(0)
    }
}

/// How many of a file's first `length` bytes are whole lines.
fn end_of_last_line(path: &Path, mut length: u64) -> io::Result<u64> {
    let mut file = File::open(path)?;
    while length > 0 {
        let (start, mut block) = (length.saturating_sub(BLOCK_BYTES), Vec::new());
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(length - start).read_to_end(&mut block)?;
        if let Some(end) = block.iter().rposition(|&byte| byte == b'\n') {
            return Ok(start + end as u64 + 1);
        }
        length = start;
    }
    Ok(0)
}
