//! Finds the source map that a script names. Maps come from the script or from files, and are never
//! fetched.

mod files;
mod mapping;
mod stripped;
mod units;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use data_url::DataUrl;
pub use files::MAX_SOURCE_MAP_BYTES;
use files::{Files, MISSING};
use jitscope_analysis::{SourceMap, SourceMaps, script_path};
use mapping::Mapping;
use percent_encoding::percent_decode_str;
use sourcemap::DecodedMap;

use crate::RecordingError;

/// A script with such a name is not the text of its file.
const COMPILED_IN_MEMORY: [&str; 5] = ["ts", "mts", "cts", "tsx", "jsx"];

/// Finds source maps, and remembers the files that it read for them.
#[derive(Default)]
pub struct SourceMapFiles(Files);

impl SourceMapFiles {
    /// Uses the files that the recording in `folder` has saved, or the disk if it has saved none.
    pub fn saved_in(folder: &Path) -> Result<Self, RecordingError> {
        Files::saved_in(folder).map(Self)
    }

    /// Saves every file that was read, so that the recording needs none of them again. If that
    /// would take `room` bytes or more, it saves none and returns false.
    pub fn save_in(&self, folder: &Path, room: u64) -> Result<bool, RecordingError> {
        self.0.save_in(folder, room)
    }

    /// Deno gives V8 the compiled text without its map, and keeps both in its cache.
    fn compiled_by_deno(&self, path: &str) -> Option<Arc<str>> {
        let cache = env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = env::var_os("DENO_DIR")
            .map(PathBuf::from)
            .or(cache.map(|cache| cache.join("deno")))
            .unwrap_or_default();
        let name = format!("gen/file{path}.js");
        self.0.read_as(&format!("deno:{name}"), &home.join(name)).ok()
    }

    fn load(&self, path: &str, text: &str, url: &str) -> Result<Box<dyn SourceMap>, String> {
        let (map, map_path) = self.decode(path, url)?;
        let files = (0..map.get_source_count()).map(|index| {
            let name = map.get_source(index).unwrap_or_default();
            let file = is_local(name).then(|| script_path::resolve(&map_path, name));
            let text = map.get_source_contents(index).map(Into::into);
            let text = text.or_else(|| self.0.read(file.as_ref()?).ok());
            (file.unwrap_or_else(|| name.into()), text)
        });
        let files = files.collect();
        Ok(Box::new(Mapping::new(map, text, files)?))
    }

    fn decode(&self, script: &str, url: &str) -> Result<(sourcemap::SourceMap, String), String> {
        let broken = |error: &dyn std::fmt::Debug| format!("is broken ({error:?})");
        let (bytes, path) = match DataUrl::process(url) {
            Ok(inline) => {
                (inline.decode_to_vec().map_err(|error| broken(&error))?.0, script.into())
            }
            Err(_) if !is_local(url) => {
                return Err("is not on disk, and maps are never fetched".into());
            }
            Err(_) => {
                let url = url.split(['?', '#']).next().unwrap_or(url);
                let path =
                    script_path::resolve(script, &percent_decode_str(url).decode_utf8_lossy());
                (self.0.read(&path)?.as_bytes().into(), path)
            }
        };
        Ok((flat_map(&bytes).map_err(|error| format!("is broken ({error})"))?, path))
    }
}

impl SourceMaps for SourceMapFiles {
    fn find(&self, script: &str, text: Option<&str>) -> Result<Option<Box<dyn SourceMap>>, String> {
        let path = script_path::of(script);
        // A profile has no text, so the script on disk must do.
        let on_disk = text.is_none().then(|| self.0.read(&path).ok()).flatten();
        let Some(text) = text.or(on_disk.as_deref()) else { return Ok(None) };
        if let Some(url) = map_url(text) {
            return self.load(&path, text, url).map(Some);
        }
        if !path.rsplit_once('.').is_some_and(|(_, ending)| COMPILED_IN_MEMORY.contains(&ending)) {
            return Ok(None);
        }
        match self.0.read(&path).ok() {
            Some(written) if stripped::is_stripped(&written, text) => {
                Ok(Some(stripped::map(script, written)))
            }
            written => match self.compiled_by_deno(&path).as_deref().and_then(map_url) {
                Some(url) => self.load(&path, text, url).map(Some),
                None => written.map_or(Ok(None), |_| Err(MISSING.into())),
            },
        }
    }
}

/// Reads a map that is taken on trust, since the text of its script is not at hand. Returns it with
/// the name of that script, if it gives one.
pub fn parse_source_map(json: &str) -> Result<(Box<dyn SourceMap>, Option<String>), String> {
    let map = flat_map(json.as_bytes()).map_err(|error| error.to_string())?;
    let script = map.get_file().filter(|name| !name.is_empty()).map(String::from);
    Ok((Box::new(Mapping::unchecked(map)), script))
}

fn flat_map(json: &[u8]) -> Result<sourcemap::SourceMap, sourcemap::Error> {
    match sourcemap::decode_slice(json)? {
        DecodedMap::Regular(map) => Ok(map),
        DecodedMap::Index(sections) => sections.flatten(),
        DecodedMap::Hermes(map) => Ok((*map).clone()),
    }
}

/// Only the comments at the end count: a compiler has such text in its strings too.
fn map_url(text: &str) -> Option<&str> {
    let lines = text.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    lines.take(4).find_map(|line| {
        let (before, url) = line.rsplit_once("sourceMappingURL=")?;
        let url = url.trim_end_matches("*/").trim_end();
        let is_comment = ["//# ", "//@ ", "/*# "].iter().any(|start| before.ends_with(start));
        (is_comment && !url.is_empty() && !url.contains(['"', '\'', '`'])).then_some(url)
    })
}

fn is_local(name: &str) -> bool {
    name.starts_with("file://") || !name.contains("://")
}
