//! A span's flat arguments in few words. Their names stay with the call site.
//!
//! ```text
//! first word   bits 0-31 the site   then four bits for each value's type
//! each value   one word; for text that is its length, and the bytes follow in whole words
//! ```

use super::Value;
use super::value::tag;

/// A call site's number. Numbers count from 0 in the order in which sites are first reached.
#[derive(Clone, Copy)]
pub(super) struct SiteId(pub(super) u32);

const WORD: usize = size_of::<u64>();
const SITE_BITS: usize = 32;
const TAG_BITS: usize = 4;
const MAX_VALUES: usize = 8;

/// Returns how many words the values take, or `None` if they are too many or are nested.
#[inline]
pub(super) fn words_for(values: &[Value<'_>]) -> Option<usize> {
    let start = (values.len() <= MAX_VALUES).then_some(1 + values.len())?;
    values.iter().try_fold(start, |words, value| match value {
        Value::Array(_) | Value::Dict(_) => None,
        Value::Str(text) => Some(words + text.len().div_ceil(WORD)),
        _ => Some(words),
    })
}

/// Gives `push` as many words as [`words_for`] said.
#[inline]
pub(super) fn pack(site: SiteId, values: &[Value<'_>], mut push: impl FnMut(u64)) {
    let tags = values.iter().rfold(0, |tags, value| tags << TAG_BITS | u64::from(split(value).0));
    push(tags << SITE_BITS | u64::from(site.0));
    for value in values {
        push(split(value).1);
        if let Value::Str(text) = value {
            let (words, rest) = text.as_bytes().as_chunks();
            words.iter().for_each(|&word| push(u64::from_le_bytes(word)));
            if !rest.is_empty() {
                push(rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
            }
        }
    }
}

#[inline]
pub(super) fn site_of(words: &[u64]) -> Option<SiteId> {
    words.first().map(|&first| SiteId(first as u32))
}

/// Copies the words out as bytes, because text cannot be borrowed from words without `unsafe`.
#[inline]
pub(super) fn append_bytes(words: &[u64], out: &mut Vec<u8>) {
    words.iter().for_each(|word| out.extend_from_slice(&word.to_le_bytes()));
}

/// The values in what [`append_bytes`] gave.
#[inline]
pub(super) fn unpack(mut bytes: &[u8]) -> impl Iterator<Item = Value<'_>> {
    let take_word =
        |bytes: &mut &[u8]| Some(u64::from_le_bytes(bytes.split_off(..WORD)?.try_into().ok()?));
    let mut tags = take_word(&mut bytes).unwrap_or_default() >> SITE_BITS;
    std::iter::from_fn(move || {
        let (tag, word) = (tags as u8 & 0xf, take_word(&mut bytes)?);
        tags >>= TAG_BITS;
        Some(match tag {
            tag::BOOL => Value::Bool(word != 0),
            tag::INT => Value::Int(word.cast_signed()),
            tag::UINT => Value::Uint(word),
            tag::DOUBLE => Value::Double(f64::from_bits(word)),
            tag::POINTER => Value::Pointer(word),
            tag::STR => {
                let padded = bytes.split_off(..(word as usize).next_multiple_of(WORD))?;
                str::from_utf8(&padded[..word as usize]).ok()?.into()
            }
            _ => Value::Null,
        })
    })
}

#[inline]
fn split(value: &Value<'_>) -> (u8, u64) {
    match *value {
        Value::Bool(on) => (tag::BOOL, on.into()),
        Value::Int(number) => (tag::INT, number.cast_unsigned()),
        Value::Uint(number) => (tag::UINT, number),
        Value::Double(number) => (tag::DOUBLE, number.to_bits()),
        Value::Pointer(addr) => (tag::POINTER, addr),
        Value::Str(ref text) => (tag::STR, text.len() as u64),
        Value::Null | Value::Array(_) | Value::Dict(_) => (tag::NULL, 0),
    }
}
