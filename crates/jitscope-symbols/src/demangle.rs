use cpp_demangle::DemangleOptions;
use msvc_demangler::DemangleFlags;

/// Leaves out the parameters, so that overloads and the pieces of a split function share a row.
pub(super) fn demangle(name: &str) -> String {
    if name.starts_with('?') {
        return msvc_demangler::demangle(name, DemangleFlags::NAME_ONLY)
            .unwrap_or_else(|_| name.to_owned());
    }
    // Rust's names have dots of their own.
    if let Ok(rust) = rustc_demangle::try_demangle(name) {
        return format!("{rust:#}");
    }
    let name = name.split_once('.').map_or(name, |(whole, _)| whole);
    let options = DemangleOptions::new().no_params().no_return_type();
    let symbol = Some(name)
        .filter(|name| name.starts_with("_Z"))
        .and_then(|name| cpp_demangle::Symbol::new(name).ok());
    symbol
        .and_then(|symbol| symbol.demangle_with_options(&options).ok())
        .unwrap_or_else(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn suffixes_go_but_the_dots_within_a_rust_name_stay() {
        assert_eq!(demangle("_ZN2v88internal4Heap7CollectEi.cold"), "v8::internal::Heap::Collect");
        assert_eq!(
            demangle("_ZN35_$LT$vm..Heap$u20$as$u20$vm..Gc$GT$3run17h0123456789abcdefE.llvm.12"),
            "<vm::Heap as vm::Gc>::run"
        );
    }
}
