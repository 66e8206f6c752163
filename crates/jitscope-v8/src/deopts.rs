//! What V8's reasons for giving up on optimised code mean.

use jitscope_analysis::{Advice, DeoptSite};

/// Words of the reason, and what they mean.
const REASONS: &[(&[&str], &str)] = &[
    (&["wrong map", "wrong instance type"], "It met an object of a shape that it had not seen."),
    (
        &["not a Smi", "lost precision", "overflow", "minus zero"],
        "It was compiled for small integers and met another value.",
    ),
    (
        &["not a heap number", "not a Number", "not a String"],
        "It met a value of another type than before.",
    ),
    (
        &["wrong call target", "wrong feedback cell"],
        "It was compiled to call one function and met another.",
    ),
    (&["out of bounds"], "An index went past the end of an array."),
    (&["hole"], "It read a hole in an array."),
    (&["Insufficient type feedback"], "This code first ran after the function was optimised."),
    (&["weak objects"], "The code relied on an object or a shape that was then collected."),
    (
        &["dependent", "dependencies"],
        "Something that it relied on, such as a prototype or a field's type, changed elsewhere.",
    ),
];

pub fn advice(site: &DeoptSite) -> Advice {
    let known = REASONS.iter().find(|(words, _)| words.iter().any(|it| site.reason.contains(it)));
    let fix = match site.changed_at {
        Some(_) => Some("Make such changes once, before the hot code first runs."),
        None => {
            site.reason.contains("wrong map").then_some("Build the objects that come here alike.")
        }
    };
    Advice { why: known.map(|reason| reason.1), fix }
}

pub fn unoptimizable_advice(reason: &str) -> Advice {
    let is_too_big = reason.contains("too big") || reason.contains("too large");
    Advice {
        why: Some("It stays in the slow tiers for the rest of the run."),
        fix: is_too_big.then_some("Move its hot part into a small function of its own."),
    }
}
