//! Making objects, and collecting them.

use jitscope_analysis::{Bytes, Cause, FindingKind};

use super::rule::{Rule, call};

const fn allocation(cause: Cause) -> Cause {
    Cause { kind: Some(FindingKind::Allocation), ..cause }
}

const SURVIVING: Cause = allocation(call(
    "surviving-objects",
    "garbage collection",
    "A collection costs in proportion to what is still alive, and many of the objects made here live on.",
    "Keep fewer: update objects in place, hold numbers in typed arrays, or let go of what is done with.",
));
const SHORT_LIVED: Cause = allocation(call(
    "short-lived-objects",
    "garbage collection",
    "The objects made here die young, but there are so many that the collector keeps running.",
    "Make fewer: reuse one object, array or closure, and avoid intermediate arrays in a hot loop.",
));
const BUFFERS: Cause = allocation(call(
    "buffer-allocation",
    "allocating buffers",
    "A buffer's memory lies outside the heap, and is allocated, zeroed and freed one by one.",
    "Allocate one buffer, and reuse it or hand out parts of it.",
));
const CREATION: Cause = allocation(call(
    "object-creation",
    "creating objects, arrays and closures",
    "Each literal, closure and array that is written here is built anew each time.",
    "Build what does not change once, outside the hot code.",
));

pub(super) const COLLECTING: &[Rule] = &[
    Rule::new(&SURVIVING, &[]).when(|work| work.cost.bytes.is_some_and(Bytes::is_mostly_survivors)),
    Rule::new(&SHORT_LIVED, &[]).when(|work| work.cost.bytes.is_some()),
];

pub(super) const RULES: &[Rule] = &[
    Rule::new(
        &BUFFERS,
        &[
            "ArrayBufferConstructor",
            "TypedArrayConstructor",
            "CreateTypedArray",
            "node:buffer alloc",
            "node:internal/buffer create",
        ],
    ),
    Rule::new(
        &CREATION,
        &[
            "FastNew",
            "CreateShallow",
            "CreateEmpty",
            "CreateObjectFromSlowBoilerplate",
            "CreateArrayFromSlowBoilerplate",
            "CreateRegExpLiteral",
            "CreateGeneratorObject",
            "ArrayConstructor",
            "ArrayNoArgumentConstructor",
            "ArraySingleArgumentConstructor",
            "ArrayNArgumentsConstructor",
            "NewSloppyArguments",
            "NewStrictArguments",
            "NewRestArguments",
            "ObjectCreate",
            "CreateObjectWithoutProperties",
            "FastFunctionPrototypeBind",
            "FunctionPrototypeBind",
            "Runtime_New",
            "Runtime_CreateObjectLiteral",
            "Runtime_CreateArrayLiteral",
            "Runtime_CreateRegExpLiteral",
            "Runtime_AllocateIn",
            "Runtime_PushBlockContext",
            "AllocateIn",
        ],
    )
    .general(),
];
