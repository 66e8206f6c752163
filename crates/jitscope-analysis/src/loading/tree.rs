//! Makes one thread's tree of modules.

use rustc_hash::FxHashMap;

use super::ledger::{Ledger, Mark};
use super::{ImportEdge, LoadTimes, Module};
use crate::costs::CostIdx;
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

pub(super) struct Tree<'t> {
    pub marks: &'t [Mark],
    /// In the order of their first marks. A module that was loaded again has several.
    pub modules: Vec<Module>,
    by_name: FxHashMap<&'t str, usize>,
    /// For each module, how many imports it declares.
    pub import_counts: Vec<u64>,
    pub charges: Vec<Charge>,
}

impl Ledger {
    /// Adds its modules to `all`, and returns their ticks.
    pub fn settle(
        &self,
        isolate: usize,
        all: &mut Vec<Module>,
        positions: &Positions,
        program: &mut Program,
        imports_of: impl Fn(&[Module], &Program) -> Vec<Vec<ImportEdge>>,
    ) -> Vec<Charge> {
        let (modules, by_name, import_counts, charges) = Default::default();
        let mut tree = Tree { marks: &self.marks, modules, by_name, import_counts, charges };
        self.marks.iter().for_each(|mark| tree.add(mark, isolate, positions, program));
        if tree.modules.iter().any(|module| module.is_es_module) {
            let edges = imports_of(&tree.modules, program);
            tree.import_counts = edges.iter().map(|its| its.len() as u64).collect();
            tree.follow(&edges, program);
        }
        for module in &mut tree.modules {
            module.first_called_at =
                module.script.and_then(|it| self.first_calls.get(&it).copied());
        }
        tree.charge_all(self, program);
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
        self.import_counts.push(0);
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
            loading_until: mark.at,
            first_called_at: None,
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
                } else if !is_taken && !std::mem::replace(&mut is_reached[edge.target], true) {
                    (target.parent, target.imported_at) = (Some(importer), place);
                    path.push((edge.target, edges[edge.target].iter()));
                }
            }
        }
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

    pub fn module_at(&self, mark: &Mark) -> usize {
        self.by_name[&*mark.name]
    }

    pub fn module_of(&self, top_level: Option<FunctionIdx>, program: &Program) -> Option<usize> {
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
