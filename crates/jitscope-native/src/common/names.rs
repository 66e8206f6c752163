//! Names that no format can trip over.

use std::io::Write;

use jitscope_core::event::{Code, Description, Tier};

const ANONYMOUS: &str = "(anonymous)";

/// Appends what a profiler shows, such as `add math.toy:3 [optimized]`. The place and the tier
/// keep namesakes, and the versions of one function, in rows of their own.
pub(crate) fn push_label(out: &mut Vec<u8>, code: &Code<'_>) {
    let start = out.len();
    match code.description {
        Description::Function(mut function) => {
            function.name = or_anonymous(function.name);
            _ = write!(out, "{}", Description::Function(function));
        }
        other => push_bare(out, other),
    }
    if code.tier != Tier::Unknown {
        _ = write!(out, " [{}]", code.tier.as_str());
    }
    blank_separators(&mut out[start..]);
}

/// The name alone, as one would type it to set a breakpoint.
pub(crate) fn bare_name(description: Description<'_>) -> Vec<u8> {
    let mut name = Vec::new();
    push_bare(&mut name, description);
    blank_separators(&mut name);
    name
}

/// Appends `text` with a space for each byte that would end a line or a C string.
pub(crate) fn push_text(out: &mut Vec<u8>, text: &str) {
    let start = out.len();
    out.extend_from_slice(text.as_bytes());
    blank_separators(&mut out[start..]);
}

/// `text` as [`push_text`] writes it.
pub(crate) fn clean(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    push_text(&mut bytes, text);
    bytes
}

fn push_bare(out: &mut Vec<u8>, description: Description<'_>) {
    match description {
        Description::Comment(name) | Description::Name(name) => {
            out.extend_from_slice(or_anonymous(name).as_bytes());
        }
        Description::Function(function) => {
            out.extend_from_slice(or_anonymous(function.name).as_bytes());
        }
        Description::RegExp(pattern) => _ = write!(out, "/{pattern}/"),
        _ => _ = write!(out, "{description}"),
    }
}

fn or_anonymous(name: &str) -> &str {
    if name.is_empty() { ANONYMOUS } else { name }
}

fn blank_separators(text: &mut [u8]) {
    for byte in text {
        *byte = (*byte).max(b' ');
    }
}
