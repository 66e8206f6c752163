//! Makes one thread's tree of modules, and settles its accounts with them.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::ledger::{Account, Entry, Ledger, Mark};
use super::{ImportEdge, LoadStep, LoadTimes, Module};
use crate::costs::CostIdx;
use crate::knowledge::Knowledge;
use crate::program::{
    FunctionIdx, FunctionInfo, FunctionKind, Place, PositionIdx, Positions, Program,
};

/// The ticks of one cost that went to loading one module.
pub(crate) struct Charge {
    pub(super) module: usize,
    pub(super) cost: CostIdx,
    pub(super) ticks: u64,
    pub(super) is_run: bool,
}

struct Tree<'t> {
    marks: &'t [Mark],
    /// In the order of their first marks. A module that was loaded again has several.
    modules: Vec<Module>,
    by_name: FxHashMap<&'t str, usize>,
    /// For each module, how often it was looked for.
    lookups: Vec<u64>,
    charges: Vec<Charge>,
}

impl Ledger {
    /// Adds its modules to `all`, and returns their ticks.
    pub fn settle(
        &self,
        isolate: usize,
        all: &mut Vec<Module>,
        positions: &Positions,
        program: &mut Program,
        knowledge: &dyn Knowledge,
    ) -> Vec<Charge> {
        let (modules, by_name, lookups, charges) = Default::default();
        let mut tree = Tree { marks: &self.marks, modules, by_name, lookups, charges };
        self.marks.iter().for_each(|mark| tree.add(mark, isolate, positions, program));
        if tree.modules.iter().any(|module| module.is_es_module) {
            tree.follow(&knowledge.imports(&tree.modules, program), program);
        }
        let mut entries: Vec<_> =
            self.entries.iter().map(|(key, entry)| (key.0, key.1, *entry)).collect();
        entries.sort_unstable_by_key(|&(account, cost, _)| (account, cost));
        tree.settle(&entries, program);
        tree.append_to(all)
    }
}

impl<'t> Tree<'t> {
    fn add(&mut self, mark: &'t Mark, isolate: usize, positions: &Positions, program: &Program) {
        if self.by_name.contains_key(&*mark.name) {
            return;
        }
        let place = |call: PositionIdx| {
            let (_, at) = positions
                .chain(call)
                .find(|(_, at)| program.origin_of(at.function).is_editable())?;
            Some(program.place(at.function, at.point).unwrap_or(program.start_of(at.function)))
        };
        let parent = self.module_of(mark.state.module, program);
        self.by_name.insert(&mark.name, self.modules.len());
        self.lookups.push(1);
        self.modules.push(Module {
            name: mark.name.clone(),
            script: mark.script,
            origin: program.notation.origin_of(&mark.name),
            isolate,
            compiled_at: mark.at,
            is_es_module: mark.is_es_module,
            parent,
            depth: 0,
            descendants: 0,
            imported_at: mark.state.caller.and_then(place),
            times: LoadTimes::default(),
            total: LoadTimes::default(),
        });
    }

    /// Modules run depth first, in the order of their declarations, so that decides who imported each.
    fn follow(&mut self, edges: &[Vec<ImportEdge>], program: &mut Program) {
        let mut is_reached = vec![false; self.modules.len()];
        for root in 0..self.modules.len() {
            let mut path = vec![(root, edges[root].iter())];
            path.retain(|_| !std::mem::replace(&mut is_reached[root], true));
            while let Some((importer, rest)) = path.last_mut() {
                let (importer, Some(edge)) = (*importer, rest.next()) else {
                    path.pop();
                    continue;
                };
                let place = top_level(&self.modules[importer], program).map(|function| Place {
                    function,
                    line: edge.line,
                    column: edge.column,
                });
                let target = &mut self.modules[edge.target];
                // One that another module has required was loaded by that one.
                let is_taken = !target.is_es_module && target.imported_at.is_some();
                if edge.is_dynamic {
                    target.imported_at =
                        target.imported_at.or(place.filter(|_| edge.target > importer));
                } else if is_taken || std::mem::replace(&mut is_reached[edge.target], true) {
                    self.lookups[importer] += 1;
                } else {
                    (target.parent, target.imported_at) = (Some(importer), place);
                    path.push((edge.target, edges[edge.target].iter()));
                }
            }
        }
    }

    fn settle(&mut self, entries: &[(Account, Option<CostIdx>, Entry)], program: &Program) {
        let mut shared = [const { Vec::new() }; 3];
        for &(account, cost, entry) in entries {
            let (module, step) = match account {
                Account::Run(function) => (self.module_of(Some(function), program), None),
                Account::Gap { next } => {
                    let awaited =
                        self.marks.get(next).map(|it| &self.modules[self.by_name[&*it.name]]);
                    let is_awaited =
                        awaited.is_some_and(|it| it.is_es_module && it.parent.is_some());
                    shared[1].extend(is_awaited.then_some((cost, entry)));
                    continue;
                }
                Account::Loader {
                    step: step @ (LoadStep::Link | LoadStep::Fetch | LoadStep::Scan),
                    ..
                } => {
                    shared[step as usize - LoadStep::Link as usize].push((cost, entry));
                    continue;
                }
                Account::Loader { step, caller, within, next } => {
                    // Compiling goes on for a moment after its mark.
                    let last = next
                        .checked_sub(1)
                        .filter(|_| matches!(step, LoadStep::Compile | LoadStep::Enter));
                    let order = if step == LoadStep::Enter {
                        [last, Some(next)]
                    } else {
                        [Some(next), last]
                    };
                    let mut near = order.into_iter().filter_map(|index| self.marks.get(index?));
                    match near.find(|mark| mark.state.caller == caller) {
                        Some(mark) => (Some(self.by_name[&*mark.name]), Some(step)),
                        // It was loaded before, or is built in, or is no script.
                        None => (self.module_of(within, program), None),
                    }
                }
            };
            module.into_iter().for_each(|module| self.charge(module, step, cost, entry));
        }
        for (step, entries) in
            [LoadStep::Link, LoadStep::Fetch, LoadStep::Scan].into_iter().zip(shared)
        {
            self.share_out(step, &entries, program);
        }
    }

