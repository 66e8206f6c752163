//! Observed types, in TypeScript's syntax.

use jitscope::type_profile::{Field, ObservedType, Structure, TypeSet};

use crate::spelling;

/// A union with more members than this has some of them merged to their common base.
const WIDEST_UNION: usize = 8;

const PRIMITIVES: &[&str] =
    &["bigint", "boolean", "null", "number", "string", "symbol", "undefined"];
const PLAIN_BUILT_INS: &[&str] = &[
    "AggregateError",
    "ArrayBuffer",
    "BigInt64Array",
    "BigUint64Array",
    "Boolean",
    "DataView",
    "Date",
    "Error",
    "EvalError",
    "Float32Array",
    "Float64Array",
    "Function",
    "Int16Array",
    "Int32Array",
    "Int8Array",
    "Number",
    "RangeError",
    "ReferenceError",
    "RegExp",
    "SharedArrayBuffer",
    "String",
    "SyntaxError",
    "TypeError",
    "URIError",
    "Uint16Array",
    "Uint32Array",
    "Uint8Array",
    "Uint8ClampedArray",
];
const OTHER_BUILT_INS: &[(&str, &str)] = &[
    ("Arguments", "IArguments"),
    ("Array", "any[]"),
    ("Array Iterator", "IterableIterator<any>"),
    ("AsyncFunction", "Function"),
    ("AsyncGenerator", "AsyncGenerator<any>"),
    ("AsyncGeneratorFunction", "Function"),
    ("Generator", "Generator<any>"),
    ("GeneratorFunction", "Function"),
    ("Map", "Map<any, any>"),
    ("Map Iterator", "IterableIterator<any>"),
    ("Object", "object"),
    ("Promise", "Promise<any>"),
    ("Set", "Set<any>"),
    ("Set Iterator", "IterableIterator<any>"),
    ("WeakMap", "WeakMap<object, any>"),
    ("WeakRef", "WeakRef<object>"),
    ("WeakSet", "WeakSet<object>"),
];

/// Says what a class is called where the text will stand.
pub trait Scope {
    /// `None` if it cannot be named there.
    fn class(&self, name: &str) -> Option<String>;

    /// The text for a class that cannot be named, given that of its nearest base that can.
    fn unknown(&mut self, _name: &str, base: String) -> String {
        base
    }
}

/// Whether the text of some type uses this global name.
pub fn is_built_in(name: &str) -> bool {
    let is_in = |(_, text): &(&str, &str)| text.split('<').next() == Some(name);
    PLAIN_BUILT_INS.contains(&name) || OTHER_BUILT_INS.iter().any(is_in)
}

/// The members of a union, each once. With none, nothing is known.
pub fn members(types: &TypeSet, scope: &mut dyn Scope) -> Vec<String> {
    // Primitives have no base to be merged to.
    let is_primitive = |seen: &&ObservedType| PRIMITIVES.contains(&&*seen.name);
    let mut narrowed =
        TypeSet::with_limit(WIDEST_UNION + types.iter().filter(is_primitive).count());
    narrowed.merge(types);
    let mut texts: Vec<String> = Vec::new();
    for seen in &narrowed {
        let text = member(seen, scope);
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts.sort_by_key(|text| ["null", "undefined"].iter().position(|last| text == last));
    texts
}

pub fn union(members: &[String]) -> String {
    let is_any = members.is_empty() || members.iter().any(|member| member == "any");
    if is_any { "any".into() } else { members.join(" | ") }
}

pub fn array_of(members: &[String]) -> String {
    let element = union(members);
    if members.len() > 1 && element != "any" { format!("({element})[]") } else { element + "[]" }
}

fn member(seen: &ObservedType, scope: &mut dyn Scope) -> String {
    match (&seen.structure, &*seen.name) {
        (Some(Structure::Elements(types)), _) => array_of(&members(types, scope)),
        (Some(Structure::Values(types)), _) => {
            format!("{{ [key: string]: {} }}", union(&members(types, scope)))
        }
        (Some(Structure::Properties(fields)), _) if !fields.is_empty() => {
            let fields: Vec<_> = fields.iter().map(|it| field(it, scope)).collect();
            format!("{{ {} }}", fields.join(", "))
        }
        (_, TypeSet::ANY) => "any".into(),
        (_, name) if PRIMITIVES.contains(&name) => name.into(),
        (_, name) => named(name, scope).unwrap_or_else(|| {
            let base = seen.bases.iter().find_map(|base| named(base, scope));
            let base = base.unwrap_or_else(|| "object".into());
            // V8 names a generator after the function that made it.
            if base.contains("Generator<") { base } else { scope.unknown(name, base) }
        }),
    }
}

fn field(field: &Field, scope: &mut dyn Scope) -> String {
    let mark = if field.optional { "?" } else { "" };
    format!("{}{mark}: {}", spelling::key(&field.name), union(&members(&field.types, scope)))
}

fn named(name: &str, scope: &dyn Scope) -> Option<String> {
    let other = || OTHER_BUILT_INS.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
    let built_in = || PLAIN_BUILT_INS.contains(&name).then_some(name).or_else(other);
    scope.class(name).or_else(|| built_in().map(String::from))
}
