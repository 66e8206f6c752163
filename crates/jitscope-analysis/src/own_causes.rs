//! The causes that a VM has described in its own words.

use std::collections::BTreeMap;
use std::sync::Mutex;

use jitscope::event::{CauseSign, KnownCause};
use jitscope_core::internal::lock;

use crate::cause::{Cause, FindingKind, FixScope, Verdict};
use crate::costs::Cost;
use crate::deopts::DeoptSite;
use crate::profile::Activity;
use crate::program::Program;

#[derive(Default)]
pub(crate) struct OwnCauses {
    in_code: ByPrefix,
    with_reason: ByPrefix,
    pub collection: Option<&'static Cause>,
}

#[derive(Default)]
struct ByPrefix(BTreeMap<Box<str>, &'static Cause>);

impl OwnCauses {
    pub fn add(&mut self, known: &KnownCause<'_>) {
        let cause = interned(known);
        match known.sign {
            CauseSign::Code(prefix) => drop(self.in_code.0.insert(prefix.into(), cause)),
            CauseSign::Reason(prefix) => drop(self.with_reason.0.insert(prefix.into(), cause)),
            CauseSign::Collection => self.collection = Some(cause),
            _ => {}
        }
    }

    /// What happens further inside the runtime's own scripts is not for the user to mend.
    pub fn diagnose(&self, costs: &[Cost], verdicts: &mut [Option<Verdict>], program: &Program) {
        let runs = |cost: &Cost| {
            matches!(cost.activity, Activity::Js | Activity::InlineCaches | Activity::Native)
        };
        for (cost, verdict) in costs.iter().zip(verdicts).filter(|(cost, _)| runs(cost)) {
            let outside =
                cost.callees.iter().take_while(|&&it| program[it].script.is_none()).count();
            let mut callees = cost.callees.iter().take(outside + 1);
            if let Some(cause) = callees.find_map(|&it| self.in_code.find(&program[it].name)) {
                *verdict = Some(cause.into());
            }
        }
    }

    pub fn explain(&self, sites: &mut [DeoptSite]) {
        sites.iter_mut().for_each(|site| site.cause = self.with_reason.find(&site.reason));
    }
}

impl ByPrefix {
    fn find(&self, text: &str) -> Option<&'static Cause> {
        self.0.iter().rfind(|(prefix, _)| text.starts_with(&***prefix)).map(|(_, cause)| *cause)
    }
}

/// Causes live as long as the process, as those of a [`Knowledge`](crate::Knowledge) do. Each is
/// kept once, however many logs repeat it.
fn interned(known: &KnownCause<'_>) -> &'static Cause {
    static ALL: Mutex<BTreeMap<[String; 4], &Cause>> = Mutex::new(BTreeMap::new());
    let texts = [known.name, known.title, known.why, known.fix].map(String::from);
    lock(&ALL).entry(texts).or_insert_with_key(|texts| {
        let [name, title, why, fix] = texts.clone().map(|text| &*text.leak());
        Box::leak(Box::new(Cause {
            kind: Some(FindingKind::Call),
            why,
            fix: Some(fix).filter(|fix| !fix.is_empty()),
            scope: FixScope::Places,
            ..Cause::background(name, title)
        }))
    })
}
