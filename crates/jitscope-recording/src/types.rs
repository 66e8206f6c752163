//! A recording's type profile. `docs/recordings.md` describes the file.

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
    /// Its type profile, if it has one.
    pub fn types(&self) -> Result<Option<TypeProfile>, RecordingError> {
        self.types_file.as_deref().map(read_json).transpose()
    }
}
