//! A process's generated code, as a jitdump or a perf map gives it.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

/// All of a file but the machine code is held in memory.
const MAX_FILE_BYTES: u64 = 4 << 30;

pub(crate) enum Change {
    Load(Load),
    Move { from: u64, to: u64 },
}

pub(crate) struct Load {
    pub start: u64,
    pub size: u32,
    pub name: String,
    /// The body of its record of lines, which only its name tells how to read.
    pub lines: Vec<u8>,
}

/// All that one file says.
#[derive(Default)]
pub(crate) struct Generated {
    /// Each with its time on the monotonic clock, or 0 if that is not known.
    pub changes: Vec<(u64, Change)>,
    pub is_timed: bool,
    /// How many of its records or lines cannot be read.
    pub broken: u64,
}

impl Generated {
    pub fn loads(&self) -> impl Iterator<Item = &Load> {
        self.changes.iter().filter_map(|(_, change)| match change {
            Change::Load(load) => Some(load),
            Change::Move { .. } => None,
        })
    }
}

/// Looks beside the recording first, where the file of another machine would have been copied to.
/// The error is a sentence on a file that is too long.
pub(crate) fn open(path: &str, folder: &Path) -> Option<Result<BufReader<File>, String>> {
    let places = [folder.join(Path::new(path).file_name()?), PathBuf::from(path)];
    // A recording can name anything, and opening a pipe would block.
    let file = places.iter().filter(|it| it.is_file()).find_map(|it| File::open(it).ok())?;
    Some(match file.metadata().ok()?.len() {
        ..=MAX_FILE_BYTES => Ok(BufReader::with_capacity(1 << 16, file)),
        _ => Err(format!(
            "{path} is past the limit of {} GiB, so its code has no names.",
            MAX_FILE_BYTES >> 30
        )),
    })
}
