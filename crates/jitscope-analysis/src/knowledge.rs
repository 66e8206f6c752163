//! The one interface through which the analysis learns about an engine.

use rustc_hash::FxHashSet;

use crate::cause::Verdict;
use crate::costs::Cost;
use crate::deopts::DeoptSite;
use crate::ics::{Diagnosis, IcSite};
use crate::isolate::IsolateInfo;
use crate::loading::{CostlyImport, ImportEdge, Module};
use crate::notation::{AnyVm, Notation};
use crate::program::Program;
use crate::shapes::Shape;

/// Chooses the knowledge for the engine of this name, or for an input that names none.
pub type KnowledgeOf = fn(Option<&str>) -> &'static dyn Knowledge;

/// What is known of one engine: what its names mean, and what to advise its users. Each default
/// suits a VM of which nothing is known.
pub trait Knowledge: Notation {
    /// The words that reports use for this engine's things.
    fn vocabulary(&self) -> Vocabulary {
        Vocabulary { language: "program", packages: "packages", is_javascript: false }
    }

    /// The identifiers in a source: its words outside literals and comments. `None` if the language
    /// is not known.
    fn identifiers(&self, _script: &str, _text: &str) -> Option<FxHashSet<Box<str>>> {
        None
    }

    /// What to call a shape that is no ordinary object, such as that of an array or a string.
    fn shape_label(&self, _shape: &Shape) -> Option<String> {
        None
    }

    /// What to call the arrays that store their elements in this way.
    fn elements_label(&self, elements_kind: &str) -> String {
        elements_kind.into()
    }

    /// Whether the code of this name serves only sites that are megamorphic.
    fn is_megamorphic_lookup(&self, _name: &str) -> bool {
        false
    }

    /// The cause of each cost, where the engine's own ways explain it.
    fn diagnose(&self, evidence: &Evidence<'_>) -> Vec<Option<Verdict>> {
        vec![None; evidence.costs.len()]
    }

    /// For each of one thread's modules, the imports in its text that lead to another of them.
    fn imports(&self, modules: &[Module], _program: &Program) -> Vec<Vec<ImportEdge>> {
        vec![Vec::new(); modules.len()]
    }

    /// What to write in place of a slow site.
    fn site_fix(&self, site: &IcSite, _program: &Program) -> Option<&'static str> {
        let fix = match site.diagnosis.as_ref()? {
            Diagnosis::PropertyOrder(..) => "Build them in one order.",
            Diagnosis::OptionalProperties(_) => "Give every object all of them when it is built.",
            _ => return None,
        };
        Some(fix)
    }

    /// Why a deopt happened, and what to do about it.
    fn deopt_advice(&self, _site: &DeoptSite) -> Advice {
        Advice::default()
    }

    /// The same for a function that the engine gave up on for this reason.
    fn unoptimizable_advice(&self, _reason: &str) -> Advice {
        Advice { why: Some("It stays in the slow tiers for the rest of the run."), fix: None }
    }
}

/// What a run has shown. Functions and the places of costs are still those of the code that ran.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Evidence<'a> {
    /// The scripts and functions.
    pub program: &'a Program,
    /// Where the time went.
    pub costs: &'a [Cost],
    /// The inline caches that the costs refer to.
    pub sites: &'a [IcSite],
    /// The isolates.
    pub isolates: &'a [IsolateInfo],
    /// The modules.
    pub modules: &'a [Module],
    /// The imports that the costs refer to.
    pub imports: &'a [CostlyImport],
}

/// The words that differ between engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vocabulary {
    /// A short name for the program's own code, such as `JS`.
    pub language: &'static str,
    /// Such as `npm packages`.
    pub packages: &'static str,
    /// Whether sources are to be shown as JavaScript.
    pub is_javascript: bool,
}

/// Sentences on a finding.
#[derive(Clone, Copy, Debug, Default)]
pub struct Advice {
    /// What happened.
    pub why: Option<&'static str>,
    /// What to write instead.
    pub fix: Option<&'static str>,
}

impl Knowledge for AnyVm {}
