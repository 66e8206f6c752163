//! Copying and enumerating objects, and changing their nature.

use jitscope_analysis::Cause;

use super::rule::{Rule, call};
use crate::syntax::Construct;

const SET_PROTOTYPE: Cause = call(
    "set-prototype",
    "changing an object's prototype",
    "This goes through the runtime and gives the object another shape, which slows the code that uses it.",
    "Build the object with its prototype, by a class or Object.create().",
);
const LITERAL_ACCESSOR: Cause = call(
    "literal-accessor",
    "a getter or setter in an object literal",
    "It is a new function each time, so the objects cannot share a shape and become dictionaries.",
    "Define the accessor once, in a class.",
);
const DESCRIPTORS: Cause = call(
    "property-descriptor",
    "defining or reading property descriptors with {Object.defineProperty}",
    "Each call goes through the runtime, and an accessor or a flag may turn the object into a dictionary.",
    "Assign plain properties, and define accessors once, on a prototype.",
);
const FREEZING: Cause = call(
    "freeze",
    "freezing objects",
    "Each call goes through the runtime, and gives the object another shape.",
    "Freeze only what is shared for long, or only in development.",
);
const PROXIES: Cause = call(
    "proxy",
    "accesses through a Proxy",
    "No access to a proxy can be cached: each calls a trap, and checks its result against the target.",
    "In hot code, work on the target itself, or use a class with getters.",
);
const DELETING: Cause = call(
    "delete",
    "deleting properties",
    "A delete goes through the runtime, and turns the object into a dictionary.",
    "Set the property to undefined, build the object without it, or use a Map.",
);
const NEW_CLASSES: Cause = call(
    "class-definition",
    "defining a class or prototype on each call",
    "Each definition builds a new prototype with new shapes, which no cache has seen.",
    "Define it once, outside the function.",
);
const COPYING: Cause = call(
    "object-copy",
    "copying objects with spread, rest or Object.assign",
    "Unless all sources have one shape, each property is looked up and added by the runtime.",
    "Write the fields out in a literal, or change the object in place.",
);
const ENUMERATING: Cause = call(
    "key-enumeration",
    "listing an object's keys",
    "for…in and Object.keys, values and entries list every key first, and sort them if the object is a dictionary.",
    "List the keys once and keep them, or hold the entries in a Map or an array.",
);
const REFLECTION: Cause = call(
    "reflective-lookup",
    "looking properties up by reflection",
    "hasOwnProperty, Reflect and Object.prototype.toString cannot use an inline cache.",
    "Test the value itself, as with !== undefined, typeof or Array.isArray().",
);

const DYNAMIC_SCOPE: Cause = call(
    "dynamic-scope",
    "looking variables up by name, inside with or beside eval",
    "V8 cannot tell where a variable lives there, so each use searches the scopes in the runtime.",
    "Name the object, as in data.title, or take the variables out of it first. A template engine may have an option for this.",
);
const COMPUTED_KEYS: Cause = call(
    "computed-key",
    "adding properties by computed keys",
    "Each new key goes through the runtime, which finds or makes a shape for it, or grows a dictionary.",
    "Keep entries whose keys are data in a Map, or as [key, value] pairs.",
);

pub(super) const OBJECT_COPIES: &[&str] = &[
    "CloneObjectIC",
    "Runtime_CloneObjectIC",
    "CopyDataProperties",
    "Runtime_CopyDataProperties",
    "SetDataProperties",
    "Runtime_SetDataProperties",
    "ObjectAssign",
    "ObjectFromEntries",
];
const DEFINING_IN_A_LITERAL: &[&str] = &[
    "Runtime_DefineGetterPropertyUnchecked",
    "Runtime_DefineSetterPropertyUnchecked",
    "Runtime_DefineAccessorPropertyUnchecked",
];
/// Every class and accessor is defined once, which is part of loading.
const MIN_REPEATED_TICKS: u64 = 5;

