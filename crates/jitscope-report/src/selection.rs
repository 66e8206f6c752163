//! The rows of a report that its filter keeps.

use jitscope_analysis::{Finding, FindingPlace, FunctionIdx, IcSite, ScriptIdx, Subject};

use crate::Report;

impl Report {
    pub(crate) fn keeps(&self, function: Option<FunctionIdx>) -> bool {
        let function = function.map(|function| &self.analysis.program[function]);
        let name_matches = |wanted: &String| {
            function.is_some_and(|function| function.display_name().contains(wanted))
        };
        self.filter.function.as_ref().is_none_or(name_matches)
            && self.keeps_script(function.and_then(|function| function.script))
    }

    pub(crate) fn keeps_script(&self, script: Option<ScriptIdx>) -> bool {
        let name = script.map(|script| &self.analysis.program[script].name);
        self.filter
            .script
            .as_ref()
            .is_none_or(|wanted| name.is_some_and(|name| name.contains(wanted)))
    }

    pub(crate) fn costliest_in(&self, group: usize) -> &IcSite {
        &self.analysis.ics[self.analysis.ic_groups[group].sites[0]]
    }

    /// The site that stands for a finding about inline caches.
    pub(crate) fn site_of(&self, subject: Subject) -> Option<&IcSite> {
        match subject {
            Subject::Ic(index) => Some(&self.analysis.ics[index]),
            Subject::IcGroup(index) => Some(self.costliest_in(index)),
            _ => None,
        }
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        let is_kept = |it: &FindingPlace| self.keeps(Some(it.place.function));
        let keeps_all = !self.filter.names_something();
        self.analysis.findings.iter().filter(move |it| keeps_all || it.places.iter().any(is_kept))
    }
}
