use std::path::Path;

use jitscope::recording::format::MANIFEST_FILE;
use serde::Deserialize;

use crate::disk::read_json;
use crate::{FORMAT_VERSION, Manifest, RecordingError};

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
