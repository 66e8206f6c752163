//! The one list of what is worth fixing, and the cause of every tick.
//!
//! A cost goes to the first that can explain it: a cause that the engine's knowledge recognises, a
//! slow inline cache, a deopt, or one of the causes that hold for any VM.

mod blame;
mod collections;
mod expenses;
mod finding;
mod places;
mod scale;
mod setbacks;
mod sites;
mod unobserved;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use expenses::Expenses;
pub use finding::*;
use places::Item;
pub(crate) use places::commonest;
pub(crate) use scale::{Scale, USUAL_INTERVAL};
use sites::Sites;
pub(crate) use unobserved::infer_sites;

use crate::cause::{Cause, Verdict};
use crate::costs::Cost;
use crate::deopts::Deopts;
use crate::ics::IcSite;
use crate::profile::Activity;
use crate::program::{Originals, Program};

pub(crate) struct Findings {
    pub list: Vec<Finding>,
    pub ic_groups: Vec<IcGroup>,
    pub expenses: Vec<Expense>,
    pub causes: Vec<CauseTotal>,
    pub cause_places: Vec<CausePlace>,
    /// One for each cost.
    pub judgements: Vec<Judgement>,
}

/// What a cost is put down to.
#[derive(Clone)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// The inline cache, if that is to explain it.
    pub site: Option<usize>,
}

/// If most of a site's time has another cause, so has the rest, and the site is not slow for the
/// reason that its shapes suggest. The other sites get their fix.
pub(crate) fn settle_sites(
    ics: &mut [IcSite],
    costs: &[Cost],
    verdicts: &mut [Option<Verdict>],
    fix_for: impl Fn(&IcSite) -> Option<&'static str>,
) {
    let mut by_site = vec![Vec::new(); ics.len()];
    for (index, cost) in costs.iter().enumerate() {
        cost.site.into_iter().for_each(|site| by_site[site].push(index));
    }
    for (site, indexes) in ics.iter_mut().zip(by_site) {
        let claimed = || indexes.iter().copied().filter(|&it| verdicts[it].is_some());
        if claimed().map(|it| costs[it].ticks).sum::<u64>() * 2 > site.ticks {
            site.diagnosis = None;
            // A row with no place pools several sites.
            let costliest =
                claimed().max_by_key(|&it| costs[it].ticks).filter(|_| site.place.is_some());
            let verdict = costliest.and_then(|it| verdicts[it].clone());
            for &index in &indexes {
                verdicts[index] = verdicts[index].take().or_else(|| verdict.clone());
            }
        }
        site.fix = fix_for(site);
    }
}

impl Findings {
    /// `verdicts` has an entry for each cost that the engine's knowledge can explain.
    pub fn new(
        costs: &[Cost],
        verdicts: Vec<Option<Verdict>>,
        ics: &[IcSite],
        deopts: &Deopts,
        scale: &Scale<'_>,
        program: &Program,
    ) -> Self {
        let judgements: Vec<_> = (costs.iter().zip(verdicts))
            .map(|(cost, verdict)| match verdict {
                Some(verdict) => Judgement { verdict, site: None },
                None => Judgement { verdict: general_cause(cost, ics, program), site: cost.site },
            })
            .collect();
        let mut causes = BTreeMap::new();
        let (mut by_site, mut slowed, mut others) = (BTreeMap::<_, Vec<_>>::new(), vec![], vec![]);
        for (index, (cost, Judgement { verdict, site })) in
            costs.iter().zip(&judgements).enumerate()
        {
            let name = verdict.cause.diagnosis();
            let diagnosis = site.and_then(|site| ics[site].diagnosis.as_ref());
            let total = causes.entry(diagnosis.map(|it| it.name()).or(name));
            let total = total.or_insert_with_key(|&name| CauseTotal {
                diagnosis: name,
                title: diagnosis
                    .map_or_else(|| verdict.cause.total_title(), |it| it.title().into()),
                ticks: 0,
            });
            total.ticks += cost.ticks;

            let item = Item { index, cost, verdict, time: scale.time(cost.ticks, cost.waited) };
            let is_slowed = name == Some(Cause::OWN_CODE.name) || verdict.cause.kind.is_none();
            match site {
                Some(site) => by_site.entry(*site).or_default().push(item),
                None if is_slowed => slowed.push(item),
                None => others.push(item),
            }
        }

        let mut list = setbacks::find(&mut slowed, deopts, scale, program);
        let sites = Sites::find(by_site, ics, scale, program);
        let expenses = Expenses::find(&[others, slowed].concat(), scale, program);
        list.extend(sites.findings.into_iter().chain(expenses.findings));
        list.sort_by_key(|it| (Reverse(scale.time(it.ticks, it.waited)), it.subject));
        let mut causes: Vec<_> = causes.into_values().filter(|it| it.ticks > 0).collect();
        causes.sort_by_key(|cause| Reverse(cause.ticks));
        let cause_places = expenses.places;
        Self {
            list,
            ic_groups: sites.groups,
            expenses: expenses.list,
            causes,
            cause_places,
            judgements,
        }
    }

    pub fn move_places(&mut self, originals: &mut Originals<'_>) {
        self.cause_places.iter_mut().for_each(|it| it.place = originals.place(it.place));
        for it in self.list.iter_mut().flat_map(|finding| &mut finding.places) {
            it.generated = originals.generated(it.place);
            it.place = originals.place(it.place);
            originals.move_place(&mut it.called_from);
            it.suspects.iter_mut().for_each(|place| *place = originals.place(*place));
        }
    }
}

fn general_cause(cost: &Cost, ics: &[IcSite], program: &Program) -> Verdict {
    let cause = match cost.activity {
        Activity::Logging => &Cause::LOGGING,
        Activity::Idle => &Cause::IDLE,
        Activity::Gc => &Cause::GARBAGE_COLLECTION,
        Activity::Compiling => &Cause::COMPILING,
        Activity::InlineCaches if cost.site.is_some_and(|site| ics[site].is_slow()) => {
            &Cause::POLYMORPHIC_ACCESS
        }
        Activity::InlineCaches => &Cause::PROPERTY_ACCESS,
        _ if cost.is_own_code() => &Cause::OWN_CODE,
        _ => {
            let detail = cost.callees.first().map(|&callee| program[callee].name.clone());
            return Verdict { detail, ..(&Cause::UNKNOWN).into() };
        }
    };
    cause.into()
}
