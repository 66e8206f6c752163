//! `--source-map`: the original places of the functions in one generated script.

use std::cell::Cell;

use sourcemap::DecodedMap;

/// The source map of one script.
pub struct Originals {
    map: DecodedMap,
    /// The generated script's file name.
    script: String,
    was_used: Cell<bool>,
}

impl Originals {
    /// A map that does not name its script is taken to be named after it, as `app.js.map` is.
    pub fn parse(json: &[u8], map_name: &str) -> Result<Self, sourcemap::Error> {
        let map = sourcemap::decode_slice(json)?;
        let named = match &map {
            DecodedMap::Regular(map) => map.get_file(),
            DecodedMap::Index(map) => map.get_file(),
            DecodedMap::Hermes(map) => map.get_file(),
        };
        let script = named.filter(|name| !name.is_empty());
        let script = script.unwrap_or(map_name.trim_end_matches(".map"));
        let script = script.rsplit(['/', '\\']).next().unwrap_or(script).to_owned();
        Ok(Self { map, script, was_used: Cell::new(false) })
    }

    /// `name` ends in `script:line:column` if it is a function's.
    pub(super) fn place_of(&self, name: &str) -> Option<String> {
        let mut parts = name.rsplitn(3, ':');
        let mut index = || parts.next()?.parse::<u32>().ok()?.checked_sub(1);
        let (column, line) = (index()?, index()?);
        parts.next()?.strip_suffix(&self.script).filter(|rest| rest.ends_with(['/', '\\', ' ']))?;
        let token = self.map.lookup_token(line, column)?;
        self.was_used.set(true);
        let (line, column) = token.get_src();
        Some(format!("{}:{}:{}", token.get_source()?, u64::from(line) + 1, u64::from(column) + 1))
    }

    pub(super) fn note(&self) -> Option<String> {
        let note = || format!("The source map is for {}, which no row lies in.", self.script);
        (!self.was_used.get()).then(note)
    }
}
