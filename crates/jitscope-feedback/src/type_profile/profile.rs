//! What a collector hands over. Its serialised form is stored in recordings: add fields, but never
//! rename or remove one.

use std::collections::HashMap;

use super::TypeSet;

/// The types that were seen, by script and function. Code that never ran is left out.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TypeProfile {
    /// In the order in which they were added.
    pub scripts: Vec<ScriptProfile>,
}

/// The part of a [`TypeProfile`] that lies in one script.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct ScriptProfile {
    /// The number of its [`ScriptId`](jitscope_core::event::ScriptId).
    pub id: u32,
    /// Its path or URL.
    pub name: String,
    /// Its text, which offsets refer to. May be empty.
    pub source: String,
    /// In the order in which they were added.
    pub functions: Vec<FunctionProfile>,
}

/// One function, and the types at its sites.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct FunctionProfile {
    /// Empty if it has none.
    pub name: String,
    /// Where it starts, from 1; 0 is unknown.
    pub line: u32,
    /// From 1, in UTF-16 units; 0 is unknown.
    pub column: u32,
    /// Every site, with the parameters in their order. One that saw nothing has no types.
    pub sites: Vec<Site>,
}

/// A place in a function where values are watched.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Site {
    /// Which values pass it.
    pub role: Role,
    /// Where tools show it: from 0, in UTF-16 units of the script.
    pub offset: u32,
    /// A parameter's name.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "String::is_empty"))]
    pub name: String,
    /// What was seen.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "TypeSet::is_empty"))]
    pub types: TypeSet,
    /// Whether some values passed unseen. The counts are then too low, and a rare type may be missing.
    #[cfg_attr(feature = "serde", serde(default, rename = "lowerBound"))]
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    pub is_lower_bound: bool,
}

/// Which values pass a [`Site`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum Role {
    /// The argument for one parameter.
    Parameter,
    /// Each argument that a rest parameter gathers. It has no entry in the DevTools protocol.
    Rest,
    /// What the function returns.
    Return,
    /// What an async function's result resolves to. It has no entry in the DevTools protocol.
    Resolved,
}

impl TypeProfile {
    /// Adds another profile. Two scripts are the same if they have the same name and text, and two
    /// of their functions if they also have the same name, place and sites.
    pub fn merge(&mut self, other: Self) {
        let mut by_name = HashMap::<String, Vec<usize>>::new();
        for (index, script) in self.scripts.iter().enumerate() {
            by_name.entry(script.name.clone()).or_default().push(index);
        }
        for script in other.scripts {
            let mut namesakes = by_name.get(&script.name).into_iter().flatten();
            match namesakes.find(|&&index| self.scripts[index].source == script.source) {
                Some(&index) => self.scripts[index].merge(script.functions),
                None => self.scripts.push(script),
            }
        }
    }
}

impl ScriptProfile {
    fn merge(&mut self, functions: Vec<FunctionProfile>) {
        let identity = |function: &FunctionProfile| {
            let sites: Vec<_> = function.sites.iter().map(|it| (it.role, it.offset)).collect();
            (function.name.clone(), function.line, function.column, sites)
        };
        let known: HashMap<_, _> = self.functions.iter().map(identity).zip(0_usize..).collect();
        for function in functions {
            match known.get(&identity(&function)) {
                Some(&index) => {
                    let pairs = self.functions[index].sites.iter_mut().zip(&function.sites);
                    for (site, other) in pairs {
                        site.types.merge(&other.types);
                        site.is_lower_bound |= other.is_lower_bound;
                    }
                }
                None => self.functions.push(function),
            }
        }
    }
}

impl FunctionProfile {
    /// A function with no place and no sites yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Where it starts. Both count from 1.
    #[must_use]
    pub fn at(self, line: u32, column: u32) -> Self {
        Self { line, column, ..self }
    }

    /// The sites of its parameters, a rest parameter included.
    pub fn parameters(&self) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(|site| matches!(site.role, Role::Parameter | Role::Rest))
    }

    /// Its first site with this role.
    pub fn site(&self, role: Role) -> Option<&Site> {
        self.sites.iter().find(|site| site.role == role)
    }
}

impl Site {
    /// A site that has seen nothing.
    pub fn new(role: Role, offset: u32) -> Self {
        Self { role, offset, name: String::new(), types: TypeSet::new(), is_lower_bound: false }
    }

    /// A parameter's name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }
}
