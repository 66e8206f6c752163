//! Rewritten sources, kept between runs by a hash of their text.
//!
//! An entry is a line with the number of sites, a line with the functions, and the new code.

use std::fs;
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jitscope_instrument::{Dialect, instrument};
use xxhash_rust::xxh3::Xxh3;

/// After a run, the oldest entries are removed until no more than this is left.
const MOST_BYTES: u64 = 256 << 20;

pub struct Cache {
    folder: PathBuf,
    /// Another build of this program may rewrite differently.
    build: Option<(u64, Option<SystemTime>)>,
}

pub struct Entry(String);

pub struct Parts<'e> {
    pub sites: &'e str,
    pub functions: &'e str,
    pub code: &'e str,
}

impl Cache {
    pub fn new(folder: &Path, program: &Path) -> Self {
        let build = program.metadata().ok().map(|file| (file.len(), file.modified().ok()));
        Self { folder: folder.into(), build }
    }

    pub fn key(&self, source: &str, dialect: Dialect) -> String {
        let mut hasher = Xxh3::new();
        (self.build, dialect, source).hash(&mut hasher);
        format!("{:032x}", hasher.digest128())
    }

    pub fn get_or_rewrite(
        &self,
        key: &str,
        source: &str,
        dialect: Dialect,
    ) -> anyhow::Result<Entry> {
        let path = self.folder.join(key);
        if let Some(entry) = fs::read_to_string(&path).ok().map(Entry).filter(Entry::is_whole) {
            return Ok(entry);
        }
        let rewritten = instrument(source, dialect, &probe_name(key))?;
        let sites: usize = rewritten.functions.iter().map(|function| function.sites.len()).sum();
        let (functions, code) = (serde_json::to_string(&rewritten.functions)?, rewritten.code);
        let entry = Entry(format!("{sites}\n{functions}\n{code}{END}"));
        // A cache that cannot be written only costs time.
        let _ = fs::create_dir_all(&self.folder).and_then(|()| write_in_one_step(&path, &entry.0));
        Ok(entry)
    }
}

/// A crash of the machine can leave a file cut short.
const END: &str = "\n\u{4}";

impl Entry {
    pub fn parts(&self) -> Parts<'_> {
        let mut lines = self.0.strip_suffix(END).unwrap_or_default().splitn(3, '\n');
        let [sites, functions, code] = [(); 3].map(|()| lines.next().unwrap_or_default());
        Parts { sites, functions, code }
    }

    fn is_whole(&self) -> bool {
        self.parts().sites.parse::<usize>().is_ok()
    }
}

/// The preload knows rewritten code by this form.
pub fn probe_name(key: &str) -> String {
    format!("$j{key:.12}")
}

/// Other processes of the run may be reading or writing the same file.
pub fn write_in_one_step(path: &Path, text: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(text.as_bytes())?;
    draft.persist(path)?;
    Ok(())
}

pub fn trim(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.filter_map(|it| Some((it.metadata().ok()?, it.path()))).collect();
    files
        .sort_by_key(|(file, _)| std::cmp::Reverse(file.modified().ok().max(file.accessed().ok())));
    let mut kept = 0;
    for (file, path) in files {
        kept += file.len();
        if kept > MOST_BYTES {
            let _ = fs::remove_file(path);
        }
    }
}
