//! Each distinct IC record, kept once.

use std::borrow::Cow;

use indexmap::IndexSet;
use jitscope::event::{IcState, ShapeId};
use rustc_hash::FxBuildHasher;
use serde::Deserialize;

use crate::event::number_for;

#[derive(Default)]
pub(super) struct Table {
    records: IndexSet<Record, FxBuildHasher>,
    functions: IndexSet<(Text, Text), FxBuildHasher>,
    texts: IndexSet<Box<str>, FxBuildHasher>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Text(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Record {
    pub kind: Text,
    pub function: Option<u32>,
    pub line: u32,
    pub column: u32,
    pub states: (IcState, IcState),
    pub modifier: Text,
    pub shape: Option<ShapeId>,
}

/// The layout fields `dict`, `own` and `instanceType` name no property, so a report has no use for
/// them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JsonRecord<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    #[serde(borrow)]
    function_name: Cow<'a, str>,
    #[serde(borrow)]
    script_name: Cow<'a, str>,
    line_num: i64,
    column_num: i64,
    optimized: u8,
    #[serde(borrow)]
    state: Cow<'a, str>,
    #[serde(borrow)]
    map: Cow<'a, str>,
}

impl Table {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Returns the record's place, if it can be read.
    pub fn add(&mut self, json: &str) -> Option<u32> {
        let json: JsonRecord<'_> = serde_json::from_str(json).ok()?;
        if json.r#type.is_empty() {
            return None;
        }
        let unknown = IcState::Unknown('?');
        let (states, modifier) = states_in(&json.state).unwrap_or(((unknown, unknown), ""));
        let function =
            (!json.function_name.is_empty() || !json.script_name.is_empty()).then(|| {
                let names = (self.intern(&json.function_name), self.intern(&json.script_name));
                self.functions.insert_full(names).0 as u32
            });
        // V8 13 gives 1:1 for every place in Maglev code.
        let is_placeholder = json.optimized != 0 && (json.line_num, json.column_num) == (1, 1);
        let record = Record {
            kind: self.intern(&json.r#type),
            function,
            line: if is_placeholder { 0 } else { json.line_num.try_into().unwrap_or(0) },
            column: json.column_num.try_into().unwrap_or(0),
            states,
            modifier: self.intern(modifier),
            shape: (!json.map.is_empty()).then(|| ShapeId(number_for(&json.map))),
        };
        Some(self.records.insert_full(record).0 as u32)
    }

    pub fn record(&self, place: u32) -> Record {
        self.records[place as usize]
    }

    /// Its name and its script's.
    pub fn function(&self, place: u32) -> (&str, &str) {
        let (name, script) = self.functions[place as usize];
        (self.text(name), self.text(script))
    }

    pub fn text(&self, text: Text) -> &str {
        &self.texts[text.0 as usize]
    }

    fn intern(&mut self, text: &str) -> Text {
        let known = self.texts.get_index_of(text);
        Text(known.unwrap_or_else(|| self.texts.insert_full(text.into()).0) as u32)
    }
}

/// Reads `(0->1.STORE+COW)`.
fn states_in(text: &str) -> Option<((IcState, IcState), &str)> {
    let (old, rest) = text.strip_prefix('(')?.strip_suffix(')')?.split_once("->")?;
    let mut rest = rest.chars();
    let [old, new] = [old.parse().ok()?, rest.next()?].map(IcState::from_marker);
    Some(((old, new), rest.as_str()))
}
