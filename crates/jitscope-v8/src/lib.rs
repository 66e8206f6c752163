//! All that the analysis and the reports are told about V8, Node and JavaScript.
//!
//! How one version of V8 spells its log is not here, but in `jitscope-v8log`.
#![forbid(unsafe_code)]

mod causes;
mod deopts;
mod entries;
mod helpers;
mod imports;
mod loaders;
mod origin;
mod roles;
mod shapes;
mod sites;
mod syntax;

use std::borrow::Cow;

pub use causes::all_causes;
use jitscope::event::{CodeTag, ShapeChange, Tier};
use jitscope_analysis::*;
use rustc_hash::FxHashSet;

/// The knowledge for the engine of this name. Old V8 logs and `.cpuprofile` files name none.
pub fn knowledge_of(engine: Option<&str>) -> &'static dyn Knowledge {
    match engine {
        None | Some("V8") => &V8,
        Some(_) => &AnyVm,
    }
}

/// V8, in Node, Deno or Chromium.
#[derive(Debug)]
pub struct V8;

impl Notation for V8 {
    fn origin_of(&self, script: &str) -> Origin {
        origin::of_script(script)
    }

    fn declared_name<'a>(&self, script: &str, text: &'a str) -> Option<&'a str> {
        origin::declared_name(script, text)
    }

    fn role_of_generated(&self, tag: CodeTag<'_>, name: &str) -> Role {
        roles::of_generated(tag, name)
    }

    fn role_of_native(&self, symbol: &str) -> Role {
        roles::of_native(symbol)
    }

    fn builtin_behind<'a>(&self, symbol: &'a str) -> Option<&'a str> {
        symbol.strip_prefix("Builtins_")
    }

    fn explains_collections(&self) -> bool {
        true
    }

    fn embeds_webassembly(&self) -> bool {
        true
    }

    /// V8 13 gives 1:1 for every address in Maglev code.
    fn is_placeholder(&self, line: u32, column: u32, tier: Tier) -> bool {
        (line, column, tier) == (1, 1, Tier::MidTier)
    }

    fn property_name<'a>(&self, key: &'a str) -> Cow<'a, str> {
        shapes::property_name(key)
    }

    fn step_of(&self, change: &ShapeChange<'_>) -> Step {
        shapes::step_of(change)
    }

    fn is_array(&self, instance_type: &str) -> bool {
        instance_type.contains("ARRAY_TYPE")
    }

    fn can_allocate(&self, source: &str, builtin: Option<&str>) -> bool {
        builtin.is_some_and(|name| !name.starts_with("Allocate"))
            || syntax::starts_allocation(source)
    }

    /// The default of `--max-optimized-bytecode-size`. From V8 11 nothing is logged about it.
    fn bytecode_limit(&self) -> Option<(u32, &'static str)> {
        Some((60 << 10, "Function is too big to be optimized"))
    }

    /// A collection invalidates code too, when it frees an object or starts to tenure others.
    fn is_caused_by_a_change(&self, kind: &str, reason: &str) -> bool {
        kind == "dependency-change"
            && !["weak", "allocation site"].iter().any(|it| reason.contains(it))
    }

    fn stage_of(&self, script: &str, function: &str) -> Stage {
        loaders::stage_of(script, function)
    }

    fn compiles_es_modules(&self, script: &str, function: &str) -> bool {
        script.starts_with(loaders::ES_LOADER) && loaders::COMPILING_ES.contains(&function)
    }

    fn helper_work(&self, thread_name: &str, frames: &[&str]) -> Option<HelperWork> {
        helpers::work_of(thread_name, frames)
    }

    fn is_blocking_call(&self, function: &str) -> bool {
        function.contains("Sync")
    }

    fn is_job_of(&self, task: &str, job: &str) -> bool {
        helpers::is_job_of(task, job)
    }

    fn is_untold_pattern(&self, name: &str) -> bool {
        name == "Regular expression code"
    }

    fn is_tier_up(&self, reason: &str) -> bool {
        reason.contains("OSR")
    }
}

impl Knowledge for V8 {
    fn vocabulary(&self) -> Vocabulary {
        Vocabulary { language: "JS", packages: "npm packages", is_javascript: true }
    }

    fn identifiers(&self, script: &str, text: &str) -> Option<FxHashSet<Box<str>>> {
        Some(syntax::identifiers(script, text))
    }

    fn shape_label(&self, shape: &Shape) -> Option<String> {
        shapes::label(shape)
    }

    fn elements_label(&self, elements_kind: &str) -> String {
        shapes::array_type(elements_kind)
    }

    fn is_megamorphic_lookup(&self, name: &str) -> bool {
        name.contains("IC_Megamorphic") || name == "LoadIC_Noninlined"
    }

    fn diagnose(&self, evidence: &Evidence<'_>) -> Vec<Option<Verdict>> {
        causes::diagnose(evidence)
    }

    fn imports(&self, modules: &[Module], program: &Program) -> Vec<Vec<ImportEdge>> {
        imports::edges(modules, program)
    }

    fn site_fix(&self, site: &IcSite, program: &Program) -> Option<&'static str> {
        sites::fix(site, program)
    }

    fn deopt_advice(&self, site: &DeoptSite) -> Advice {
        deopts::advice(site)
    }

    fn unoptimizable_advice(&self, reason: &str) -> Advice {
        deopts::unoptimizable_advice(reason)
    }
}
