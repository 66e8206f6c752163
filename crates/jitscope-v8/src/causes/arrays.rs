//! Work that grows with the length of an array or the size of a collection.

use jitscope_analysis::Cause;

use super::rule::{Rule, call};
use crate::syntax::{Construct, Syntax};

const MOVING: Cause = call(
    "array-shift",
    "moving an array's elements in {shift, unshift or splice}",
    "Taking an element out of an array, or putting one in, moves all that come after it.",
    "For a queue, keep the index of its head. Otherwise work at the end with push and pop, or build the result in one pass.",
);
const SEARCHING: Cause = call(
    "linear-search",
    "searching an array from its start with {includes, indexOf or find}",
    "Each search looks at every element up to the one that it finds.",
    "Keep a Set of the values, or a Map by the key that is looked for.",
);
const ACCUMULATING: Cause = call(
    "accumulating-copy",
    "copying all that has been gathered, to add to it",
    "Each step copies the result so far. If that keeps growing, the time grows with the square of its length.",
    "Add to one array or object in place, with push or an assignment. Keep a Buffer's chunks in an array, and join them only when you need them.",
);
const COPYING: Cause = call(
    "array-copy",
    "copying arrays",
    "slice, concat, spread and Array.from each make a new array, and copy every element.",
    "Use the array or the collection itself, with a start and an end if need be, and copy only to change it.",
);
const SORTING: Cause = call(
    "sort",
    "sorting",
    "A sort compares each element many times, and calls back for each comparison.",
    "Sort once, after the last change. For the least or the greatest alone, one pass will do.",
);
const GROWING: Cause = call(
    "array-growth",
    "growing arrays",
    "An array that runs out of room is copied into a larger one.",
    "Where the length is known, make the array that long at once and fill it by index, or reuse one.",
);
const SPARSE: Cause = call(
    "sparse-array",
    "an array or object with widely scattered indexes",
    "With large gaps, V8 keeps the elements in a hash table, and stores go through the runtime.",
    "Use a Map for scattered integer keys.",
);
const SPREAD_ARGUMENTS: Cause = call(
    "spread-arguments",
    "passing an array as arguments",
    "Spread and apply() put each element on the stack, and a rest parameter copies them again.",
    "Pass the array itself, or loop over it.",
);
const ITERATING: Cause = call(
    "iterator",
    "stepping through iterators and generators",
    "Each step is a call that makes a result object, unless the optimiser can see through it.",
    "In hot code, index the array in a plain loop.",
);
const CALLBACKS: Cause = call(
    "array-callbacks",
    "calling back for each element in {forEach, map or filter}",
    "Where the optimiser does not inline the callback, each element costs a call, and each step of a chain an array.",
    "Do the steps together, in one plain loop.",
);
const COLLECTIONS: Cause = call(
    "map-set",
    "filling and searching Maps and Sets",
    "Each operation hashes its key, and a table that grows is built again.",
    "Keep the value in a field of the key or in an array by index, and do not rebuild a collection that has not changed.",
);

const SORTING_AS_TEXT: Cause = call(
    "default-sort",
    "sorting numbers without a comparator",
    "sort() then compares them as text, and converts them again for each comparison.",
    "Pass (a, b) => a - b, or sort a Float64Array. Both give the order of the numbers.",
);
const LONG_KEYS: Cause = call(
    "long-key",
    "comparing long strings as keys of a Map or Set",
    "Keys are compared by content. Before Node 26, those of over 16,383 characters are hashed by their length alone, so they all collide.",
    "Key by a short id, or by a digest of the text.",
);
const OLDEST_ENTRY: Cause = call(
    "oldest-entry",
    "a new iterator to get a Map's or Set's first entry",
    "Deleted entries leave gaps, and each new iterator steps over all of them.",
    "Keep one iterator and call its next() each time: it also sees the entries that are added later.",
);

const SPREAD_CALLS: &[&str] = &[
    "CallWithSpread",
    "ConstructWithSpread",
    "CallWithArrayLike",
    "CallVarargs",
    "FunctionPrototypeApply",
    "ReflectApply",
];
const LOOKING_UP_KEYS: &[&str] =
    &["MapPrototype", "SetPrototype", "FindOrderedHash", "StringEqual"];
const ARRAY_COPIES: &[&str] = &[
    "ArrayPrototypeSlice",
    "ArrayConcat",
    "ArrayPrototypeConcat",
    "ArrayFrom",
    "ArrayPrototypeFlat",
    "ArrayPrototypeToReversed",
    "ArrayPrototypeToSpliced",
    "ArrayPrototypeWith",
    "CloneFastJSArray",
    "ExtractFastJSArray",
    "IterableToList",
    "*IteratorToList",
    "SetOrSetIteratorToList",
    "StringToList",
    "TypedArrayPrototypeSlice",
    "node:buffer concat",
];
const WITH_CALLBACKS: &[&str] = &[
    "ArrayForEach",
    "ArrayMap",
    "ArrayFilter",
    "ArraySome",
    "ArrayEvery",
    "ArrayReduce",
    "ArrayPrototypeFind",
    "ArrayFind",
];

