//! Which problems one side has and the other lacks.

use std::collections::BTreeMap;

use jitscope_analysis::MIN_TICKS;

use crate::causes::CAUSE;
use crate::summary::{Identity, Summary, Timed};

/// The subject of the ticks that are known only by function.
pub(crate) const POOLED: &str = "several sites";
pub(crate) const DEOPT_LOOP: &str = "deopt loop";
/// How the subject of a site starts, if it is slow for a known reason but not megamorphic.
pub(crate) const DIAGNOSED: &str = "diagnosed ";
pub(crate) const UNOPTIMIZABLE: &str = "unoptimizable";

impl Summary {
    /// Its problems that `other` lacks and that cost at least `min_share`, costliest first. Cheap
    /// sites of one property count together.
    pub(crate) fn problems_not_in(
        &self,
        other: &Self,
        min_share: f64,
        keeps: impl Fn(&Timed) -> bool,
    ) -> Vec<Timed> {
        let is_costly = |it: &Timed| {
            self.share(it.mean()) >= min_share && self.ticks(it.mean()) >= MIN_TICKS as f64
        };
        let is_new = |it: &Timed| match it.id.subject.starts_with(CAUSE) {
            _ if !it.kind.is_empty() && !other.detects.contains(&it.kind) => false,
            true => self.has_new_cause(it, other),
            false => !other.has_counterpart(&it.id, self),
        };
        let new = self.problems.iter().filter(|it| keeps(it) && is_new(it));
        let (mut costly, cheap): (Vec<_>, Vec<_>) = new.cloned().partition(is_costly);
        let mut by_property = BTreeMap::<_, Vec<_>>::new();
        for site in cheap.iter().filter(|it| it.id.subject.contains("IC ")) {
            by_property.entry(&site.id.subject).or_default().push(site);
        }
        let together = by_property.into_values().map(|sites| Timed {
            ms: vec![sites.iter().map(|site| site.mean()).sum()],
            title: format!("{}, and at {} more sites", sites[0].title, sites.len() - 1),
            ..sites[0].clone()
        });
        costly.extend(together.filter(is_costly));
        // Its function's own site says the same, and says it better.
        let placed: Vec<_> =
            costly.iter().filter(|it| it.id.subject != POOLED).map(Timed::place).collect();
        costly.retain(|it| it.id.subject != POOLED || !placed.contains(&it.place()));
        costly.sort_by(|a, b| b.mean().total_cmp(&a.mean()));
        costly
    }

    /// A function that has gone from `owner` is taken to have been renamed, or moved to another script.
    fn has_counterpart(&self, id: &Identity, owner: &Self) -> bool {
        let repeats = owner
            .subjects(&id.script, &id.function)
            .and_then(|it| it.get(&id.subject))
            .copied()
            .unwrap_or(0);
        // How often a loop goes round varies from run to run.
        let matches = |subjects: &BTreeMap<String, u32>| match &*id.subject {
            POOLED => subjects
                .keys()
                .any(|subject| subject.contains("IC") && !subject.starts_with(DIAGNOSED)),
            // A site that was megamorphic and is now less slow is not new.
            subject
                if subjects.contains_key(subject.trim_start_matches(DIAGNOSED)) && repeats == 0 =>
            {
                true
            }
            subject => {
                subjects.get(subject).is_some_and(|&known| repeats <= known.saturating_mul(3))
            }
        };
        let mut functions =
            self.known.iter().flat_map(|(script, all)| all.iter().map(move |it| (script, it)));
        self.subjects(&id.script, &id.function).is_some_and(matches)
            || functions.any(|(script, (function, subjects))| {
                (*script == id.script || *function == id.function)
                    && matches(subjects)
                    && !owner.has_function(script, function)
                    && !self.has_function(&id.script, &id.function)
            })
    }

    pub(crate) fn subjects(&self, script: &str, function: &str) -> Option<&BTreeMap<String, u32>> {
        self.known.get(script)?.get(function)
    }

    fn has_function(&self, script: &str, function: &str) -> bool {
        self.subjects(script, function).is_some()
            || self.functions.iter().any(|it| it.id.function == function && it.id.script == script)
    }
}