    /// No stack tells which of the modules that load together this time was for.
    fn share_out(
        &mut self,
        step: LoadStep,
        entries: &[(Option<CostIdx>, Entry)],
        program: &Program,
    ) {
        let weight = |(module, &lookups): (&Module, &u64)| match step {
            LoadStep::Link if module.is_es_module => lookups,
            LoadStep::Fetch if module.is_es_module => 1,
            LoadStep::Scan
                if !module.is_es_module
                    && module.parent.is_some_and(|it| self.modules[it].is_es_module) =>
            {
                let source = module.script.and_then(|script| program[script].source.as_ref());
                source.map_or(1, |source| source.text().len() as u64)
            }
            _ => 0,
        };
        let weights: Vec<_> = self.modules.iter().zip(&self.lookups).map(weight).collect();
        let whole = weights.iter().sum::<u64>() as f64;
        let time = entries.iter().fold(Duration::ZERO, |sum, it| sum.saturating_add(it.1.time));
        let all_ticks: u64 = entries.iter().map(|it| it.1.ticks).sum();
        let mut ticks =
            entries.iter().flat_map(|(cost, it)| std::iter::repeat_n(*cost, it.ticks as usize));
        let (mut passed, mut given) = (0, 0);
        for (module, weight) in weights.into_iter().enumerate().filter(|(_, weight)| *weight > 0) {
            self.charge(
                module,
                Some(step),
                None,
                Entry { time: time.mul_f64(weight as f64 / whole), ticks: 0 },
            );
            passed += weight;
            let due = (all_ticks as f64 * passed as f64 / whole).round() as usize;
            for cost in ticks.by_ref().take(due - std::mem::replace(&mut given, due)) {
                self.charge(module, Some(step), cost, Entry { time: Duration::ZERO, ticks: 1 });
            }
        }
    }

    /// Without a step, the module was running.
    fn charge(
        &mut self,
        module: usize,
        step: Option<LoadStep>,
        cost: Option<CostIdx>,
        entry: Entry,
    ) {
        let LoadTimes { resolve, read, compile, run } = &mut self.modules[module].times;
        let time = match step {
            Some(LoadStep::Resolve | LoadStep::Link) => resolve,
            Some(LoadStep::Read | LoadStep::Fetch) => read,
            Some(LoadStep::Compile | LoadStep::Enter | LoadStep::Scan) => compile,
            None => run,
        };
        *time = time.saturating_add(entry.time);
        self.charges.extend(cost.map(|cost| Charge {
            module,
            cost,
            ticks: entry.ticks,
            is_run: step.is_none(),
        }));
    }

    /// Puts each module before its descendants, and those with the most time first.
    fn append_to(mut self, all: &mut Vec<Module>) -> Vec<Charge> {
        let count = self.modules.len();
        for index in 0..count {
            let times = self.modules[index].times;
            let line = std::iter::successors(Some(index), |&it| self.modules[it].parent);
            let line: Vec<_> = line.take(count).collect();
            // Two modules can each seem to have loaded the other, if one was loaded twice.
            let is_circular = line[1..].contains(&index);
            self.modules[index].parent.take_if(|_| is_circular);
            for &above in &line[..if is_circular { 1 } else { line.len() }] {
                self.modules[above].total += times;
            }
        }
        let mut children = vec![Vec::new(); count + 1];
        (0..count)
            .for_each(|index| children[self.modules[index].parent.unwrap_or(count)].push(index));
        children
            .iter_mut()
            .for_each(|list| list.sort_by_key(|&it| (self.modules[it].total.sum(), count - it)));
        let (first, mut new_index, mut waiting) =
            (all.len(), vec![0; count], children[count].clone());
        while let Some(index) = waiting.pop() {
            let parent = self.modules[index].parent.map(|it| new_index[it]);
            let depth = parent.map_or(0, |it: usize| all[it].depth + 1);
            new_index[index] = all.len();
            all.push(Module { parent, depth, ..self.modules[index].clone() });
            waiting.extend(&children[index]);
        }
        for index in (first..all.len()).rev() {
            if let Some(parent) = all[index].parent {
                all[parent].descendants += 1 + all[index].descendants;
            }
        }
        self.charges.iter_mut().for_each(|charge| charge.module = new_index[charge.module]);
        self.charges
    }

    fn module_of(&self, top_level: Option<FunctionIdx>, program: &Program) -> Option<usize> {
        self.by_name.get(&*program.script_of(top_level?)?.name).copied()
    }
}

fn top_level(module: &Module, program: &mut Program) -> Option<FunctionIdx> {
    let unnamed = FunctionInfo::named("", FunctionKind::Script);
    Some(program.add_function(FunctionInfo {
        script: Some(module.script?),
        line: 1,
        column: 1,
        ..unnamed
    }))
}
