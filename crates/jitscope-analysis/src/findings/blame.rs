//! Ties each tick of a history to its cause and its finding, so that both can be told for any part
//! of the run.

use super::{Findings, Judgement};
use crate::costs::Cost;
use crate::history::{Blame, History, Sample};
use crate::ics::IcSite;
use crate::profile::Activity;

impl Findings {
    /// Each sample comes with the index of the cost that it was first counted for.
    pub fn blame_ticks(&self, history: &mut History, costs: &[Cost], ics: &[IcSite]) {
        let for_all_collections = self.list.iter().position(|it| it.places.is_empty());
        let blame = |(cost, Judgement { verdict, site }): (&Cost, &Judgement)| {
            let of_site = site.and_then(|site| ics[site].diagnosis.as_ref());
            let name = of_site.map(|it| it.name()).or(verdict.cause.diagnosis());
            Blame {
                cause: self.causes.iter().position(|it| it.diagnosis == name).unwrap_or(0),
                finding: for_all_collections.filter(|_| cost.activity == Activity::Gc),
            }
        };
        history.blames = costs.iter().zip(&self.judgements).map(blame).collect();
        for (index, finding) in self.list.iter().enumerate() {
            for &cost in finding.places.iter().flat_map(|place| &place.costs) {
                history.blames[cost].finding = Some(index);
            }
        }
        follow_moved_ticks(history, costs);
    }
}

/// Imports and allocations get their ticks from other costs once the run is over, and which ticks
/// those were is not kept. Imports take the earliest, in their order, and allocations an even share
/// of the collector's.
fn follow_moved_ticks(history: &mut History, costs: &[Cost]) {
    let mut surplus: Vec<i64> = costs.iter().map(|cost| -(cost.ticks as i64)).collect();
    let samples = history.timelines.iter().flat_map(|timeline| &timeline.samples);
    samples.for_each(|sample| surplus[sample.blame as usize] += 1);
    let (mut of_allocations, mut of_imports) = (Vec::new(), Vec::new());
    for (index, cost) in costs.iter().enumerate() {
        let owed = -surplus[index];
        let share = |nth| ((2 * nth + 1) as f64 / owed as f64, index as u32);
        match cost.activity {
            Activity::Gc => of_allocations.extend((0..owed).map(share)),
            _ => of_imports.extend((0..owed).map(|_| index as u32)),
        }
    }
    of_allocations.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut of_allocations = of_allocations.into_iter().map(|(_, cost)| cost);
    let mut of_imports = of_imports.into_iter();
    for Sample { blame, activity, .. } in
        history.timelines.iter_mut().flat_map(|it| &mut it.samples)
    {
        if surplus[*blame as usize] > 0 {
            surplus[*blame as usize] -= 1;
            let next =
                if *activity == Activity::Gc { of_allocations.next() } else { of_imports.next() };
            *blame = next.unwrap_or(*blame);
        }
    }
}