/// How compiled code spreads an array that is not the last element of its literal.
const SPREADING: &[&str] = &[
    "Grow",
    "Runtime_GrowArrayElements",
    "ArrayIteratorPrototypeNext",
    "StoreInArrayLiteralIC",
    "StoreFastElementIC",
];

pub(super) const RULES: &[Rule] = &[
    Rule::new(&ACCUMULATING, SPREADING)
        .even_in_inline_caches()
        .when(|work| work.has(Construct::Accumulation)),
    Rule::new(&ACCUMULATING, &[])
        .when(|work| work.has(Construct::Accumulation) && work.cost.is_own_code()),
    Rule::new(&ACCUMULATING, ARRAY_COPIES).when(|work| work.has(Construct::Accumulation)),
    Rule::new(&ACCUMULATING, super::objects::OBJECT_COPIES)
        .even_in_inline_caches()
        .when(|work| work.has(Construct::Accumulation)),
    Rule::new(
        &MOVING,
        &[
            "ArrayShift",
            "ArrayPrototypeShift",
            "ArrayUnshift",
            "ArrayPrototypeUnshift",
            "ArrayPrototypeSplice",
        ],
    )
    .or_calls(&[".shift", ".unshift", ".splice"])
    .naming_the_call(),
    Rule::new(
        &SEARCHING,
        &[
            "ArrayIncludes",
            "ArrayIndexOf",
            "ArrayPrototypeLastIndexOf",
            "Runtime_ArrayIncludes",
            "Runtime_ArrayIndexOf",
            "*ArrayIndexOfIncludes",
        ],
    )
    .naming_the_call(),
    Rule::new(&SEARCHING, &[]).when(|work| work.has(Construct::Search)),
    Rule::new(&SORTING_AS_TEXT, &["ArrayPrototypeSort", "ArrayPrototypeToSorted"]).when(|work| {
        work.share_through(&["SortCompareDefault"]) >= 0.3
            && work.share_through(&["*NumberToString"]) >= 0.1
    }),
    // The comparison has no frame, which hides the builtin that called it.
    Rule::new(&LONG_KEYS, LOOKING_UP_KEYS).when(|work| {
        matches!(work.syntax.and_then(Syntax::method), Some("get" | "set" | "has" | "add"))
            && work.share_through(&["*StringEqual"]) >= 0.7
            && work.share_through(&["MapPrototype", "SetPrototype", "FindOrderedHash"]) > 0.0
    }),
    Rule::new(&OLDEST_ENTRY, &[]).when(|work| work.has(Construct::FirstEntry)),
    Rule::new(
        &SORTING,
        &[
            "ArrayPrototypeSort",
            "ArrayPrototypeToSorted",
            "ArrayTimSort",
            "TypedArrayPrototypeSort",
        ],
    )
    .general(),
    Rule::new(&COPYING, ARRAY_COPIES),
    Rule::new(&SPARSE, &["*NumberDictionary", "*DictionaryElementsAccessor"])
        .even_in_inline_caches()
        .when(|work| work.is_direct()),
    Rule::new(&SPREAD_ARGUMENTS, SPREAD_CALLS).general(),
    Rule::new(&SPREAD_ARGUMENTS, &["MathMax", "MathMin"])
        .general()
        .when(|work| work.share_through(SPREAD_CALLS) >= 0.1),
    Rule::new(&COPYING, SPREADING)
        .even_in_inline_caches()
        .general()
        .when(|work| work.has(Construct::ArraySpread)),
    Rule::new(
        &GROWING,
        &["GrowFast", "Runtime_GrowArrayElements", "ArrayPrototypePush", "ArrayPush"],
    )
    .general(),
    Rule::new(&CALLBACKS, WITH_CALLBACKS).naming_the_call().general(),
    Rule::new(
        &ITERATING,
        &[
            "ArrayIteratorPrototype",
            "ArrayPrototypeValues",
            "ArrayPrototypeEntries",
            "GetIterator",
            "CallIteratorWithFeedback",
            "GeneratorPrototype",
            "ResumeGenerator",
            "SuspendGenerator",
            "*IteratorPrototypeNext",
            "CreateIterResultObject",
        ],
    )
    .general(),
    Rule::new(
        &COLLECTIONS,
        &[
            "MapPrototype",
            "SetPrototype",
            "MapConstructor",
            "SetConstructor",
            "WeakMap",
            "WeakSet",
            "WeakCollection",
            "FindOrderedHash",
            "Runtime_MapGrow",
            "Runtime_SetGrow",
            "Runtime_WeakCollection",
        ],
    )
    .general(),
];
