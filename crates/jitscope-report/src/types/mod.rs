//! The type profile, for people and for programs.

pub(crate) mod json;
pub(crate) mod text;

use jitscope::type_profile::{FunctionProfile, Role, ScriptProfile, Site};

use crate::Report;

/// Why a recording of types has no other findings.
pub(crate) const PROBES_DISTURB: &str = "Probes change inline caches and timing, so this recording has only \
     types. Record without --types to see the rest.";

const LEGEND: &str = "Names and counts are exact. What {objects} and [arrays] hold is sampled.";
const APPROXIMATE_LEGEND: &str = "Counts with × are exact. Where they have ≥, only some objects were \
     counted, so a rare type may be missing. What {objects} and [arrays] hold is sampled.";

impl Report {
    pub(crate) fn has_only_types(&self) -> bool {
        self.input.types.is_some() && self.analysis.isolates.is_empty()
    }

    /// Each script with the functions that pass the filter, by name and in the order of the source.
    pub(crate) fn typed_functions(&self) -> Vec<(&ScriptProfile, Vec<&FunctionProfile>)> {
        let has = |name: &str, wanted: &Option<String>| {
            wanted.as_ref().is_none_or(|it| name.contains(it))
        };
        let mut scripts = Vec::new();
        for script in self.input.types.iter().flat_map(|profile| &profile.scripts) {
            let mut functions: Vec<_> =
                script.functions.iter().filter(|it| has(&it.name, &self.filter.function)).collect();
            functions.sort_by_key(|function| (function.line, function.column));
            if has(&script.name, &self.filter.script) && !functions.is_empty() {
                scripts.push((script, functions));
            }
        }
        scripts.sort_by_key(|(script, _)| &script.name);
        scripts
    }

    /// The same functions, those that were called most first.
    pub(crate) fn busiest_typed_functions(&self) -> Vec<(&ScriptProfile, &FunctionProfile)> {
        let scripts = self.typed_functions().into_iter();
        let mut all: Vec<_> = scripts
            .flat_map(|(script, list)| list.into_iter().map(move |it| (script, it)))
            .collect();
        all.sort_by_cached_key(|(_, function)| std::cmp::Reverse(calls(function)));
        all
    }

    pub(crate) fn how_to_read_types(&self) -> Option<&'static str> {
        self.why_no_types().or(self.input.types.as_ref().map(|_| self.type_legend()))
    }

    pub(crate) fn type_legend(&self) -> &'static str {
        let scripts = self.input.types.iter().flat_map(|profile| &profile.scripts);
        let mut functions = scripts.flat_map(|script| &script.functions);
        if functions.any(has_lower_bounds) { APPROXIMATE_LEGEND } else { LEGEND }
    }

    pub(crate) fn why_no_types(&self) -> Option<&'static str> {
        self.input.types.as_ref().filter(|profile| profile.scripts.is_empty()).map(|_| {
            "No types: no function with probes ran. Code in node_modules gets them only with --include, \
             and code given to `node -e` gets none."
        })
    }
}

/// Whether it is a parameter of mixed type. One that is sometimes missing or null is not yet.
pub(crate) fn is_mixed(site: &Site) -> bool {
    let present = site.types.iter().filter(|seen| !["undefined", "null"].contains(&&*seen.name));
    matches!(site.role, Role::Parameter | Role::Rest)
        && present.map(|seen| 1 + usize::from(seen.merged)).sum::<usize>() > 1
}

pub(crate) fn has_lower_bounds(function: &FunctionProfile) -> bool {
    function.sites.iter().any(|site| site.is_lower_bound)
}

/// A function with no parameter is counted when it returns, so not if it throws.
pub(crate) fn calls(function: &FunctionProfile) -> u64 {
    let once_a_call = function.sites.iter().filter(|site| site.role != Role::Rest);
    once_a_call.map(|site| site.types.total()).max().unwrap_or(0)
}
