//! V8's escapes: `\\`, `\n`, `\xhh` and `\uhhhh`. Any other backslash stands for itself.

use std::borrow::Cow;

use crate::fields::leading_hex;

/// What `\xhh` and `\uhhhh` mean, which depends on the field.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Units {
    /// UTF-16 code units.
    Utf16,
    /// `\xhh` is a byte of UTF-8: deopt locations, wasm names and library paths.
    Utf8,
    /// `\uhhhh` has its bytes swapped: the parser's `function` records.
    SwappedUtf16,
}

pub(crate) fn unescape(raw: &[u8], units: Units) -> Cow<'_, str> {
    let mut backslashes = memchr::memchr_iter(b'\\', raw).peekable();
    if backslashes.peek().is_none() {
        return verbatim(raw);
    }
    let mut bytes = Vec::with_capacity(raw.len());
    let mut done = 0;
    for backslash in backslashes {
        if backslash >= done {
            bytes.extend_from_slice(&raw[done..backslash]);
            done = backslash + decode_one(&raw[backslash..], units, &mut bytes);
        }
    }
    bytes.extend_from_slice(&raw[done..]);
    String::from_utf8(bytes).unwrap_or_else(|error| verbatim(error.as_bytes()).into_owned()).into()
}

/// Text that has no escapes.
#[inline]
pub(crate) fn verbatim(raw: &[u8]) -> Cow<'_, str> {
    // Validation alone is several times faster than the lossy conversion.
    std::str::from_utf8(raw).map_or_else(|_| String::from_utf8_lossy(raw), Cow::Borrowed)
}

/// Decodes the escape that `text` starts with, and returns its length.
#[inline]
fn decode_one(text: &[u8], units: Units, out: &mut Vec<u8>) -> usize {
    let (byte, length) = match text.get(1) {
        Some(b'n') => (b'\n', 2),
        Some(b'\\') => (b'\\', 2),
        Some(b'x') => match hex_after_letter(text, 2) {
            Some(unit) if unit < 0x80 || units == Units::Utf8 => (unit as u8, 4),
            Some(unit) => return push(char::from(unit as u8), 4, out),
            None => (b'\\', 1),
        },
        _ => match utf16_unit(text, units) {
            Some(first) => {
                let pair = [first].into_iter().chain(utf16_unit(&text[6..], units));
                // A lone surrogate becomes one unit too, so offsets into the text still hold.
                let decoded = char::decode_utf16(pair).next().and_then(Result::ok);
                let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
                return push(character, 6 * character.len_utf16(), out);
            }
            None => (b'\\', 1),
        },
    };
    out.push(byte);
    length
}

fn utf16_unit(text: &[u8], units: Units) -> Option<u16> {
    let unit = text.starts_with(b"\\u").then(|| hex_after_letter(text, 4))??;
    Some(if units == Units::SwappedUtf16 { unit.swap_bytes() } else { unit })
}

fn hex_after_letter(text: &[u8], digits: usize) -> Option<u16> {
    let (value, length) = leading_hex(text.get(2..2 + digits)?);
    (length == digits).then_some(value as u16)
}

fn push(character: char, consumed: usize, out: &mut Vec<u8>) -> usize {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    consumed
}
