//! Says which module each account's time was for.

use std::collections::BTreeMap;
use std::time::Duration;

use super::ledger::{Account, Entry, Ledger, Mark};
use super::tree::{Charge, Tree};
use super::{LoadStep, LoadTimes, Module};
use crate::costs::CostIdx;
use crate::program::Program;

enum Payer {
    /// Without a step, the module was running.
    Module(usize, Option<LoadStep>),
    /// The modules whose imports were being looked for before this mark.
    Importers(usize),
    /// All modules that load together.
    All(LoadStep),
    Nobody,
}

type Entries = Vec<(Option<CostIdx>, Entry)>;

impl<'t> Tree<'t> {
    pub fn charge_all(&mut self, ledger: &Ledger, program: &Program) {
        let mut entries = Vec::from_iter(&ledger.entries);
        entries.sort_unstable_by_key(|(key, _)| *key);
        let (mut of_importers, mut of_all) =
            (BTreeMap::<_, Entries>::new(), BTreeMap::<_, Entries>::new());
        for (&(account, cost), &entry) in entries {
            match self.payer_of(account, program) {
                Payer::Module(module, step) => self.charge(module, step, cost, entry),
                Payer::Importers(next) => of_importers.entry(next).or_default().push((cost, entry)),
                Payer::All(step) => of_all.entry(step).or_default().push((cost, entry)),
                Payer::Nobody => {}
            }
        }
        // Those are the modules that were compiled since it last looked for any.
        let (mut linked, mut importers) = (0, Vec::new());
        for (next, entries) in of_importers {
            let compiled = self.marks[std::mem::replace(&mut linked, next)..next].iter();
            let weights =
                compiled.map(|mark| self.module_at(mark)).map(|it| (it, self.import_counts[it]));
            let weights: Vec<_> = weights.filter(|(_, count)| *count > 0).collect();
            if !weights.is_empty() {
                importers = weights;
            }
            self.share_out(LoadStep::Link, &entries, &importers);
        }
        for (step, entries) in of_all {
            let weights = self
                .modules
                .iter()
                .enumerate()
                .map(|(index, it)| (index, self.weight(it, step, program)));
            self.share_out(step, &entries, &Vec::from_iter(weights));
        }
    }

    fn payer_of(&self, account: Account, program: &Program) -> Payer {
        let running = |top_level| {
            self.module_of(top_level, program).map_or(Payer::Nobody, |it| Payer::Module(it, None))
        };
        let (step, caller, within, index) = match account {
            Account::Run(function) => return running(Some(function)),
            Account::Gap { next } => {
                let awaited = self.marks.get(next).map(|mark| &self.modules[self.module_at(mark)]);
                let is_awaited = awaited.is_some_and(|it| it.is_es_module && it.parent.is_some());
                return if is_awaited { Payer::All(LoadStep::Fetch) } else { Payer::Nobody };
            }
            Account::Loader { step, caller, within, next } => (step, caller, within, next),
        };
        let (last, next) = (index.checked_sub(1).map(|it| &self.marks[it]), self.marks.get(index));
        let for_the_call = |marks: [Option<&'t Mark>; 2]| {
            marks.into_iter().flatten().find(|mark| mark.state.caller == caller)
        };
        let payer = match step {
            // Some loaders find and read each module just before they compile it.
            LoadStep::Link | LoadStep::Fetch => next.filter(|mark| mark.state.is_linking),
            LoadStep::Scan => next.filter(|mark| mark.state.step == Some(step)),
            LoadStep::Bind => None,
            LoadStep::Resolve | LoadStep::Read => for_the_call([next, None]),
            // Compiling goes on for a moment after its mark.
            LoadStep::Compile => for_the_call([next, last]),
            LoadStep::Enter => for_the_call([last, next]),
        };
        match (payer, step) {
            (Some(mark), _) => Payer::Module(self.module_at(mark), Some(step)),
            (None, LoadStep::Link) => Payer::Importers(index),
            (None, LoadStep::Fetch | LoadStep::Bind | LoadStep::Scan) => Payer::All(step),
            // It was loaded before, or is built in, or is no script.
            (None, _) => running(within),
        }
    }

    fn weight(&self, module: &Module, step: LoadStep, program: &Program) -> u64 {
        if step != LoadStep::Scan {
            return module.is_es_module.into();
        }
        let is_scanned =
            !module.is_es_module && module.parent.is_some_and(|it| self.modules[it].is_es_module);
        let source = module.script.and_then(|script| program[script].source.as_ref());
        u64::from(is_scanned) * source.map_or(1, |source| source.text().len() as u64)
    }

    /// No stack tells which of these modules the time was for, so each gets a part by its weight.
    fn share_out(&mut self, step: LoadStep, entries: &Entries, weights: &[(usize, u64)]) {
        let whole = weights.iter().map(|it| it.1).sum::<u64>() as f64;
        let time = entries.iter().fold(Duration::ZERO, |sum, it| sum.saturating_add(it.1.time));
        let all_ticks: u64 = entries.iter().map(|it| it.1.ticks).sum();
        let mut ticks =
            entries.iter().flat_map(|(cost, it)| std::iter::repeat_n(*cost, it.ticks as usize));
        let (mut passed, mut given, none) = (0, 0, Entry::default());
        for &(module, weight) in weights.iter().filter(|(_, weight)| *weight > 0) {
            let part = Duration::try_from_secs_f64(time.as_secs_f64() * weight as f64 / whole);
            self.charge(module, Some(step), None, Entry { time: part.unwrap_or(time), ..none });
            passed += weight;
            let due = (all_ticks as f64 * passed as f64 / whole).round() as usize;
            for cost in ticks.by_ref().take(due - std::mem::replace(&mut given, due)) {
                self.charge(module, Some(step), cost, Entry { ticks: 1, ..none });
            }
        }
    }

    fn charge(
        &mut self,
        module: usize,
        step: Option<LoadStep>,
        cost: Option<CostIdx>,
        entry: Entry,
    ) {
        let Module { times: LoadTimes { resolve, read, compile, run }, loading_until, .. } =
            &mut self.modules[module];
        *loading_until = entry.until.max(*loading_until);
        let time = match step {
            Some(LoadStep::Resolve | LoadStep::Link | LoadStep::Bind) => resolve,
            Some(LoadStep::Read | LoadStep::Fetch) => read,
            Some(LoadStep::Compile | LoadStep::Enter | LoadStep::Scan) => compile,
            None => run,
        };
        *time = time.saturating_add(entry.time);
        let is_run = step.is_none();
        self.charges.extend(cost.map(|cost| Charge { module, cost, ticks: entry.ticks, is_run }));
    }
}
