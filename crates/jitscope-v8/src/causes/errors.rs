//! Errors and exceptions.

use jitscope_analysis::Cause;

use super::rule::{Rule, call};

const ERROR_STACK: Cause = call(
    "error-stack",
    "capturing a stack trace for each Error",
    "Creating an Error walks the stack, and reading .stack formats it.",
    "For a failure that is expected, return a plain value or reuse one Error. Or set Error.stackTraceLimit to 0 around it.",
);
const THROWING: Cause = call(
    "exception",
    "throwing exceptions",
    "Each throw leaves compiled code, and searches the stack for a handler.",
    "Test for the case first, or return a value that tells of it.",
);
const FAILING_CALL: Cause = call(
    "failing-call",
    "{a call} that often fails",
    "Much of its time goes to building the Error that it throws, with a stack trace.",
    "Rule bad input out first, as with URL.canParse(), a look at the first character, or statSync's throwIfNoEntry.",
);

const MAKING_AN_ERROR: &[&str] = &[
    "ErrorConstructor",
    "ErrorCaptureStackTrace",
    "AggregateErrorConstructor",
    "ErrorUtils::",
    "Accessors::ErrorStack",
    "Isolate::CaptureAndSetErrorStack",
    "CallSitePrototype",
    "node:internal/errors prepareStackTrace",
    "node:internal/per_context/domexception",
];
const UNWINDING: &[&str] = &[
    "Runtime_Throw",
    "Runtime_ReThrow",
    "Runtime_UnwindAndFindExceptionHandler",
    "Isolate::Throw",
    "Isolate::UnwindAndFindHandler",
];
/// The calls that tell of bad input or of a missing file by throwing.
const CHECKING: &[&str] = &[
    "JsonParse",
    "GlobalDecodeURI",
    "BigIntConstructor",
    "node:internal/url",
    "node:fs",
    "node:internal/encoding",
];

pub(super) const RULES: &[Rule] = &[
    Rule::new(&FAILING_CALL, CHECKING)
        .naming_the_call()
        .when(|work| work.starts_in(CHECKING) && work.share_through(MAKING_AN_ERROR) >= 0.25),
    Rule::new(&ERROR_STACK, MAKING_AN_ERROR)
        .or_calls(&["new Error", "new TypeError", "new RangeError", "Error.captureStackTrace"])
        .even_in_inline_caches()
        .even_through_node(),
    Rule::new(&THROWING, UNWINDING),
];
