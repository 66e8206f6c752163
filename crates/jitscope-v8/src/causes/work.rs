//! One cost, with all that a rule may ask about it.

use std::cell::RefCell;

use jitscope_analysis::*;
use rustc_hash::FxHashMap;

use crate::roles::plain_name;
use crate::syntax::{self, Construct, Syntax};

/// What all costs of a run share.
pub(super) struct Run<'e> {
    evidence: &'e Evidence<'e>,
    syntax: FxHashMap<Place, Syntax>,
    /// The name of each callee, which every rule asks for.
    names: FxHashMap<FunctionIdx, &'e str>,
    by_expression: FxHashMap<Expression, Vec<&'e Cost>>,
    shares: RefCell<FxHashMap<(Expression, *const &'static str), f64>>,
    v8_major: Option<u32>,
    has_compile_cache: bool,
}

/// An expression, or a function's code that has no positions.
type Expression = (Option<FunctionIdx>, Option<Place>);

#[derive(Clone, Copy)]
pub(super) struct Work<'w> {
    pub cost: &'w Cost,
    pub syntax: Option<&'w Syntax>,
    run: &'w Run<'w>,
}

impl<'e> Run<'e> {
    pub fn new(evidence: &'e Evidence<'e>) -> Self {
        let mut by_expression = FxHashMap::<_, Vec<_>>::default();
        evidence
            .costs
            .iter()
            .for_each(|it| by_expression.entry((it.owner, it.place)).or_default().push(it));
        let mut names = FxHashMap::default();
        for &callee in evidence.costs.iter().flat_map(|cost| &cost.callees) {
            names.entry(callee).or_insert_with(|| name_of(&evidence.program[callee]));
        }
        let major =
            |isolate: &IsolateInfo| isolate.engine.as_ref()?.1.split('.').next()?.parse().ok();
        Self {
            evidence,
            syntax: syntax::of_costs(evidence.costs, evidence.program),
            has_compile_cache: names.values().any(|name| name.contains("CompileCacheHandler::")),
            names,
            by_expression,
            shares: RefCell::default(),
            v8_major: evidence.isolates.iter().max_by_key(|it| it.ticks).and_then(major),
        }
    }

    pub fn work(&'e self, cost: &'e Cost) -> Work<'e> {
        Work { cost, syntax: cost.place.and_then(|place| self.syntax.get(&place)), run: self }
    }

    fn name(&self, callee: FunctionIdx) -> &'e str {
        self.names[&callee]
    }

    /// Whether a frame is of Node's own JavaScript or C++, and not of the engine.
    pub fn is_in_node(&self, frame: FunctionIdx) -> bool {
        self.evidence.program[frame].script.is_some() || self.name(frame).starts_with("node::")
    }

    /// See [`Rule::frames`](super::rule::Rule::frames) for the forms of `patterns`.
    pub fn is_one_of(&self, frame: FunctionIdx, patterns: &[&str]) -> bool {
        let (name, script) = (self.name(frame), self.evidence.program.script_of(frame));
        patterns.iter().any(|pattern| match (script, pattern.strip_prefix('*')) {
            (Some(script), _) => {
                let (in_script, function) = pattern.split_once(' ').unwrap_or((pattern, ""));
                is_script(in_script)
                    && script.name.starts_with(in_script)
                    && name.contains(function)
            }
            (None, Some(part)) => name.contains(part),
            (None, None) => name.starts_with(pattern),
        })
    }
}

/// A frame's name, without what differs between builds and versions.
fn name_of(function: &FunctionInfo) -> &str {
    match function.kind {
        FunctionKind::RegExp => "(regexp)",
        _ => plain_name(&function.name)
            .trim_start_matches("Builtin_Impl_")
            .trim_start_matches("Builtin_"),
    }
}

fn is_script(pattern: &str) -> bool {
    pattern.starts_with("node:") && !pattern.starts_with("node::")
}

impl<'w> Work<'w> {
    /// If the cost stands for an import, that and all the modules which it loaded.
    pub fn import(&self) -> Option<(&'w CostlyImport, &'w [Module])> {
        let Evidence { imports, modules, .. } = self.run.evidence;
        let import = &imports[self.cost.import?];
        Some((import, &modules[import.module..=import.module + modules[import.module].descendants]))
    }

    /// The script's text before and after the cost's place.
    pub fn source_around(&self) -> Option<(&'w str, &'w str)> {
        let place = self.cost.place?;
        let source = self.run.evidence.program.script_of(place.function)?.source.as_ref()?;
        Some(source.text().split_at(source.byte_at(place.line, place.column)?))
    }

    pub fn v8_major(&self) -> Option<u32> {
        self.run.v8_major
    }

    /// Whether any sample found Node reading or writing its compile cache.
    pub fn has_compile_cache(&self) -> bool {
        self.run.has_compile_cache
    }

    pub fn runs_webassembly(&self) -> bool {
        let program = self.run.evidence.program;
        self.cost.callees.iter().any(|&it| program[it].kind == FunctionKind::Wasm)
    }

