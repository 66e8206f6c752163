//! The costly parts of the language's own library: `Intl`, dates, JSON, big integers and WebAssembly.

use jitscope_analysis::{Cause, MIN_TICKS};

use super::loading::{FIRST_USE, ONCE_ONLY};
use super::rule::{Rule, call};
use super::work::Work;
use crate::syntax::Construct;

const NEW_FORMATTER: Cause = call(
    "intl-formatter",
    "a new Intl formatter on each call",
    "Building a formatter or a collator loads locale data. With options, toLocaleString and localeCompare build one each time.",
    "Build one Intl.NumberFormat, DateTimeFormat or Collator outside, and call its format() or compare().",
);
const LOCALE_WORK: Cause = call(
    "intl",
    "locale-aware work in {Intl}",
    "Formatting and comparing by locale go through ICU, which is far slower than plain strings.",
    "Keep the results for values that recur, or compare with < where no locale matters.",
);
const JSON_CLONE: Cause = call(
    "json-clone",
    "copying an object by way of JSON",
    "This writes the whole object out as text, and parses it again.",
    "Copy only the levels that you change, with spread, or share the object if nothing changes it.",
);
const JSON_PARSE: Cause = call(
    "json-parse",
    "JSON.parse",
    "Parsing takes time in proportion to the text.",
    "Parse each text once and keep the result, or send less of it.",
);
const JSON_STRINGIFY: Cause = call(
    "json-stringify",
    "JSON.stringify",
    "Serialising takes time in proportion to the object, and more with a replacer or indentation.",
    "Keep the text of what has not changed. To compare or to key by objects, use their fields.",
);
const DATES: Cause = call(
    "date",
    "parsing and formatting dates in {Date}",
    "These go through the runtime, and local times look up the time zone.",
    "Keep times as numbers, and convert each one once.",
);
const CLOCK: Cause = call(
    "clock",
    "reading the clock with {Date.now or performance.now}",
    "Each call asks the system for the time.",
    "Read it once for many steps. To wait, use a timer in place of a loop that watches the clock.",
);
const WEBASSEMBLY: Cause = call(
    "webassembly",
    "WebAssembly code behind {a call}",
    "The time is in a compiled module, which has no lines to show. `--view top-down --all-frames` has its functions.",
    "Call it less often, or give it less to do.",
);
const BIG_INTEGERS: Cause = call(
    "bigint",
    "BigInt arithmetic",
    "Each result is a new object on the heap.",
    "Use numbers where 53 bits suffice, and Math.imul for 32-bit products.",
);

const BY_LOCALE: &[&str] = &[
    "*PrototypeToLocale",
    "*LocaleCompare",
    "DateTimeFormat",
    "NumberFormat",
    "Collator",
    "PluralRules",
    "RelativeTimeFormat",
    "ListFormat",
    "DisplayNames",
    "Segmenter",
    "SegmentIterator",
    "SegmentsPrototype",
    "LocaleConstructor",
    "StringPrototypeNormalize",
];
const CALLS_BY_LOCALE: &[&str] = &[
    ".toLocaleString",
    ".toLocaleDateString",
    ".toLocaleTimeString",
    ".localeCompare",
    "new Intl.NumberFormat",
    "new Intl.DateTimeFormat",
    "new Intl.Collator",
];
const BUILDING_A_FORMATTER: &[&str] = &[
    "*FormatConstructor",
    "CollatorConstructor",
    "PluralRulesConstructor",
    "DisplayNamesConstructor",
    "SegmenterConstructor",
    "JSDateTimeFormat::New",
    "JSDateTimeFormat::CreateDateTimeFormat",
    "JSNumberFormat::New",
    "JSCollator::New",
];

const NODES_CLOCKS: &[&str] = &["node:internal/perf/", "node:internal/process/per_thread"];

pub(super) const RULES: &[Rule] = &[
    // The first call also reads its locale's data, in frames that later calls have too.
    Rule::new(&FIRST_USE, BY_LOCALE)
        .or_calls(CALLS_BY_LOCALE)
        .when(|work| work.share_through(ONCE_ONLY) >= 0.3),
    // A new formatter does much of its loading when it is first used.
    Rule::new(&NEW_FORMATTER, BY_LOCALE).or_calls(CALLS_BY_LOCALE).when(builds_formatters),
    Rule::new(&LOCALE_WORK, BY_LOCALE).or_calls(CALLS_BY_LOCALE).naming_the_call(),
    Rule::new(&JSON_CLONE, &["JsonParse", "JsonStringify"])
        .or_calls(&["JSON.parse", "JSON.stringify"])
        .when(|work| work.has(Construct::JsonRoundTrip)),
    Rule::new(&JSON_PARSE, &["JsonParse"]).or_calls(&["JSON.parse"]),
    Rule::new(&JSON_STRINGIFY, &["JsonStringify"]).or_calls(&["JSON.stringify"]),
    Rule::new(
        &CLOCK,
        &[
            "DateNow",
            "Runtime_DateCurrentTime",
            "JSDate::CurrentTimeValue",
            "node:internal/perf/ now",
            "node:internal/process/per_thread hrtime",
        ],
    )
    .or_calls(&["Date.now"])
    .naming_the_call()
    .when(|work| work.cost.owner.is_some() && (work.is_direct() || work.starts_in(NODES_CLOCKS))),
    Rule::new(&WEBASSEMBLY, &[])
        .overriding()
        .when(|work| work.runs_webassembly())
        .naming_the_call(),
    Rule::new(&DATES, &["DateConstructor", "DateParse", "DateUTC", "DatePrototype", "JSDate::"])
        .or_calls(&["new Date", "Date.parse", ".toISOString"])
        .naming_the_call(),
    Rule::new(&BIG_INTEGERS, &["BigInt", "Runtime_BigInt", "MutableBigInt", "bigint::"]),
];

/// Without options, V8 keeps the formatter from one call to the next. A few ticks may be those of a single one.
fn builds_formatters(work: &Work<'_>) -> bool {
    let by_source = work.syntax.is_some_and(|syntax| match syntax.method() {
        Some("toLocaleString" | "toLocaleDateString" | "toLocaleTimeString") => {
            syntax.arguments > 1
        }
        Some("localeCompare") => syntax.arguments > 2,
        _ => syntax.callee.as_ref().is_some_and(|it| it.starts_with("new Intl.")),
    });
    work.expressions_ticks() >= MIN_TICKS
        && (by_source || work.share_through(BUILDING_A_FORMATTER) >= 0.2)
}
