//! `run --types`. The preload passes each source to the [`rewriter`], and what its probes see goes
//! into a folder of the session:
//!
//! ```text
//! settings.json     the settings
//! KEY.source        a source as it was, by a hash of its text
//! KEY.functions     its functions and their sites
//! THREAD.journal    the scripts that one thread loaded, and each type that it saw at each site
//! THREAD.counts     how often
//! ```
//!
//! When the command has ended, [`gather`] makes the recording's profile of them.

mod cache;
mod gather;
pub mod rewriter;
mod scripts;
mod selection;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jitscope_recording::Recorder;
pub use scripts::SCRIPTS;
use serde::{Deserialize, Serialize};

use super::assets::Assets;
use super::session::append_note;
use crate::args::TypeArgs;

const SETTINGS_FILE: &str = "settings.json";

/// Read by the preload and by the rewriter.
#[derive(Clone, Serialize, Deserialize)]
pub struct TypeSettings {
    folder: PathBuf,
    program: PathBuf,
    addon: PathBuf,
    notes: PathBuf,
    cache: PathBuf,
    #[serde(flatten)]
    selection: selection::Selection,
}

impl TypeSettings {
    pub fn create(session: &Path, assets: &Assets, notes: &Path, args: &TypeArgs) -> Result<Self> {
        let settings = Self {
            folder: session.join("types"),
            program: std::env::current_exe()?,
            addon: assets.addon.clone(),
            notes: notes.into(),
            cache: assets.folder.join("rewritten"),
            selection: selection::Selection::new(std::env::current_dir()?, args),
        };
        fs::create_dir(&settings.folder)?;
        fs::write(settings.folder.join(SETTINGS_FILE), serde_json::to_vec(&settings)?)?;
        Ok(settings)
    }

    /// Puts what the probes saw in the recording.
    pub fn save(&self, recorder: &Recorder) -> Result<()> {
        let profile = gather::gather(&self.folder, |sentence| self.note(sentence))?;
        for glob in self.selection.unused_globs(profile.scripts.iter().map(|script| &*script.name))
        {
            self.note(&format!("--include {glob} matches no file in which a function ran."));
        }
        cache::trim(&self.cache);
        Ok(recorder.save_types(&profile)?)
    }

    fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(SETTINGS_FILE)).ok()?).ok()
    }

    fn note(&self, sentence: &str) {
        append_note(&self.notes, sentence);
    }
}
