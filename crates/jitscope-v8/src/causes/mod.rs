//! Why V8 and Node spend time on a program's behalf.
//!
//! Each file lists the [`Rule`]s of one family. A rule's cause has a pair of programs in `pairs/`,
//! which shows that it is found and that its fix helps.
//!
//! The outermost frame inside the owner says most, so the frames are tried from the outside in. The
//! first rule that a frame fits wins. Rules that only say what any call of a builtin costs are tried
//! afterwards, in the same way, so that a reason further in is not hidden by them.

mod arrays;
mod errors;
mod imports;
mod library;
mod loading;
mod memory;
mod node;
mod objects;
mod ordinary;
mod regexps;
mod rule;
mod strings;
mod work;

use std::collections::BTreeMap;

use jitscope_analysis::{Activity, Cause, Evidence, FunctionIdx, Place, Verdict};
use rule::{Rank, Rule};
use rustc_hash::FxHashMap;
use work::{Run, Work};

const FAMILIES: [&[Rule]; 10] = [
    memory::RULES,
    loading::RULES,
    errors::RULES,
    regexps::RULES,
    library::RULES,
    node::RULES,
    arrays::RULES,
    objects::RULES,
    strings::RULES,
    ordinary::RULES,
];

/// Every cause that is particular to V8 and Node, each once.
pub fn all_causes() -> Vec<&'static Cause> {
    let mut causes: Vec<_> =
        rules().chain(memory::COLLECTING).chain(imports::RULES).map(|rule| rule.cause).collect();
    causes.sort_by_key(|cause| cause.name);
    causes.dedup_by_key(|cause| cause.name);
    causes
}

pub(crate) fn diagnose(evidence: &Evidence<'_>) -> Vec<Option<Verdict>> {
    let run = Run::new(evidence);
    let mut rules_by_frame = FxHashMap::<FunctionIdx, Vec<&Rule>>::default();
    for &callee in evidence.costs.iter().flat_map(|cost| &cost.callees) {
        let fitting = || rules().filter(|rule| run.is_one_of(callee, rule.frames)).collect();
        rules_by_frame.entry(callee).or_insert_with(fitting);
    }
    let frameless: Vec<_> = rules().filter(|rule| rule.frames.is_empty()).collect();
    let rule_for = |work: &Work<'_>| {
        let by_source = || rules().find(|rule| rule.is_called_by(work) && rule.applies_to(work));
        let first_in_node = work.cost.callees.iter().position(|&it| run.is_in_node(it));
        let by_frames = work.cost.callees.iter().enumerate().flat_map(|(depth, &callee)| {
            // The owner cannot change how Node's own functions use the engine.
            let is_owners = run.is_in_node(callee) || first_in_node.is_none_or(|it| depth < it);
            rules_by_frame[&callee].iter().filter(move |rule| is_owners || rule.holds_through_node)
        });
        let of_rank = |rank| {
            let mut candidates = by_frames.clone().chain(&frameless).copied();
            candidates.find(|rule| rule.rank == rank && rule.applies_to(work))
        };
        match work.cost.activity {
            Activity::Logging => None,
            Activity::Gc => memory::COLLECTING.iter().find(|rule| rule.applies_to(work)),
            _ if work.cost.import.is_some() => {
                imports::RULES.iter().find(|rule| rule.applies_to(work))
            }
            // The builtin that leads there may be any operator's, and says nothing of what follows.
            _ if work.enters_nameless_engine() && !work.lacks_outer_frames() => {
                [Rank::Overriding, Rank::Specific]
                    .into_iter()
                    .find_map(of_rank)
                    .or_else(by_source)
                    .or_else(|| of_rank(Rank::General))
            }
            _ => work
                .lacks_outer_frames()
                .then(by_source)
                .flatten()
                .or_else(|| Rank::ALL.into_iter().find_map(of_rank)),
        }
    };
    let works: Vec<_> = evidence.costs.iter().map(|cost| run.work(cost)).collect();
    let found: Vec<_> = works.iter().map(rule_for).collect();
    let usual = usual_rules(&works, &found);
    let verdict = |(work, rule): (&Work<'_>, Option<&Rule>)| {
        let rule = rule.or_else(|| {
            usual.get(&work.cost.place?).copied().filter(|_| work.lacks_outer_frames())
        });
        rule.map(|rule| rule.verdict(work)).or_else(|| ordinary::unknown_call(work))
    };
    works.iter().zip(found).map(verdict).collect()
}

/// For each expression, the rule that explains most of its native time. It also serves for the
/// ticks there whose frames were lost.
fn usual_rules(
    works: &[Work<'_>],
    found: &[Option<&'static Rule>],
) -> FxHashMap<Place, &'static Rule> {
    let mut times = BTreeMap::new();
    for (Work { cost, .. }, rule) in works.iter().zip(found) {
        let is_native =
            matches!(cost.activity, Activity::Native | Activity::Idle) && cost.import.is_none();
        if let (Some(place), Some(rule), true) = (cost.place, rule, is_native) {
            let time = u128::from(cost.ticks) + cost.waited.as_millis();
            times.entry((place, rule.cause.name)).or_insert((0, *rule)).0 += time;
        }
    }
    let mut least_first: Vec<_> = times.into_iter().collect();
    least_first.sort_by_key(|(_, (time, _))| *time);
    least_first.into_iter().map(|((place, _), (_, rule))| (place, rule)).collect()
}

fn rules() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.into_iter().flatten()
}
