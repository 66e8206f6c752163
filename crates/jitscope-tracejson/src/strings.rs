//! Makes valid JSON of the strings that V8 writes.
//!
//! V8 does not escape an event's name at all, so `console.count('"')` spoils a Node trace. In
//! arguments it leaves control characters and lone surrogates as they are.

use std::fmt;
use std::ops::Range;

use memchr::memmem;
use serde::de::{Deserializer, Visitor};

/// What V8 always writes after a name's closing quote.
const AFTER_V8_NAME: &[u8] = br#","dur""#;

/// Whether `head` is an event up to its name, in the order of fields that only V8's writer has.
pub(crate) fn is_v8_name_next(head: &[u8]) -> bool {
    head.ends_with(br#"","name":"#)
        && head.starts_with(br#"{"pid":"#)
        && memmem::find(head, br#","tts":"#).is_some()
}

/// `text` starts and ends with a quote. Returns the length of the string, if it has ended.
#[inline]
pub(crate) fn length(text: &[u8], is_unescaped: bool) -> Option<usize> {
    if is_unescaped {
        let string = text.strip_suffix(AFTER_V8_NAME)?;
        return (string.len() > 1 && string.ends_with(b"\"")).then_some(string.len());
    }
    let backslashes = text.iter().rev().skip(1).take_while(|&&byte| byte == b'\\').count();
    backslashes.is_multiple_of(2).then_some(text.len())
}

/// Rewrites the string at `quoted` if a JSON parser would refuse it.
#[inline]
pub(crate) fn mend(text: &mut Vec<u8>, quoted: Range<usize>) {
    let string = &text[quoted.clone()];
    let content = &string[1..string.len() - 1];
    let is_plain = |&byte: &u8| (b' '..0x80).contains(&byte) && byte != b'\\' && byte != b'"';
    if content.iter().all(is_plain) {
        return;
    }
    // Asked for bytes, serde_json undoes escapes and checks nothing else.
    let mut parser = serde_json::Deserializer::from_slice(string);
    let unescaped = parser.deserialize_bytes(LossyText).ok().filter(|_| parser.end().is_ok());
    let meant = unescaped.unwrap_or_else(|| String::from_utf8_lossy(content).into());
    text.splice(quoted, serde_json::Value::String(meant).to_string().into_bytes());
}

struct LossyText;

impl Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into())
    }
}