    pub fn has(&self, construct: Construct) -> bool {
        self.syntax.is_some_and(|syntax| syntax.has(construct))
    }

    /// What the source calls, such as `JSON.parse()`.
    pub fn callee(&self) -> Option<String> {
        Some(format!("{}()", self.syntax?.callee.as_ref()?.trim_start_matches('.')))
    }

    pub fn passes_through(&self, frames: &[&str]) -> bool {
        self.cost.callees.iter().any(|&callee| self.run.is_one_of(callee, frames))
    }

    /// Whether the owner calls one of these itself.
    pub fn starts_in(&self, frames: &[&str]) -> bool {
        self.cost.callees.first().is_some_and(|&outermost| self.run.is_one_of(outermost, frames))
    }

    /// Whether none of the runtime's own JavaScript lies between the owner and the engine.
    pub fn is_direct(&self) -> bool {
        self.runtime_depth() == 0
    }

    /// How many frames of the runtime's own JavaScript there are.
    pub fn runtime_depth(&self) -> usize {
        let program = self.run.evidence.program;
        self.cost.callees.iter().filter(|&&callee| program[callee].script.is_some()).count()
    }

    /// Whether the frames that would tell what the owner called are missing, or have no names.
    pub fn lacks_outer_frames(&self) -> bool {
        self.cost.callees.first().is_none_or(|&outermost| {
            let function = &self.run.evidence.program[outermost];
            let is_entry = ["Runtime_", "Builtin_"].iter().any(|it| function.name.contains(it));
            matches!(function.kind, FunctionKind::Library | FunctionKind::Native) && !is_entry
        }) && !self.cost.is_own_code()
            && matches!(self.cost.activity, Activity::Native | Activity::Idle)
    }

    /// Whether the time is in the engine's C++, which on Windows has no names.
    pub fn enters_nameless_engine(&self) -> bool {
        let mut callees = self.cost.callees.iter().map(|&it| &self.run.evidence.program[it]);
        callees.any(|it| it.kind == FunctionKind::Library && it.name.ends_with(".exe"))
    }

    /// The outermost function of the runtime's own JavaScript.
    pub fn runtime_function(&self) -> Option<&FunctionInfo> {
        self.cost
            .callees
            .iter()
            .map(|&it| &self.run.evidence.program[it])
            .find(|it| it.script.is_some())
    }

    /// A worker may well spend its life waiting for work.
    pub fn is_on_main_thread(&self) -> bool {
        let isolates = self.run.evidence.isolates;
        let is_first =
            |index: usize| isolates[..index].iter().all(|it| it.pid != isolates[index].pid);
        self.cost.isolate.is_none_or(is_first)
    }

    pub fn site(&self) -> Option<&IcSite> {
        self.cost.site.map(|site| &self.run.evidence.sites[site])
    }

    /// The part of this expression's ticks that passes through one of these frames.
    pub fn share_through(&self, frames: &'static [&'static str]) -> f64 {
        let key = ((self.cost.owner, self.cost.place), frames.as_ptr());
        let measure = || {
            let all = || self.neighbours().filter(|it| it.cost.activity != Activity::Gc);
            let passing: u64 =
                all().filter(|it| it.passes_through(frames)).map(|it| it.cost.ticks).sum();
            passing as f64 / all().map(|it| it.cost.ticks).sum::<u64>().max(1) as f64
        };
        *self.run.shares.borrow_mut().entry(key).or_insert_with(measure)
    }

    /// The ticks of this expression, whatever they were spent on.
    pub fn expressions_ticks(&self) -> u64 {
        self.neighbours().map(|it| it.cost.ticks).sum()
    }

    /// The pattern that was being matched, or else the one that this expression matches most.
    pub fn pattern(&self) -> Option<&str> {
        let own = |cost: &Cost| {
            let callees = cost.callees.iter().map(|&it| &self.run.evidence.program[it]);
            callees.rev().find(|it| it.kind == FunctionKind::RegExp).map(|it| &*it.name)
        };
        let told = own(self.cost).or_else(|| {
            let matching = self.neighbours().filter_map(|it| Some((it.cost.ticks, own(it.cost)?)));
            matching.max().filter(|_| self.cost.place.is_some()).map(|(_, pattern)| pattern)
        })?;
        if told.is_empty() { self.syntax?.pattern.as_deref() } else { Some(told) }
    }

    /// Whether the source calls the very builtin that the outermost frame is, as `sort` is
    /// `ArrayPrototypeSort`.
    pub fn names_its_builtin(&self) -> bool {
        let method = self.syntax.and_then(Syntax::method).map(str::to_lowercase);
        let builtin = self.cost.callees.first().map(|&it| self.run.name(it).to_lowercase());
        method
            .zip(builtin)
            .is_some_and(|(method, builtin)| method.len() > 2 && builtin.contains(&method))
    }

    fn neighbours(&self) -> impl Iterator<Item = Self> {
        let all = &self.run.by_expression[&(self.cost.owner, self.cost.place)];
        all.iter().map(|&cost| Self { cost, ..*self })
    }
}
