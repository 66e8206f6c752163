//! The one list of causes, for `explain` and for the manual.

use jitscope_analysis::{Cause, DeoptClass, Diagnosis, Entry};

use crate::names::class_name;

const AS_THE_REASON_SAYS: &str = "Follow the finding, whose advice depends on the engine's reason. Most ask for one type or shape at that place.";

/// Every cause that a report can name, in order, given those of the engine.
pub fn entries(of_engine: &[&Cause]) -> Vec<Entry> {
    let causes = of_engine.iter().chain(&Cause::OF_ANY_VM).map(|&cause| cause.into());
    let mut all: Vec<_> = causes.chain(Diagnosis::entries()).chain(setbacks()).collect();
    all.sort_by_key(|entry| entry.name);
    all.dedup_by_key(|entry| entry.name);
    all
}

fn setbacks() -> [Entry; 7] {
    let deopt =
        |class, what, why, fix| Entry::of_kind("deopt", [class_name(class), what, why, fix]);
    let harmless = |class, what, why| Entry { fix: None, ..deopt(class, what, why, "") };
    [
        deopt(
            DeoptClass::Loop,
            "a deopt loop",
            "A function lost five or more compiled versions at one place, and ran in slow tiers while each was replaced.",
            AS_THE_REASON_SAYS,
        ),
        deopt(
            DeoptClass::Repeated,
            "a repeated deopt",
            "A function lost three or four compiled versions at one place.",
            AS_THE_REASON_SAYS,
        ),
        harmless(
            DeoptClass::WarmUp,
            "a deopt in warm-up",
            "The engine learned something new about a function, as it does once or twice for most.",
        ),
        harmless(
            DeoptClass::OnStackReplacement,
            "leaving code that was compiled for a running loop",
            "It is a step on the way to better code.",
        ),
        deopt(
            DeoptClass::SideExit,
            "side exits from compiled code",
            "Each time a guard fails, a slow tier goes on from there.",
            AS_THE_REASON_SAYS,
        ),
        deopt(
            DeoptClass::Abort,
            "code that the compiler gave up on",
            "It stays in the slow tiers.",
            "Move what the reason names out of the hot loop.",
        ),
        Entry::of_kind(
            "unoptimizable",
            [
                "unoptimizable",
                "a function that is never optimised",
                "The engine passes over it, as V8 does with more than 60 KiB of bytecode.",
                "Split it, or follow the finding's advice for the engine's reason.",
            ],
        ),
    ]
}
