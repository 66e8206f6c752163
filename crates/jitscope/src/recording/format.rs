//! The folder of a recording, shared with the `jitscope` command. Not part of the public interface.
//! `docs/recordings.md` describes the format.

#![allow(missing_docs)]

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

pub use super::manifest::{Exit, FORMAT_VERSION, Manifest};
pub use super::symbols::{SavedLibrary, SavedSymbol};
pub use crate::reading::{GAP_PREFIX, LENGTHS_FILE, NOTES_FILE};
use crate::type_profile::TypeProfile;

pub const MANIFEST_FILE: &str = "jitscope.json";
/// Where `--open` puts its page.
pub const PAGE_FILE: &str = "report.html";
pub const SOURCES_FILE: &str = "sources.json";
pub const SYMBOLS_FILE: &str = "symbols.json";
pub const TYPES_FILE: &str = "types.json";
/// The endings that a file's name may have gained by being compressed.
pub const COMPRESSED: [&str; 3] = ["", ".gz", ".zst"];

const FIXED_NAMES: [&str; 7] =
    [MANIFEST_FILE, LENGTHS_FILE, NOTES_FILE, PAGE_FILE, SOURCES_FILE, SYMBOLS_FILE, TYPES_FILE];

/// A folder that is being recorded into. No other run can take it.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// There is none where the file system has no locks.
    _lock: Option<File>,
}

impl Folder {
    /// Creates the folder, or empties it of an earlier recording. Anything else in it is refused.
    pub fn claim(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path).map_err(naming(path))?;
        let lock = File::open(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            let message = format!("another run is recording into {}", path.display());
            return Err(io::Error::new(ErrorKind::ResourceBusy, message));
        }
        let folder = Self { path: path.to_owned(), _lock: lock };
        folder.clear().map(|()| folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn save_manifest(&self, manifest: &Manifest) -> io::Result<()> {
        replace_file(&self.path.join(MANIFEST_FILE), serde_json::to_vec_pretty(manifest))
    }

    pub fn save_types(&self, profile: &TypeProfile) -> io::Result<()> {
        replace_file(&self.path.join(TYPES_FILE), serde_json::to_vec(profile))
    }

    /// Counts the lines of each file that holds what was recorded, up to the length in bytes that
    /// `length_of` gives for it.
    pub fn line_counts(
        &self,
        length_of: impl Fn(&Path) -> u64,
    ) -> io::Result<BTreeMap<String, u64>> {
        let mut counts = BTreeMap::new();
        for path in self.files()? {
            let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
            if grows(name) || [NOTES_FILE, TYPES_FILE].contains(&name) {
                let lines = File::open(&path).and_then(|it| count_lines(it.take(length_of(&path))));
                counts.insert(name.into(), lines.map_err(naming(&path))?);
            }
        }
        Ok(counts)
    }

    pub fn remove(self) -> io::Result<()> {
        self.clear()?;
        fs::remove_dir(&self.path).map_err(naming(&self.path))
    }

    fn files(&self) -> io::Result<Vec<PathBuf>> {
        let list = || fs::read_dir(&self.path)?.map(|entry| Ok(entry?.path())).collect();
        Result::map_err(list(), naming(&self.path))
    }

    fn clear(&self) -> io::Result<()> {
        let files = self.files()?;
        let text = fs::read_to_string(self.path.join(MANIFEST_FILE)).unwrap_or_default();
        let is_recording = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .is_ok_and(|manifest: Manifest| (1..=FORMAT_VERSION).contains(&manifest.format));
        let others = files.iter().filter(|file| !is_recording || !is_part_of_a_recording(file));
        if let Some(other) = others.min() {
            let message = format!(
                "{} holds {}, which is no part of a recording: choose an empty or new folder",
                self.path.display(),
                other.file_name().unwrap_or_default().display()
            );
            return Err(io::Error::new(ErrorKind::DirectoryNotEmpty, message));
        }
        files.iter().try_for_each(|file| fs::remove_file(file).map_err(naming(file)))
    }
}

/// Replaces the file in one step, so that a full disk or a reader never finds half of it.
pub fn replace_file(path: &Path, json: serde_json::Result<Vec<u8>>) -> io::Result<()> {
    let draft = path.with_extension("tmp");
    let write = || {
        let mut text = json?;
        text.push(b'\n');
        fs::write(&draft, text)?;
        fs::rename(&draft, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft))).map_err(naming(path))
}

/// The name without `extension`, which compression may have added to.
pub fn stem<'a>(name: &'a str, extension: &str) -> Option<&'a str> {
    COMPRESSED.iter().find_map(|suffix| name.strip_suffix(suffix)?.strip_suffix(extension))
}

/// The process, its start and the part, from a name such as `trace-4242-1798218000000-1.json`.
pub fn trace_numbers(name: &str) -> Option<(u32, u64, u32)> {
    let numbers = stem(name, ".json")?.strip_prefix("trace-")?;
    let [pid, started_at, part] = numbers.split('-').collect::<Vec<_>>()[..] else { return None };
    Some((pid.parse().ok()?, started_at.parse().ok()?, part.parse().ok()?))
}

pub(super) fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// Whether a file of this name is a log, a samples file or a trace.
fn grows(name: &str) -> bool {
    stem(name, "v8.log").or(stem(name, "v8.samples")).is_some() || trace_numbers(name).is_some()
}

fn count_lines(file: impl Read) -> io::Result<u64> {
    let (mut file, mut lines) = (BufReader::with_capacity(256 << 10, file), 0);
    while let block @ [_, ..] = file.fill_buf()? {
        let length = block.len();
        lines += memchr::memchr_iter(b'\n', block).count() as u64;
        file.consume(length);
    }
    Ok(lines)
}

fn is_part_of_a_recording(file: &Path) -> bool {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    // The second is what `perf inject` makes of the first.
    let is_for_perf = [("jit-", ".dump"), ("jitted-", ".so")]
        .iter()
        .any(|(start, end)| name.starts_with(start) && name.ends_with(end));
    file.is_file() && (grows(name) || is_for_perf || FIXED_NAMES.contains(&name))
}
