//! Gives the ticks of a costly import to the user's line that asks for it.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Module;
use super::tree::Charge;
use crate::cause::Verdict;
use crate::costs::Cost;
use crate::notation::Origin;
use crate::profile::Activity;
use crate::program::Program;

/// With fewer ticks, an import is only a part of loading modules.
const MIN_TICKS: u64 = 15;
/// A module of the user's that loads this many others may be an index of them.
const MIN_INDEX_SIZE: usize = 30;
/// A module that runs for longer than this many times its loading is doing the program's work.
const MOST_RUN_FACTOR: u32 = 2;
/// Loading may go on for this long after its last sample.
const UNSAMPLED_END: Duration = Duration::from_millis(2);

/// An import by the user that took a noticeable time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CostlyImport {
    /// An index into the modules.
    pub module: usize,
    /// The ticks in the code that it loaded, apart from the loading.
    pub ticks_of_use: u64,
    /// Whether a function that it loaded was first called after the loading.
    pub is_called_later: bool,
    /// Why it is costly. It is set once the costs have been diagnosed.
    pub verdict: Option<Verdict>,
}

/// Adds a cost for each that it returns, at the end and in the same order. `is_own_finding` keeps a
/// cost's ticks where they are.
pub(crate) fn single_out_imports(
    modules: &[Module],
    charges: &[Charge],
    costs: &mut Vec<Cost>,
    program: &Program,
    is_own_finding: impl Fn(&Cost) -> bool,
) -> Vec<CostlyImport> {
    let mut import_of: Vec<Option<usize>> = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        let by_user =
            module.imported_at.is_some_and(|at| *program.origin_of(at.function) == Origin::User);
        let is_candidate =
            by_user && (module.origin != Origin::User || is_an_index(index, modules));
        import_of.push(is_candidate.then_some(index).or_else(|| import_of[module.parent?]));
    }
    let mut by_import = FxHashMap::<usize, Vec<&Charge>>::default();
    for charge in charges.iter().filter(|it| !is_own_finding(&costs[it.cost.as_usize()])) {
        let Some(import) = import_of[charge.module] else { continue };
        let total = modules[import].total;
        if !charge.is_run || total.run <= (total.sum() - total.run).saturating_mul(MOST_RUN_FACTOR)
        {
            by_import.entry(import).or_default().push(charge);
        }
    }
    let mut added = Vec::new();
    for (module, charges) in (0..modules.len()).filter_map(|it| Some((it, by_import.get(&it)?))) {
        let ticks = charges.iter().map(|charge| charge.ticks).sum();
        if ticks >= MIN_TICKS {
            charges.iter().for_each(|it| costs[it.cost.as_usize()].ticks -= it.ticks);
            added.push((module, ticks));
        }
    }
    let mut by_script = FxHashMap::<_, u64>::default();
    for cost in costs.iter().filter(|cost| !added.is_empty() && cost.activity != Activity::Gc) {
        *by_script.entry(cost.owner.and_then(|owner| program[owner].script)).or_default() +=
            cost.ticks;
    }
    for charge in charges.iter().filter(|it| !added.is_empty() && import_of[it.module].is_some()) {
        let cost = &costs[charge.cost.as_usize()];
        if is_own_finding(cost) && cost.activity != Activity::Gc {
            let ticks =
                by_script.entry(cost.owner.and_then(|owner| program[owner].script)).or_default();
            *ticks = ticks.saturating_sub(charge.ticks);
        }
    }
    let import = |(index, (module, ticks)): (usize, (usize, u64))| {
        let place = modules[module].imported_at;
        let owner = place.map(|place| place.function);
        costs.push(Cost { owner, place, ticks, import: Some(index), ..Cost::of(Activity::Native) });
        let loaded = &modules[module..=module + modules[module].descendants];
        let scripts: FxHashSet<_> =
            loaded.iter().map(|it| it.script).filter(Option::is_some).collect();
        let ticks_of_use = scripts.iter().filter_map(|script| by_script.get(script)).sum();
        let end = loaded.iter().map(|it| it.loading_until.saturating_add(UNSAMPLED_END)).max();
        let is_called_later = loaded.iter().any(|it| it.first_called_at > end);
        CostlyImport { module, ticks_of_use, is_called_later, verdict: None }
    };
    added.into_iter().enumerate().map(import).collect()
}

fn is_an_index(index: usize, modules: &[Module]) -> bool {
    let below = modules[index + 1..].iter().take(modules[index].descendants);
    below.filter(|it| it.parent == Some(index)).count() >= MIN_INDEX_SIZE
}
