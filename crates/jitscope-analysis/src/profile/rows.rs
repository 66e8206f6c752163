//! Flat tables: self and total ticks by function, script and package.

use std::cmp::Reverse;
use std::hash::Hash;

use jitscope::event::{CodeTag, Tier};
use rustc_hash::FxHashMap;

use super::tree::{Frame, NodeIdx, ROOT, Visit};
use super::{Charge, Profile};
use crate::notation::Origin;
use crate::program::{FunctionIdx, FunctionInfo, FunctionKind, Program, ScriptIdx};
use crate::role::Role;

/// The ticks of one function, script or package.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row<K> {
    /// Which one.
    pub key: K,
    /// Ticks in its own code.
    pub self_ticks: u64,
    /// Ticks with it anywhere on the stack. Recursion counts once.
    pub total_ticks: u64,
    by_tier: [u64; Tier::ALL.len()],
}

impl<K> Row<K> {
    pub(crate) fn new(key: K) -> Self {
        Self { key, self_ticks: 0, total_ticks: 0, by_tier: Default::default() }
    }

    pub(crate) fn add_self_ticks(&mut self, ticks: u64, tier: Tier) {
        self.self_ticks += ticks;
        self.by_tier[tier as usize] += ticks;
    }

    /// The self ticks by the tier of the code that ran, lowest first, leaving out the empty ones.
    pub fn tiers(&self) -> impl Iterator<Item = (Tier, u64)> {
        let all = Tier::ALL.iter().copied().zip(self.by_tier);
        all.filter(|&(tier, ticks)| ticks > 0 && tier != Tier::Unknown)
    }
}

impl Profile {
    /// Every function that was sampled, with its tiers merged.
    pub fn functions(&self, program: &Program, charge: Charge) -> Vec<Row<FunctionIdx>> {
        self.rows(program, charge, |function| function)
    }

    /// Every script that was sampled. Code with no script shares the row `None`.
    pub fn scripts(&self, program: &Program, charge: Charge) -> Vec<Row<Option<ScriptIdx>>> {
        self.rows(program, charge, |function| program[function].script)
    }

    /// The user's code, each package, the runtime and the engine.
    pub fn origins<'p>(&self, program: &'p Program, charge: Charge) -> Vec<Row<&'p Origin>> {
        self.rows(program, charge, |function| program.origin_of(function))
    }

    /// Whether code has its own ticks even under [`Charge::Caller`].
    pub fn keeps_its_ticks(&self, function: FunctionIdx, program: &Program) -> bool {
        let function = &program[function];
        // Without call sites, the frame outside an inline cache may not be the one that ran it.
        function.kind.is_program()
            || (!self.call_sites
                && function.kind == FunctionKind::Builtin
                && matches!(
                    program.notation.role_of_generated(CodeTag::Builtin, &function.name),
                    Role::Ic(_)
                ))
    }

    /// For each node, the node that takes its ticks.
    pub(super) fn charged_nodes(&self, program: &Program, charge: Charge) -> Vec<NodeIdx> {
        let mut charged: Vec<NodeIdx> = (0..self.tree.nodes.len() as NodeIdx).collect();
        if charge == Charge::Itself {
            return charged;
        }
        for (index, node) in self.tree.nodes.iter().enumerate().skip(1) {
            let function = self.frames.get(node.key).functions[0];
            // The function that a collection interrupted may not have made the garbage.
            let is_gc = *program[function].name == *FunctionInfo::GC;
            if !self.keeps_its_ticks(function, program) && !is_gc && node.parent != ROOT {
                charged[index] = charged[node.parent as usize];
            }
        }
        charged
    }

    fn rows<K: Copy + Ord + Hash>(
        &self,
        program: &Program,
        charge: Charge,
        key_of: impl Fn(FunctionIdx) -> K,
    ) -> Vec<Row<K>> {
        let mut rows = Vec::new();
        let mut index = FxHashMap::default();
        let row_of: Vec<usize> = (0..program.function_count())
            .map(|function| {
                *index.entry(key_of(FunctionIdx::from_usize(function))).or_insert_with_key(|&key| {
                    rows.push(Row::new(key));
                    rows.len() - 1
                })
            })
            .collect();
        let frame_of = |node: NodeIdx| self.frames.get(self.tree.node(node).key);
        let charged = self.charged_nodes(program, charge);

        // A row gains the ticks that pass between its outermost entry and the matching exit.
        let mut depth = vec![0u32; rows.len()];
        let mut passed = 0u64;
        for visit in self.tree.walk() {
            let (Visit::Enter(node) | Visit::Leave(node)) = visit;
            let shown =
                if charged[node as usize] == node { &*frame_of(node).functions } else { &[] };
            for function in shown {
                let row = row_of[function.as_usize()];
                let (depth, total) = (&mut depth[row], &mut rows[row].total_ticks);
                match visit {
                    Visit::Enter(_) if *depth == 0 => *total = total.wrapping_sub(passed),
                    Visit::Leave(_) if *depth == 1 => *total = total.wrapping_add(passed),
                    _ => {}
                }
                *depth = if matches!(visit, Visit::Enter(_)) { *depth + 1 } else { *depth - 1 };
            }
            if let (Visit::Enter(_), ticks @ 1..) =
                (visit, u64::from(self.tree.node(node).self_ticks))
            {
                let Frame { functions, tier } = frame_of(charged[node as usize]);
                let row = &mut rows[row_of[functions[functions.len() - 1].as_usize()]];
                row.add_self_ticks(ticks, *tier);
                passed += ticks;
            }
        }
        rows.retain(|row| row.total_ticks > 0);
        rows.sort_unstable_by_key(|row| {
            (Reverse(row.self_ticks), Reverse(row.total_ticks), row.key)
        });
        rows
    }
}
