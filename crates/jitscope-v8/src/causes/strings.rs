//! Strings.

use jitscope_analysis::{Activity, Cause};

use super::rule::{Rule, call};

const FLATTEN: Cause = call(
    "string-flattening",
    "flattening a string that was built by appending",
    "Appending only links the parts. The next read copies them all into one string, so reads between appends copy it each time.",
    "Do not read a string while you build it: keep its last part or its state in a variable, and read it once at the end.",
);
const HASHING: Cause = call(
    "string-key",
    "hashing newly built strings to use them as keys",
    "A new string must be flattened, hashed and looked up before it can be a key.",
    "Build each key once and keep it, or key by a number or by the parts in turn.",
);
const NUMBERS: Cause = call(
    "number-conversion",
    "converting between numbers and text",
    "Printing or parsing a number goes through the runtime, unless it is a recent or small one.",
    "Keep values as numbers, and convert each one once, at the edge.",
);
const BUILDING: Cause = call(
    "string-building",
    "building strings",
    "Each + and each join makes a new string.",
    "Build the parts that do not change once, and add fewer and longer pieces.",
);
const SCANNING: Cause = call(
    "string-scan",
    "scanning and cutting strings with {split, replace or slice}",
    "Each call reads the string, and most make new strings or arrays.",
    "Find what you need with indexOf() or charCodeAt() and cut once, or keep the results for strings that recur.",
);
const COMPARING: Cause = call(
    "string-comparison",
    "comparing strings character by character",
    "Strings that were cut or built at run time are compared by content, where literals are compared by address.",
    "Turn each string into a number or a shared constant once, with a Map, and compare that.",
);

/// Compiled code asks the runtime for a character only if the string is not flat.
pub(super) const FLATTENING: &[&str] = &[
    "Runtime_FlattenString",
    "Runtime_StringCharCodeAt",
    "Runtime_StringCodePointAt",
    "*SlowFlatten",
    "*String::WriteToFlat",
];
const KEYING: &[&str] = &[
    "*TryStringToIndexOrLookupExisting",
    "StringTable::",
    "Runtime_InternalizeString",
    "*ComputeAndSet",
    "*GetOrCreateHash",
    "OrderedHashMap::GetHash",
    "StringHasher::",
];

pub(super) const RULES: &[Rule] = &[
    // A key that was built by appending is flattened too, once.
    Rule::new(&HASHING, KEYING)
        .even_in_inline_caches()
        .when(|work| work.is_direct() && work.cost.activity != Activity::Compiling),
    Rule::new(&HASHING, FLATTENING)
        .even_in_inline_caches()
        .when(|work| work.is_direct() && work.share_through(KEYING) >= 0.1),
    Rule::new(
        &BUILDING,
        &[
            "ArrayPrototypeJoin",
            "StringPrototypeRepeat",
            "StringPrototypePad",
            "StringPrototypeConcat",
        ],
    ),
    Rule::new(&FLATTEN, FLATTENING)
        .when(|work| work.is_direct() && work.share_through(FLATTENING) >= 0.5),
    Rule::new(
        &NUMBERS,
        &[
            "NumberToString",
            "Runtime_NumberToString",
            "NumberPrototypeTo",
            "NumberParse",
            "ParseInt",
            "StringToNumber",
            "Runtime_StringToNumber",
            "Runtime_StringParse",
            "NumberConstructor",
            "Float64ToString",
            "String::ToArrayIndex",
        ],
    ),
    Rule::new(
        &BUILDING,
        &[
            "StringAdd",
            "Runtime_StringAdd",
            "StringFromCharCode",
            "StringFromCodePoint",
            "ToString",
            "StringConstructor",
        ],
    )
    .general(),
    Rule::new(
        &COMPARING,
        &[
            "StringEqual",
            "Runtime_StringEqual",
            "StringLessThan",
            "StringGreaterThan",
            "StringCompare",
            "Runtime_StringCompare",
        ],
    )
    .general(),
    Rule::new(
        &SCANNING,
        &[
            "StringPrototype",
            "StringSubstring",
            "SubString",
            "StringIndexOf",
            "StringToLowerCase",
            "StringToUpperCase",
            "StringCharAt",
            "StringCodePointAt",
            "Runtime_String",
            "GlobalEncodeURI",
            "GlobalDecodeURI",
        ],
    )
    .naming_the_call()
    .general(),
];
