//! Lists a folder, and reads or writes the files that are held in memory whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use jitscope::reading::MAX_JSON_BYTES;
use jitscope::recording::format::replace_file;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::RecordingError;

/// The text of a file, with any compression and byte order mark undone. A plain file that is longer
/// than `limit` bytes is refused before it is read, with [`ErrorKind::FileTooLarge`].
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let too_long = || {
        let message = format!("it is longer than the limit of {} MiB", limit >> 20);
        Err(io::Error::new(ErrorKind::FileTooLarge, message))
    };
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return too_long();
    }
    let mut bytes = Vec::new();
    if jitscope_v8log::decode(file)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return too_long();
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into()))
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, RecordingError> {
    let text = read_text(path, MAX_JSON_BYTES).map_err(RecordingError::at(path))?;
    serde_json::from_str(&text)
        .map_err(|source| RecordingError::Damaged { path: path.into(), source })
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), RecordingError> {
    Ok(replace_file(path, serde_json::to_vec_pretty(value))?)
}

/// The length of a value as a line of JSON.
pub(crate) fn json_bytes(value: &impl Serialize) -> u64 {
    serde_json::to_vec(value).map_or(0, |json| json.len() as u64 + 1)
}

/// A folder's entries, by name.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, RecordingError> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect();
    let mut paths: Vec<_> = Result::map_err(list(), RecordingError::at(folder))?;
    paths.sort();
    Ok(paths)
}
