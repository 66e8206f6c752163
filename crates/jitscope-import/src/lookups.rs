//! The native names and source maps that an input's events refer to.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use jitscope_recording::{NativeSymbols, Recorder, SourceMapFiles};
use jitscope_report::Input;

const SOURCES_NOT_SAVED: &str = "The source maps and original files did not fit in --max-size, so \
    later reports need them on the disk.";

/// Where the native names and source maps of one input are found.
#[derive(Clone, Default)]
pub struct Lookups {
    /// It remembers the names that were asked for.
    pub symbols: Arc<NativeSymbols>,
    /// It remembers the files that were read.
    pub source_maps: Arc<SourceMapFiles>,
}

impl Lookups {
    /// Saves all that was looked up in a recording, which then needs no other file. Returns a
    /// sentence if there was no room for all of it.
    pub fn save_in(&self, recorder: &Recorder) -> Result<Option<&'static str>> {
        let saved_symbols = self.symbols.save_in(recorder.folder());
        let fits = self.source_maps.save_in(recorder.folder(), recorder.room())?;
        saved_symbols?;
        Ok((!fits).then_some(SOURCES_NOT_SAVED))
    }

    /// A saved file that is damaged is treated as if it were not there, with a note.
    pub(crate) fn saved_in(folder: &Path, input: &mut Input) -> Self {
        let mut note =
            |error, instead| input.note(&format!("{error}. {instead} the disk instead."));
        let symbols =
            NativeSymbols::saved_in(folder).map_err(|it| note(it, "Native names come from"));
        let maps = SourceMapFiles::saved_in(folder).map_err(|it| note(it, "Source maps come from"));
        Self {
            symbols: Arc::new(symbols.unwrap_or_default()),
            source_maps: Arc::new(maps.unwrap_or_default()),
        }
    }
}

/// A sentence on the libraries whose functions could not be named.
pub fn unreadable_note(libraries: &[Arc<str>]) -> Option<String> {
    let (first, others) = libraries.split_first()?;
    let others =
        if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    Some(format!("No native names for {first}{others}: not on this machine, or another build."))
}
