//! Demangles a symbol the way `nm -C` does.

/// A symbol's name with its parameters, and any clone or version suffix.
pub fn full_name(symbol: &str) -> String {
    let (name, version) = symbol.split_at(symbol.find('@').unwrap_or(symbol.len()));
    let rust = rustc_demangle::try_demangle(name).ok().map(|rust| format!("{rust:#}"));
    rust.or_else(|| cpp_name(name)).unwrap_or_else(|| name.to_owned()) + version
}

fn cpp_name(name: &str) -> Option<String> {
    let symbol =
        cpp_demangle::Symbol::new(Some(name).filter(|name| name.starts_with("_Z"))?).ok()?;
    symbol.demangle().ok()
}
