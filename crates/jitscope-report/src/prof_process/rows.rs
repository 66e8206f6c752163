//! The rows of the text report. Code of the same name shares one.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::code::{CodeTable, Entry, Frame};

/// The kinds of frame to take out of every stack, so that their ticks go to their callers.
#[derive(Clone, Copy)]
pub struct Hidden {
    /// Inline caches and handlers of any kind.
    pub ics: bool,
    /// The interpreter's bytecode handlers.
    pub bytecodes: bool,
    /// Builtins.
    pub builtins: bool,
    /// Stubs.
    pub stubs: bool,
}

pub(super) type RowIdx = u32;
pub(super) const UNKNOWN: RowIdx = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Libraries,
    JavaScript,
    Cpp,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub index: RowIdx,
    pub section: Section,
    pub is_hidden: bool,
}

pub(super) struct Rows {
    hidden: Hidden,
    by_name: IndexMap<String, Row, FxBuildHasher>,
    /// Each entry's row, with the naming that it was found for.
    by_entry: Vec<Option<(usize, Row)>>,
}

impl Rows {
    pub fn new(hidden: Hidden) -> Self {
        let unknown = Row { index: UNKNOWN, section: Section::Unknown, is_hidden: false };
        let by_name = IndexMap::from_iter([("UNKNOWN".into(), unknown)]);
        Self { hidden, by_name, by_entry: Vec::new() }
    }

    pub fn of(&mut self, frame: &Frame, code: &CodeTable) -> Option<Row> {
        let entry = frame.entry?;
        self.by_entry.resize(code.entries.len(), None);
        let (known, naming) = (&mut self.by_entry[entry as usize], code.naming(entry));
        if known.is_none_or(|(known_naming, _)| known_naming != naming) {
            let name = code.display_name(entry);
            let section = match code.entries[entry as usize] {
                Entry::Library(_) => Section::Libraries,
                Entry::Symbol(_) => Section::Cpp,
                _ => Section::JavaScript,
            };
            let index = self.by_name.len() as RowIdx;
            let row = Row { index, section, is_hidden: self.hidden.hides(&name) };
            *known = Some((naming, *self.by_name.entry(name).or_insert(row)));
        }
        known.map(|(_, row)| row)
    }

    pub fn get(&self, row: RowIdx) -> (&str, Section) {
        let (name, row) = self.by_name.get_index(row as usize).expect("a row of this table");
        (name, row.section)
    }
}

impl Hidden {
    /// Node goes by the name alone, so a native `LoadIC::Load` is an inline cache too.
    fn hides(self, name: &str) -> bool {
        const IC_WORDS: [&str; 4] = ["Handler: ", "CallIC", "LoadIC", "StoreIC"];
        let is_ic = || {
            name.starts_with("LoadGlobalIC: ") || IC_WORDS.iter().any(|word| name.contains(word))
        };
        (self.ics && is_ic())
            || (self.bytecodes && name.starts_with("BytecodeHandler: "))
            || (self.builtins && name.starts_with("Builtin: "))
            || (self.stubs && name.starts_with("Stub: "))
    }
}
