//! Names from a running program can be any text. These keep them text in a comment or a declaration.

use std::fmt::Write;

use oxc_syntax::identifier::{is_identifier_name, is_identifier_part};
use oxc_syntax::keyword::is_reserved_keyword;

/// Words that JavaScript allows as names, but TypeScript not everywhere.
const TYPESCRIPT_WORDS: &[&str] = &[
    "any",
    "arguments",
    "asserts",
    "bigint",
    "boolean",
    "eval",
    "exports",
    "globalThis",
    "infer",
    "keyof",
    "never",
    "number",
    "object",
    "readonly",
    "require",
    "string",
    "symbol",
    "undefined",
    "unique",
    "unknown",
];

/// A string literal that cannot end a comment, start a tag or hide anything.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        if character.is_alphanumeric() || " !#$%&'()+,-./:;<=>?[]^_|~".contains(character) {
            literal.push(character);
        } else {
            character
                .encode_utf16(&mut [0; 2])
                .iter()
                .for_each(|unit| _ = write!(literal, "\\u{unit:04x}"));
        }
    }
    literal + "\""
}

/// The name of a property or an export.
pub fn key(name: &str) -> String {
    // `new(): T` would be no method.
    if is_plain(name) && name != "new" { name.into() } else { quoted(name) }
}

/// The nearest thing to `name` that can be declared.
pub fn binding(name: &str) -> String {
    let safe =
        name.replace(|c: char| !(c.is_ascii() && is_identifier_part(c) || c.is_alphabetic()), "_");
    if can_be_parameter(&safe) && !TYPESCRIPT_WORDS.contains(&&*safe) {
        safe
    } else {
        format!("_{safe}")
    }
}

pub fn can_be_parameter(name: &str) -> bool {
    is_plain(name) && !is_reserved_keyword(name) && !["arguments", "eval"].contains(&name)
}

/// TypeScript's oldest target knows no letter outside the basic plane.
pub fn is_plain(name: &str) -> bool {
    is_identifier_name(name)
        && name.chars().all(|c| c.is_ascii() || c.is_alphabetic() && c <= '\u{ffff}')
}
