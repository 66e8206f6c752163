//! The result of `Profiler.takeTypeProfile`, as the DevTools protocol defined it until 2022.
//!
//! ```
//! use jitscope::event::{Script, ScriptId};
//! use jitscope::type_profile::{FunctionProfile, Role, Site, TypeCollector};
//!
//! let collector = TypeCollector::new();
//! let script = collector.add_script(Script::new(ScriptId(7), "id.toy", "fn id(x) { x }"));
//! let x = script.add_function(FunctionProfile::new("id")).add_site(Site::new(Role::Parameter, 6));
//! collector.start();
//! x.record(|| "nil");
//!
//! let profile = collector.take()?;
//! let script = &profile.to_protocol().result[0];
//! assert_eq!((&*script.script_id, script.entries[0].types[0].name), ("7", "nil"));
//! # Ok::<(), jitscope::type_profile::NotStarted>(())
//! ```

use super::{FunctionProfile, Role, TypeProfile};

/// The method's whole result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TakeTypeProfile<'a> {
    /// The scripts that have entries.
    pub result: Vec<ScriptTypeProfile<'a>>,
}

/// `Profiler.ScriptTypeProfile`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct ScriptTypeProfile<'a> {
    /// The script's id, in decimal.
    pub script_id: String,
    /// Its path or URL.
    pub url: &'a str,
    /// The entries are in no particular order. Two functions can have an entry at the same offset.
    pub entries: Vec<TypeProfileEntry<'a>>,
}

/// `Profiler.TypeProfileEntry`: one parameter, or all returns of one function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TypeProfileEntry<'a> {
    /// From 0, in UTF-16 units.
    pub offset: u32,
    /// In the order of their first appearance.
    pub types: Vec<TypeObject<'a>>,
}

/// `Profiler.TypeObject`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TypeObject<'a> {
    /// The type's name.
    pub name: &'a str,
}

impl TypeProfile {
    /// The part of the profile that the DevTools protocol has room for.
    pub fn to_protocol(&self) -> TakeTypeProfile<'_> {
        let scripts = self.scripts.iter().map(|script| ScriptTypeProfile {
            script_id: script.id.to_string(),
            url: &script.name,
            entries: script.functions.iter().flat_map(entries).collect(),
        });
        TakeTypeProfile { result: scripts.filter(|script| !script.entries.is_empty()).collect() }
    }
}

fn entries(function: &FunctionProfile) -> impl Iterator<Item = TypeProfileEntry<'_>> {
    (function.sites.iter())
        .filter(|site| matches!(site.role, Role::Parameter | Role::Return))
        .filter(|site| !site.types.is_empty())
        .map(|site| TypeProfileEntry {
            offset: site.offset,
            types: site.types.iter().map(|seen| TypeObject { name: &seen.name }).collect(),
        })
}
