//! `map-details,time,map,text`, where the text is a debug dump with escaped newlines:
//!
//! ```text
//! 0x3cc73cf9eab1: [Map]
//!  - type: JS_OBJECT_TYPE
//!  - elements kind: HOLEY_ELEMENTS
//!  - instance descriptors (own) #2: 0x22d9ccf11159 <DescriptorArray[2]>
//!  - constructor: 0x22d9ccf0ff61 <JSFunction Point (sfi = 0x1ab582e738b9)>
//!
//!   [0]: 0x1ab582e75641 <Symbol: #p> (const data field 0:s, p: 0, attrs: [W_C]) @ Any
//!   [1]: 0x1e71b5885729: [String] in ReadOnlySpace: #x (data field 1:d, p: 1, attrs: [WEC]) @ Any
//! ```
//!
//! These dumps can be nine tenths of a log, nearly all of it the properties of a few huge objects.
//! Only the first properties are read, and the rest of the text is never looked at.

use std::borrow::Cow;
use std::sync::LazyLock;

use jitscope::event::{Property, Representation, ShapeDetails, ShapeId};
use memchr::memmem::{self, Finder};

use crate::escape::{Units, unescape, verbatim};
use crate::fields::{Fields, decimal};
use crate::parser::Parser;

const MAX_PROPERTIES: usize = 32;

/// The dump's lines all start with a space, which tells their breaks from a `\\n` in a name.
static LINE_BREAK: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(b"\\n "));
static ATTRIBUTES: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(b"\\x2C p: "));

pub(super) fn details(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let time = fields.time()?;
    let mut details = ShapeDetails::new(ShapeId(fields.address()?)).time(time);
    let text = fields.rest()?;
    let (mut instance_type, mut elements_kind, mut constructor) =
        <(&[u8], &[u8], &[u8])>::default();
    let mut described = Vec::new();
    let mut start = 0;
    for end in LINE_BREAK.find_iter(text).chain([text.len()]) {
        let line = &text[start..end];
        start = end + LINE_BREAK.needle().len();
        if line.starts_with(b" [") {
            if described.len() >= MAX_PROPERTIES.min(details.property_count as usize) {
                break;
            }
            described.extend(property(line));
        } else if let Some(value) = line.strip_prefix(b"- type: ") {
            instance_type = value;
        } else if let Some(value) = line.strip_prefix(b"- elements kind: ") {
            elements_kind = value;
        } else if let Some(value) = line.strip_prefix(b"- constructor: ") {
            constructor = between(value, b"<JSFunction ", b"(sfi").unwrap_or_default().trim_ascii();
        } else if let Some(value) = line.strip_prefix(b"- instance descriptors ") {
            let count = between(value, b"#", b":").and_then(decimal);
            details.property_count = count.and_then(|count| count.try_into().ok()).unwrap_or(0);
        } else if line == b"- dictionary_map" {
            details.dictionary = true;
        }
    }
    if instance_type.is_empty() {
        // Under --no-log-maps-details the record is whole, but says nothing.
        return Some(());
    }
    let properties: Vec<_> = described
        .iter()
        .map(|(name, stored)| Property::new(name).representation(*stored))
        .collect();
    parser.emit(
        details
            .instance_type(&verbatim(instance_type))
            .elements_kind(&verbatim(elements_kind))
            .constructor(&name(constructor))
            .properties(&properties),
    )
}

fn property(line: &[u8]) -> Option<(Cow<'_, str>, Representation)> {
    let head = &line[..ATTRIBUTES.find(line)?];
    let (key, storage) = head.split_at(memchr::memrchr(b'(', head)?.checked_sub(1)?);
    let representation = match storage {
        [.., b':', b's'] => Representation::SmallInteger,
        [.., b':', b'd'] => Representation::Double,
        [.., b':', b'h'] => Representation::HeapObject,
        [.., b':', b't'] => Representation::Tagged,
        _ if storage.ends_with(b"accessor descriptor") => Representation::Accessor,
        _ => Representation::Unknown,
    };
    let opening = memchr::memchr3(b'#', b'<', b'"', key)?;
    let key = match &key[opening..] {
        [b'#', text @ ..] | [b'"', text @ .., b'"'] => name(text),
        bracketed => match bracketed.strip_prefix(b"<Symbol") {
            Some([b':', b' ', description @ .., b'>']) => {
                format!("symbol(\"{}\")", name(description)).into()
            }
            Some(_) => "symbol()".into(),
            None => name(between(bracketed, b"#", b">")?),
        },
    };
    Some((key, representation))
}

/// Names in the dump are escaped twice.
fn name(raw: &[u8]) -> Cow<'_, str> {
    match unescape(raw, Units::Utf16) {
        Cow::Owned(once) => unescape(once.as_bytes(), Units::Utf16).into_owned().into(),
        plain => plain,
    }
}

fn between<'a>(text: &'a [u8], before: &[u8], after: &[u8]) -> Option<&'a [u8]> {
    let rest = &text[memmem::find(text, before)? + before.len()..];
    Some(&rest[..memmem::find(rest, after)?])
}
