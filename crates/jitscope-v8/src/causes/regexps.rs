//! Regular expressions.

use jitscope_analysis::{Cause, FindingKind, FixScope};

use super::rule::{Rule, call};
use super::work::Work;
use crate::syntax::can_backtrack;

const fn by_pattern(cause: Cause) -> Cause {
    Cause { kind: Some(FindingKind::RegExp), scope: FixScope::SameDetail, ..cause }
}

const COMPILING: Cause = Cause {
    scope: FixScope::Places,
    ..by_pattern(call(
        "regexp-compilation",
        "compiling regular expressions",
        "A pattern that is built at run time is parsed, and compiled when it is first used.",
        "Build each RegExp once and keep it, or search for plain text with includes() or indexOf().",
    ))
};
const BACKTRACKING: Cause = by_pattern(call(
    "regexp-backtracking",
    "backtracking in {a regular expression}",
    "This pattern can try the same text in many ways, and its matches here are long.",
    "Anchor it or make its repeats exclude each other, or use a string method such as trimEnd() or indexOf().",
));
const MATCHING: Cause = by_pattern(call(
    "regexp-matching",
    "matching {regular expressions}",
    "Each use of a pattern has a fixed cost, and more if it builds a result.",
    "Rule most inputs out first with a cheap test, such as includes() or charCodeAt(), or keep the results.",
));

const PATTERNS_CODE: &[&str] = &["(regexp)", "IrregexpInterpreter", "RegExpInterpreterTrampoline"];
const MATCHERS: &[&str] = &[
    "(regexp)",
    "RegExpPrototype",
    "RegExpReplace",
    "RegExpSplit",
    "RegExpMatch",
    "RegExpSearch",
    "RegExpExec",
    "RegExpStringIterator",
    "RegExpInterpreterTrampoline",
    "Runtime_RegExpExec",
    "Runtime_RegExpReplace",
    "Runtime_RegExpSplit",
    "Runtime_StringReplaceNonGlobalRegExp",
    "RegExpMacroAssembler::CaseInsensitive",
    "IrregexpInterpreter",
];
const COMPILERS: &[&str] =
    &["RegExpImpl::Compile", "RegExp::Compile", "RegExpParser", "RegExpCompiler"];
/// If the pattern's own code has this much of the time, the matches are long and not merely many.
const LONG_MATCHES: f64 = 0.95;
const MIN_BACKTRACKING_TICKS: u64 = 20;
const LONGEST_SHOWN: usize = 40;

pub(super) const RULES: &[Rule] = &[
    Rule::new(&COMPILING, &["RegExpConstructor", "Runtime_RegExpInitializeAndCompile"])
        .or_calls(&["new RegExp"]),
    Rule::new(&COMPILING, COMPILERS),
    Rule::new(&BACKTRACKING, MATCHERS)
        .detail(pattern)
        .when(|work| has_long_matches(work) && work.pattern().is_some_and(can_backtrack)),
    Rule::new(&MATCHING, MATCHERS).detail(pattern).helps_when(is_no_backtracking).when(|work| {
        !work.passes_through(COMPILERS) && !work.passes_through(super::strings::FLATTENING)
    }),
    // A match flattens its subject first, which is little unless the string keeps growing.
    Rule::new(&MATCHING, MATCHERS).detail(pattern).helps_when(is_no_backtracking).general(),
    Rule::new(&MATCHING, &["StringPrototypeMatch", "StringPrototypeSearch"])
        .detail(pattern)
        .general(),
];

fn has_long_matches(work: &Work<'_>) -> bool {
    work.share_through(PATTERNS_CODE) >= LONG_MATCHES
        && work.expressions_ticks() >= MIN_BACKTRACKING_TICKS
}

/// Long matches of a pattern that is not known may be backtracking, which needs another fix.
fn is_no_backtracking(work: &Work<'_>) -> bool {
    work.pattern().is_some() || !has_long_matches(work)
}

fn pattern(work: &Work<'_>) -> Option<String> {
    let pattern = work.pattern()?;
    let shown = &pattern[..pattern.floor_char_boundary(LONGEST_SHOWN)];
    Some(format!("/{shown}{}/", if shown.len() < pattern.len() { "…" } else { "" }))
}
