//! Demangles a symbol the way `nm -C` does.

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

/// The templates of V8's compilers nest deeper than the demangler allows by default.
const MAX_NESTING: u32 = 320;
const LITERAL_SUFFIXES: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(long)", "l"),
    ("(unsigned long)", "ul"),
    ("(long long)", "ll"),
    ("(unsigned long long)", "ull"),
];

/// A symbol's name with its parameters, and any clone or version suffix.
pub fn full_name(symbol: &str) -> String {
    let (name, version) = symbol.split_at(symbol.find('@').unwrap_or(symbol.len()));
    let rust = rustc_demangle::try_demangle(name).ok().map(|rust| format!("{rust:#}"));
    rust.or_else(|| cpp_name(name)).unwrap_or_else(|| name.to_owned()) + version
}

fn cpp_name(name: &str) -> Option<String> {
    if let Some((_, target)) = name.strip_prefix("_ZTh").and_then(|rest| rest.split_once('_')) {
        return Some(format!("non-virtual thunk to {}", demangle(&format!("_Z{target}"))?));
    }
    demangle(Some(name).filter(|name| name.starts_with("_Z"))?)
}

fn demangle(name: &str) -> Option<String> {
    let parsing = ParseOptions::default().recursion_limit(MAX_NESTING);
    let printing = DemangleOptions::new().recursion_limit(MAX_NESTING);
    let name =
        Symbol::new_with_options(name, &parsing).ok()?.demangle_with_options(&printing).ok()?;
    // An empty parameter pack leaves its comma behind.
    let name = name.replace(", >", ">").replace(", &&)", ")").replace(", )", ")");
    Some(LITERAL_SUFFIXES.into_iter().fold(name, with_suffix))
}

/// Turns `(long)32` into `32l`.
fn with_suffix(name: String, (cast, suffix): (&str, &str)) -> String {
    let mut pieces = name.split(cast);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        match &piece[..piece.len() - rest.len()] {
            "" => text + cast + rest,
            number => text + number + suffix + rest,
        }
    })
}
