//! Vitest wraps each module in a function, and from version 5 keeps its map from V8. The map is
//! then only in Vitest's cache, where a file holds the code, a marker and the map.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jitscope_analysis::trailing_directive;

use super::files::MAX_SOURCE_MAP_BYTES;
use crate::disk::read_text;

const CACHE_FOLDER: &str = "node_modules/.vitest-cache";
const MAP_MARKER: &str = "\n//# vitestSourceMap=";

/// The files of each cache that was looked into, by the comment that tells whose code they hold.
#[derive(Default)]
pub(super) struct Caches(Mutex<HashMap<PathBuf, HashMap<String, Vec<PathBuf>>>>);

/// The code inside Vitest's wrapper, which is what its map and V8's columns refer to.
pub(super) fn unwrapped(text: &str) -> Option<&str> {
    Some(text.strip_prefix("'use strict';async (__vi")?.split_once("=>{{")?.1)
}

/// What names a module's entry in the cache. Its versions may share it.
pub(super) fn cache_key(code: &str) -> Option<&str> {
    trailing_directive(code, "vitestCache")
}

impl Caches {
    /// The JSON of the map for this very code.
    pub fn map_of(&self, script: &Path, code: &str) -> Option<String> {
        let key = cache_key(code)?;
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        script.ancestors().skip(1).find_map(|folder| {
            let cache = known.entry(folder.join(CACHE_FOLDER)).or_insert_with_key(|it| index(it));
            cache.get(key)?.iter().find_map(|file| {
                let (cached, map) = read_entry(file)?;
                code.starts_with(&cached).then_some(map)
            })
        })
    }
}

fn index(cache: &Path) -> HashMap<String, Vec<PathBuf>> {
    let mut by_key = HashMap::<_, Vec<_>>::new();
    for file in fs::read_dir(cache).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if let Some(key) = read_entry(&file).as_ref().and_then(|(code, _)| cache_key(code)) {
            by_key.entry(key.to_owned()).or_default().push(file);
        }
    }
    by_key
}

fn read_entry(file: &Path) -> Option<(String, String)> {
    let text = file.is_file().then(|| read_text(file, MAX_SOURCE_MAP_BYTES))?.ok()?;
    text.rsplit_once(MAP_MARKER).map(|(code, map)| (code.into(), map.into()))
}
