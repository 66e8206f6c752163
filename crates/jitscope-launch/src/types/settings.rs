//! How the processes of a run are to record types.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::selection::Selection;
use crate::assets::Assets;
use crate::notes::Notes;
use crate::options::{Mode, Options};

const SETTINGS_FILE: &str = "settings.json";

/// Read by the preload and by the rewriter.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TypeSettings {
    pub(super) folder: PathBuf,
    pub(super) program: PathBuf,
    addon: PathBuf,
    pub(super) notes: Notes,
    pub(super) cache: PathBuf,
    is_approximate: bool,
    #[serde(flatten)]
    pub(super) selection: Selection,
}

impl TypeSettings {
    /// `None` if the run is not to record types.
    pub fn create(
        session: &Path,
        assets: &Assets,
        notes: &Notes,
        options: &Options,
    ) -> Result<Option<Self>> {
        let Mode::Types { include, exclude, is_approximate } = &options.mode else {
            return Ok(None);
        };
        let settings = Self {
            folder: session.join("types"),
            program: std::env::current_exe()?,
            addon: assets.addon.clone(),
            notes: notes.clone(),
            cache: assets.folder.join("rewritten"),
            is_approximate: *is_approximate,
            selection: Selection::new(std::env::current_dir()?, include, exclude),
        };
        fs::create_dir(&settings.folder)?;
        fs::write(settings.folder.join(SETTINGS_FILE), serde_json::to_vec(&settings)?)?;
        Ok(Some(settings))
    }

    pub(super) fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(SETTINGS_FILE)).ok()?).ok()
    }
}
