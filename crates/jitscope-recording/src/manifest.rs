use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use jitscope::recording::format::{MANIFEST_FILE, replace_file};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{FORMAT_VERSION, Manifest, RecordingError};

/// These files are held in memory whole.
pub(crate) const MAX_JSON_BYTES: u64 = 512 << 20;

pub(crate) fn read_manifest(folder: &Path) -> Result<Manifest, RecordingError> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    let path = folder.join(MANIFEST_FILE);
    if !path.exists() {
        return Err(RecordingError::NoManifest(folder.to_owned()));
    }
    // The version comes first, because a newer one may have changed any other field.
    match read_json::<Version>(&path)?.format {
        ..=FORMAT_VERSION => read_json(&path),
        version => Err(RecordingError::TooNew { folder: folder.to_owned(), version }),
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, RecordingError> {
    let text =
        File::open(path).and_then(jitscope_v8log::decode).map_err(RecordingError::at(path))?;
    let mut text = text.take(MAX_JSON_BYTES);
    let outcome = serde_json::from_reader(BufReader::new(&mut text));
    outcome.map_err(|source| match source.is_io() {
        true => RecordingError::at(path)(source.into()),
        false if text.limit() == 0 => RecordingError::TooLong(path.to_owned()),
        false => RecordingError::Damaged { path: path.to_owned(), source },
    })
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), RecordingError> {
    Ok(replace_file(path, serde_json::to_vec_pretty(value))?)
}
