//! What the engine does for any code, and what no rule knows.

use jitscope_analysis::{Activity, Cause, Verdict};

use super::rule::{Rule, call};
use super::work::Work;

const PROMISES: Cause = call(
    "promise",
    "promises and await",
    "Each await and each async call makes a promise and takes a turn in a queue, even if the value is ready.",
    "Keep functions that never wait synchronous, and await once for a batch, not for each item.",
);

/// The builtins behind operators and calls, which optimised code does inline.
const OPERATORS: &[&str] = &[
    "*_Baseline",
    "*_WithFeedback",
    "Add",
    "Subtract",
    "Multiply",
    "Divide",
    "Modulus",
    "Exponentiate",
    "Bitwise",
    "Shift",
    "Increment",
    "Decrement",
    "Negate",
    "Equal",
    "StrictEqual",
    "LessThan",
    "GreaterThan",
    "SameValue",
    "ToBoolean",
    "ToNumber",
    "ToNumeric",
    "ToObject",
    "ToName",
    "ToInteger",
    "ToLength",
    "NonNumberTo",
    "NonPrimitiveTo",
    "OrdinaryToPrimitive",
    "DoubleToI",
    "Typeof",
    "InstanceOf",
    "OrdinaryHasInstance",
    "FunctionPrototypeHasInstance",
    "FunctionPrototypeCall",
    "Call_",
    "CallFunction",
    "CallBoundFunction",
    "CallForwardVarargs",
    "Construct",
    "JSConstructStub",
    "JSBuiltinsConstructStub",
    "FindNonDefaultConstructor",
    "Baseline",
    "Interpreter",
    "Maglev",
    "RecordWrite",
    "EphemeronKeyBarrier",
    "Math",
    "base::ieee754",
    "v8::base::ieee754",
    "ArrayIsArray",
    "ArrayPrototypePop",
    "ArrayPop",
    "Accessors::ArrayLength",
    "ObjectConstructor",
    "math::pow",
    "ArrayPrototypeAt",
    "ArrayPrototypeFill",
    "ArrayPrototypeReverse",
    "NumberIs",
    "GlobalIs",
    "ObjectIs",
    "TypedArrayPrototype",
    "DataViewPrototype",
    "JSToWasm",
    "WasmToJs",
    "Runtime_StackGuard",
    "Runtime_HandleNoHeapWritesInterrupts",
];

pub(super) const RULES: &[Rule] = &[
    Rule::new(
        &PROMISES,
        &[
            "Promise",
            "AsyncFunction",
            "AsyncGenerator",
            "AsyncFromSync",
            "ResolvePromise",
            "FulfillPromise",
            "RejectPromise",
            "PerformPromiseThen",
            "NewPromiseCapability",
            "EnqueueMicrotask",
            "RunMicrotasks",
        ],
    )
    .general(),
    Rule::new(&Cause::OWN_CODE, OPERATORS)
        .ordinary()
        .when(|work| work.is_direct() && work.cost.owner.is_some()),
];

/// Says plainly what the expression calls, without a name from inside the engine.
pub(super) fn unknown_call(work: &Work<'_>) -> Option<Verdict> {
    let is_a_call = match work.cost.activity {
        Activity::Js | Activity::Native => !work.cost.is_own_code(),
        Activity::InlineCaches | Activity::Compiling => !work.is_direct(),
        Activity::Idle => !work.cost.waited.is_zero(),
        Activity::Gc | Activity::Logging => false,
    };
    let in_runtime = || {
        work.runtime_function().filter(|it| !it.name.is_empty()).map(|it| format!("{}()", it.name))
    };
    let detail = work.callee().or_else(in_runtime).map(Into::into);
    is_a_call.then(|| Verdict { detail, ..(&Cause::UNKNOWN).into() })
}