pub(super) const RULES: &[Rule] = &[
    Rule::new(
        &SET_PROTOTYPE,
        &[
            "ObjectSetPrototypeOf",
            "ReflectSetPrototypeOf",
            "ObjectPrototypeSetProto",
            "Runtime_InternalSetPrototype",
            "Runtime_JSReceiverSetPrototypeOf",
        ],
    )
    .or_calls(&["Object.setPrototypeOf"])
    .even_in_inline_caches(),
    Rule::new(&LITERAL_ACCESSOR, DEFINING_IN_A_LITERAL),
    Rule::new(
        &DESCRIPTORS,
        &["ObjectDefine", "ReflectDefineProperty", "*GetOwnPropertyDescriptor"],
    )
    .or_calls(&["Object.defineProperty", "Object.defineProperties"])
    .naming_the_call(),
    Rule::new(
        &FREEZING,
        &["ObjectFreeze", "ObjectSeal", "ObjectPreventExtensions", "ObjectIsFrozen"],
    ),
    Rule::new(
        &PROXIES,
        &["Proxy", "CallProxy", "ConstructProxy", "JSProxy::", "Runtime_CheckProxy"],
    )
    .even_in_inline_caches(),
    Rule::new(&PROXIES, &["GetPropertyWithReceiver"])
        .when(|work| work.share_through(&["Proxy"]) >= 0.3),
    Rule::new(&DELETING, &["DeleteProperty", "Runtime_DeleteProperty", "ReflectDeleteProperty"]),
    Rule::new(
        &NEW_CLASSES,
        &["Runtime_DefineClass", "Accessors::FunctionPrototype", "JSObject::OptimizeAsPrototype"],
    )
    .when(|work| {
        work.expressions_ticks() >= MIN_REPEATED_TICKS
            && work.syntax.is_none_or(|it| it.is_in_function)
    }),
    Rule::new(&COPYING, OBJECT_COPIES).or_calls(&["Object.assign"]),
    Rule::new(
        &COPYING,
        &[
            "*DefineKeyedOwn",
            "DefineNamedOwnIC",
            "Runtime_DefineNamedOwnIC",
            "Runtime_DefineObjectOwnProperty",
            "StoreIC",
            "Runtime_StoreIC",
        ],
    )
    .even_in_inline_caches()
    .when(|work| {
        work.has(Construct::ObjectSpread) && work.site().is_none_or(|site| site.diagnosis.is_none())
    }),
    Rule::new(
        &DYNAMIC_SCOPE,
        &["*LookupSlot", "LookupContext", "LookupGlobalIC", "Runtime_PushWithContext"],
    )
    .even_in_inline_caches(),
    Rule::new(
        &COMPUTED_KEYS,
        &[
            "Runtime_DefineKeyedOwnPropertyInLiteral",
            "Runtime_CreateDataProperty",
            "Runtime_AddDictionaryProperty",
        ],
    )
    .when(|work| work.is_direct() && !work.has(Construct::ObjectSpread))
    .general(),
    Rule::new(
        &ENUMERATING,
        &[
            "ObjectKeys",
            "ObjectValues",
            "ObjectEntries",
            "ObjectGetOwnPropertyNames",
            "ObjectGetOwnPropertySymbols",
            "ReflectOwnKeys",
            "ForIn",
            "Runtime_ForIn",
            "Runtime_ObjectKeys",
        ],
    )
    .or_calls(&["Object.keys", "Object.values", "Object.entries"]),
    Rule::new(
        &REFLECTION,
        &[
            "ObjectPrototypeHasOwnProperty",
            "ObjectHasOwn",
            "ObjectPrototypePropertyIsEnumerable",
            "ObjectPrototypeToString",
            "ObjectToString",
            "ObjectGetPrototypeOf",
            "Reflect",
            "HasProperty",
            "FunctionPrototypeToString",
            "Accessors::FunctionNameGetter",
        ],
    )
    .general(),
];
