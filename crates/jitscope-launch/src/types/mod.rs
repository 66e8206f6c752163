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
mod selection;
mod settings;

use anyhow::Result;
use jitscope_recording::Recorder;
pub use settings::TypeSettings;

/// Puts what the probes saw in the recording.
pub fn save(settings: &TypeSettings, recorder: &mut Recorder) -> Result<()> {
    let notes = &settings.notes;
    let profile = gather::gather(&settings.folder, |reason| recorder.add_gap(reason))?;
    let names = profile.scripts.iter().map(|script| &*script.name);
    for glob in settings.selection.unused_globs(names) {
        notes.add(&format!("--include {glob} matches no file in which a function ran."));
    }
    cache::trim(&settings.cache);
    Ok(recorder.save_types(profile)?)
}
