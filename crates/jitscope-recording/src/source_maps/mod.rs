//! Finds the source map that a script names. Maps come from the script or from files, and are never
//! fetched.

mod files;
mod json;
mod mapping;
mod stripped;
mod units;
mod urls;
mod vitest;
mod written;

use std::env;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use data_url::DataUrl;
pub use files::MAX_SOURCE_MAP_BYTES;
use files::{Files, MISSING};
use jitscope_analysis::{SourceMap, SourceMaps, trailing_directive};
use json::flat_map;
use mapping::Mapping;
use rustc_hash::FxBuildHasher;
use urls::{Target, without_query};

use crate::RecordingError;

/// A script with such a name is not the text of its file.
const COMPILED_IN_MEMORY: [&str; 5] = ["ts", "mts", "cts", "tsx", "jsx"];

const NOT_IN_VITESTS_CACHE: &str = "is missing: Vitest keeps one only in its cache of modules";

/// Finds source maps, and remembers the files that it read for them.
#[derive(Default)]
pub struct SourceMapFiles {
    files: Files,
    vitest: vitest::Caches,
}

impl SourceMapFiles {
    /// Uses the files that the recording in `folder` has saved, or the disk if it has saved none.
    pub fn saved_in(folder: &Path) -> Result<Self, RecordingError> {
        Ok(Self { files: Files::saved_in(folder)?, ..Self::default() })
    }

    /// Saves every file that was read, so that the recording needs none of them again. If that
    /// would take `room` bytes or more, it saves none and returns false.
    pub fn save_in(&self, folder: &Path, room: u64) -> Result<bool, RecordingError> {
        self.files.save_in(folder, room)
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
        self.files.read_as(&format!("deno:{name}"), &home.join(name)).ok()
    }

    fn compiled_by_vitest(
        &self,
        script: &Target,
        code: &str,
    ) -> Result<Box<dyn SourceMap>, String> {
        // One run may see several versions of a file, as in watch mode.
        let name = format!("vitest:{}:{:x}", script.name(), FxBuildHasher.hash_one(code));
        let json = self.files.found_as(&name, || self.vitest.map_of(script.file()?.as_ref(), code));
        self.parse(json.ok_or(NOT_IN_VITESTS_CACHE)?.as_bytes(), script, script, code)
    }

    fn load(&self, script: &Target, text: &str, url: &str) -> Result<Box<dyn SourceMap>, String> {
        if let Ok(inline) = DataUrl::process(url) {
            let (json, _) =
                inline.decode_to_vec().map_err(|error| format!("is broken ({error:?})"))?;
            return self.parse(&json, script, script, text);
        }
        let map = script.join(without_query(url));
        let json =
            self.files.read(map.file().ok_or("is not on disk, and maps are never fetched")?)?;
        self.parse(json.as_bytes(), &map, script, text)
    }

    /// The map's sources are relative to `base`.
    fn parse(
        &self,
        json: &[u8],
        base: &Target,
        script: &Target,
        text: &str,
    ) -> Result<Box<dyn SourceMap>, String> {
        let map = flat_map(json).map_err(|error| format!("is broken ({error})"))?;
        let file = |index| {
            let url = map.get_source(index).unwrap_or_default();
            let content: Option<Arc<str>> = map.get_source_contents(index).map(Into::into);
            // A null source is read as empty, and then gets the `sourceRoot`.
            if url.is_empty() || url.ends_with('/') {
                let name =
                    content.as_ref().map(|_| format!("{} (source {})", script.name(), index + 1));
                return (name.unwrap_or_default(), content);
            }
            let target = base.join(url);
            let read = |it: &Target| Some((it.name(), Some(self.files.read(it.file()?).ok()?)));
            let on_disk = || read(&target).or_else(|| read(&base.join_as_written(url)));
            content.is_none().then(on_disk).flatten().unwrap_or((target.name(), content))
        };
        let files = (0..map.get_source_count()).map(file).collect();
        Ok(Box::new(Mapping::new(map, text, files)?))
    }
}

impl SourceMaps for SourceMapFiles {
    fn find(&self, name: &str, text: Option<&str>) -> Result<Option<Box<dyn SourceMap>>, String> {
        let script = Target::of_script(name);
        let from_disk = || self.files.read(script.file()?).ok();
        // A profile has no text, so the script on disk must do.
        let on_disk = text.is_none().then(from_disk).flatten();
        let Some(text) = text.or(on_disk.as_deref()) else { return Ok(None) };
        let unwrapped = vitest::unwrapped(text);
        let text = unwrapped.unwrap_or(text);
        if unwrapped.is_some() && map_url(text).is_none_or(|url| !url.starts_with("data:")) {
            return self.compiled_by_vitest(&script, text).map(Some);
        }
        let is_webpacks_module =
            ["webpack://", "webpack-internal://"].iter().any(|it| name.starts_with(it));
        if let Some(url) = map_url(text) {
            // webpack puts a brace before each module that it evaluates, and leaves that out of the map.
            let in_braces = text.strip_prefix('{').filter(|_| is_webpacks_module);
            let unbraced = |problem| self.load(&script, in_braces.ok_or(problem)?, url);
            return self.load(&script, text, url).or_else(unbraced).map(Some);
        }
        if is_webpacks_module {
            return Err(MISSING.into());
        }
        let is_compiled = |path: &&str| {
            path.rsplit_once('.').is_some_and(|it| COMPILED_IN_MEMORY.contains(&it.1))
        };
        let Some(path) = script.file().filter(is_compiled) else { return Ok(None) };
        match from_disk() {
            Some(written) if stripped::is_stripped(&written, text) => {
                Ok(Some(stripped::map(name, written)))
            }
            written => match self.compiled_by_deno(path).as_deref().and_then(map_url) {
                Some(url) => self.load(&script, text, url).map(Some),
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

fn map_url(text: &str) -> Option<&str> {
    trailing_directive(text, "sourceMappingURL")
}
