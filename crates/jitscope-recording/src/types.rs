//! A recording's type profile. `docs/types.md` describes the file.

use std::path::PathBuf;

use jitscope::type_profile::TypeProfile;

use crate::manifest::{read_json, replace_file};
use crate::{Recorder, Recording, RecordingError, TYPES_FILE};

impl Recorder {
    /// Stores a type profile, in place of any earlier one.
    pub fn save_types(&self, profile: &TypeProfile) -> Result<(), RecordingError> {
        replace_file(&self.folder().join(TYPES_FILE), serde_json::to_vec(profile))
    }
}

impl Recording {
    /// Whether it holds a type profile.
    pub fn has_types(&self) -> bool {
        self.types_file().exists()
    }

    /// Its type profile, if it has one.
    pub fn types(&self) -> Result<Option<TypeProfile>, RecordingError> {
        self.has_types().then(|| read_json(&self.types_file())).transpose()
    }

    fn types_file(&self) -> PathBuf {
        self.folder.join(TYPES_FILE)
    }
}
