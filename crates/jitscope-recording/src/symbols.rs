//! Names for native code: from the recording if it saved them, else from the libraries on disk.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jitscope::recording::format::{SavedLibrary, SavedSymbol};
use jitscope_analysis::{NativeLibrary, Symbols};
use jitscope_symbols::ObjectFile;

use crate::disk::{read_json, write_json};
use crate::{RecordingError, SYMBOLS_FILE};

/// Finds native names, and remembers the ones that were asked for.
#[derive(Default)]
pub struct NativeSymbols {
    libraries: Mutex<BTreeMap<Arc<str>, Library>>,
}

#[derive(Default)]
struct Library {
    /// `None` if the names were saved, or the file is missing or another build.
    file: Option<ObjectFile>,
    unreadable: bool,
    /// The end and name of each function, by its start. These are offsets in the library.
    functions: BTreeMap<u64, (u64, Arc<str>)>,
}

impl NativeSymbols {
    /// Starts with the names that the recording in `folder` has saved.
    pub fn saved_in(folder: &Path) -> Result<Self, RecordingError> {
        let path = folder.join(SYMBOLS_FILE);
        let saved: Vec<SavedLibrary> = if path.exists() { read_json(&path)? } else { Vec::new() };
        let libraries = saved.into_iter().map(|library| {
            let functions =
                library.symbols.into_iter().map(|s| (s.start, (s.end, s.name.into()))).collect();
            (library.path.into(), Library { functions, ..Library::default() })
        });
        Ok(Self { libraries: Mutex::new(libraries.collect()) })
    }

    /// Saves every name that was asked for, so that the recording needs no library again.
    pub fn save_in(&self, folder: &Path) -> Result<(), RecordingError> {
        let saved: Vec<_> = (self.libraries().iter())
            .map(|(path, library)| SavedLibrary {
                path: path.to_string(),
                symbols: (library.functions.iter())
                    .map(|(&start, (end, name))| SavedSymbol {
                        start,
                        end: *end,
                        name: name.to_string(),
                    })
                    .collect(),
            })
            .collect();
        write_json(&folder.join(SYMBOLS_FILE), &saved)
    }

    /// The libraries that were sampled, but are not on this machine or are another build here.
    pub fn unreadable(&self) -> Vec<Arc<str>> {
        let libraries = self.libraries();
        let is_file = |path: &str| !path.starts_with('[');
        let unreadable =
            libraries.iter().filter(|(path, library)| library.unreadable && is_file(path));
        unreadable.map(|(path, _)| path.clone()).collect()
    }

    fn libraries(&self) -> MutexGuard<'_, BTreeMap<Arc<str>, Library>> {
        self.libraries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Symbols for NativeSymbols {
    fn name(&self, mapped: &NativeLibrary, offset: u64) -> Option<Arc<str>> {
        let mut libraries = self.libraries();
        let library = libraries.entry(mapped.path.clone()).or_insert_with(|| {
            let file = ObjectFile::open(Path::new(&*mapped.path), &mapped.code_ends);
            Library { unreadable: file.is_none(), file, functions: BTreeMap::new() }
        });
        if library.find(offset).is_none() {
            let (offsets, name) = library.file.as_ref()?.find(offset)?;
            library.functions.insert(offsets.start, (offsets.end, name.into()));
        }
        library.find(offset)
    }
}

impl Library {
    fn find(&self, offset: u64) -> Option<Arc<str>> {
        let (_, (end, name)) = self.functions.range(..=offset).next_back()?;
        (offset < *end).then(|| name.clone())
    }
}
