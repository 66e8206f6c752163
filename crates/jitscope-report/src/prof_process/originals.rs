//! `--source-map`: the original places of the functions in one generated script.

use std::cell::Cell;

use jitscope_analysis::SourceMap;

/// The source map of one script.
pub struct Originals {
    map: Box<dyn SourceMap>,
    /// The generated script's file name.
    script: String,
    was_used: Cell<bool>,
}

impl Originals {
    /// `script` is the path of the generated script, of which only the file name counts.
    pub fn new(map: Box<dyn SourceMap>, script: &str) -> Self {
        let script = script.rsplit(['/', '\\']).next().unwrap_or(script).to_owned();
        Self { map, script, was_used: Cell::new(false) }
    }

    /// `name` ends in `script:line:column` if it is a function's.
    pub(super) fn place_of(&self, name: &str) -> Option<String> {
        let mut parts = name.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        parts.next()?.strip_suffix(&self.script).filter(|rest| rest.ends_with(['/', '\\', ' ']))?;
        let (file, line, column) = self.map.original(line, column)?;
        self.was_used.set(true);
        Some(format!("{}:{line}:{column}", self.map.files()[file].0))
    }

    pub(super) fn note(&self) -> Option<String> {
        let note = || format!("The source map is for {}, which no row lies in.", self.script);
        (!self.was_used.get()).then(note)
    }
}
