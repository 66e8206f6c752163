//! Reads a map's JSON, with what the `sourcemap` crate would refuse or overlook put right.

use std::borrow::Cow;

use memchr::memmem;
use sourcemap::DecodedMap;

const IGNORE_LIST: &[u8] = b"\"ignoreList\"";
const OLD_IGNORE_LIST: &[u8] = b"\"x_google_ignoreList\"";

pub(super) fn flat_map(json: &[u8]) -> Result<sourcemap::SourceMap, sourcemap::Error> {
    let mut json = without_lone_surrogates(json);
    if memmem::find(&json, IGNORE_LIST).is_none() {
        while let Some(at) = memmem::find(&json, OLD_IGNORE_LIST) {
            json.to_mut().splice(at..at + OLD_IGNORE_LIST.len(), IGNORE_LIST.iter().copied());
        }
    }
    match sourcemap::decode_slice(&json)? {
        DecodedMap::Regular(map) => Ok(map),
        DecodedMap::Index(sections) => sections.flatten(),
        DecodedMap::Hermes(map) => Ok((*map).clone()),
    }
}

/// A JavaScript string may hold half of a pair, and a Rust string may not. U+FFFD is as wide.
fn without_lone_surrogates(json: &[u8]) -> Cow<'_, [u8]> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for at in memchr::memchr_iter(b'\\', json) {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit_at(at) {
            Some(0xd800..0xdc00) if matches!(unit_at(at + 6), Some(0xdc00..0xe000)) => {
                next = at + 12
            }
            Some(0xd800..0xe000) => mended.to_mut()[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
    }
    mended
}
