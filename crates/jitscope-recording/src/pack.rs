//! Compresses a recording of many short processes, each of which has logged the same start of Node.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::disk::entries;
use crate::{Lengths, LogFile, stem};

/// Fewer logs than this stay plain text, which other tools can read.
const FEWEST_LOGS: usize = 10;
/// A longer log is of real work, and would take a noticeable time.
const LONGEST_LOG: u64 = 16 << 20;
const FASTEST_LEVEL: i32 = 1;

/// No process may be writing to it any more. A file that cannot be compressed stays as it is.
pub fn pack(folder: &Path) {
    let is_short_log = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        stem(&name, ".log").is_some()
            && path.metadata().is_ok_and(|it| (1..=LONGEST_LOG).contains(&it.len()))
    };
    let mut logs = entries(folder).unwrap_or_default();
    logs.retain(|path| is_short_log(path));
    // Those lengths are of the plain files.
    if logs.len() >= FEWEST_LOGS && !Lengths::are_saved_in(folder) {
        let mut files =
            logs.iter().flat_map(|log| LogFile::at(log).samples.into_iter().chain([log.clone()]));
        let _ = files.try_for_each(|file| compress(&file));
    }
}

fn compress(path: &Path) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    zstd::stream::copy_encode(File::open(path)?, &mut draft, FASTEST_LEVEL)?;
    draft.as_file().set_permissions(path.metadata()?.permissions())?;
    draft.persist(path.with_added_extension("zst"))?;
    fs::remove_file(path)
}
