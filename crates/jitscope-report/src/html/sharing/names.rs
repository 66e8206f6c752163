//! Tells a program's names from its data. A name is one that a source spells as an identifier.

use std::sync::Arc;

use jitscope_analysis::{Analysis, Knowledge, Origin, Place, ScriptIdx};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules;

type Identifiers = FxHashSet<Box<str>>;

/// What is known of the words in one script.
pub enum Words {
    /// It is the runtime's own, or has no text that could be read. Only a word's form tells.
    Unread,
    /// These are its identifiers. A script that was made of a string has none.
    Read(Identifiers),
}

/// The names of properties, classes and types that may be shown.
#[derive(Default)]
pub struct Names {
    allowed: FxHashSet<Arc<str>>,
    /// What stands in for each of the others, so that they can still be told apart.
    aliases: FxHashMap<Arc<str>, Arc<str>>,
}

impl Words {
    pub fn of(script: &str, text: Option<&str>, knowledge: &dyn Knowledge) -> Self {
        match rules::file_name(script, knowledge.vocabulary().is_javascript) {
            None => Self::Read(Identifiers::default()),
            Some(name) => text
                .and_then(|text| knowledge.identifiers(name, text))
                .map_or(Self::Unread, Self::Read),
        }
    }

    pub fn of_each_script(Analysis { program, knowledge, .. }: &Analysis) -> Vec<Self> {
        let mut has_functions = vec![false; program.scripts().count()];
        let scripts = program.functions().filter_map(|function| program[function].script);
        scripts.for_each(|script| has_functions[script.as_usize()] = true);
        let words = |script: ScriptIdx| match &program[script] {
            info if info.origin == Origin::Runtime || !has_functions[script.as_usize()] => {
                Self::Unread
            }
            info => Self::of(&info.name, info.source.as_ref().map(|it| it.text()), *knowledge),
        };
        program.scripts().map(words).collect()
    }

    pub fn allow_function(&self, name: &str) -> bool {
        rules::is_function_name(name, |part| match self {
            Self::Unread => rules::is_identifier(part),
            Self::Read(identifiers) => identifiers.contains(part),
        })
    }

    pub fn hold(&self, word: &str) -> bool {
        matches!(self, Self::Read(identifiers) if identifiers.contains(word))
    }
}

impl Names {
    /// A name counts only in the script that uses it. Some word of a large package would match
    /// almost any data.
    pub fn of_sites(Analysis { program, ics, .. }: &Analysis, words: &[Words]) -> Self {
        let mut names = Self::default();
        let script_at = |place: Option<Place>| program[place?.function].script;
        for site in ics {
            let own = site.function().and_then(|function| program[function].script);
            let mut offer = |name: &str, place| {
                let mut scripts = script_at(place).into_iter().chain(own);
                if !names.allowed.contains(name)
                    && scripts.any(|it| words[it.as_usize()].hold(name))
                {
                    names.allow(name);
                }
            };
            offer(&site.key, None);
            for shape in &site.shapes {
                shape.constructor.iter().for_each(|name| offer(name, shape.created_at));
                shape
                    .properties
                    .iter()
                    .for_each(|it| offer(&it.name, it.place.or(shape.created_at)));
            }
        }
        names
    }

    pub fn allow(&mut self, name: &str) {
        self.allowed.insert(name.into());
    }

    pub fn shown(&mut self, name: &str) -> Arc<str> {
        if name.is_empty()
            || self.allowed.contains(name)
            || rules::is_listed(name, rules::BUILT_IN_TYPES)
        {
            return name.into();
        }
        let number = self.aliases.len() + 1;
        self.aliases.entry(name.into()).or_insert_with(|| format!("‹{number}›").into()).clone()
    }
}
