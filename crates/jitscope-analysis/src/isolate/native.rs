//! Names for addresses in native libraries.

use std::sync::Arc;

use jitscope::event::{CodeAddr, CodeTag, Library};

use crate::notation::Notation;
use crate::program::{FunctionInfo, FunctionKind};
use crate::role::Role;

/// Finds the names of native functions.
pub trait Symbols: Send + Sync {
    /// The demangled name of the function at `offset` bytes into the library's file.
    fn name(&self, library: &NativeLibrary, offset: u64) -> Option<Arc<str>>;
}

/// A library as it was mapped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NativeLibrary {
    /// Its file.
    pub path: Arc<str>,
    /// The offsets in the file at which its mappings end. Another build at the same path rarely
    /// has the same.
    pub code_ends: Vec<u64>,
}

#[derive(Default)]
pub(super) struct Libraries(pub Vec<(CodeAddr, NativeLibrary)>);

impl Libraries {
    pub fn add(&mut self, library: &Library<'_>) {
        let end = library.end.0.saturating_sub(library.start.0);
        let is_same = |(start, known): &&mut (_, NativeLibrary)| {
            *start == library.start && *known.path == *library.path
        };
        match self.0.iter_mut().find(is_same) {
            Some((_, known)) => known.code_ends.push(end),
            None => self.0.push((
                library.start,
                NativeLibrary { path: library.path.into(), code_ends: vec![end] },
            )),
        }
    }

    pub fn hold(&self, addr: CodeAddr) -> bool {
        self.find(addr).is_some()
    }

    pub fn describe(
        &self,
        addr: CodeAddr,
        symbols: Option<&dyn Symbols>,
        notation: &dyn Notation,
    ) -> Option<(FunctionInfo, Role)> {
        let (library, offset) = self.find(addr)?;
        let symbol = symbols.and_then(|symbols| symbols.name(library, offset));
        let symbol = symbol.as_deref();
        // The same builtin must not get two names, whether the log or a symbol told of it.
        if let Some(builtin) = symbol.and_then(|name| notation.builtin_behind(name)) {
            let role = notation.role_of_generated(CodeTag::Builtin, builtin);
            return Some((FunctionInfo::named(builtin, FunctionKind::Builtin), role));
        }
        let file_name = library.path.rsplit(['/', '\\']).next().unwrap_or(&library.path);
        let mut function = match symbol {
            Some(name) => FunctionInfo::named(name, FunctionKind::Native),
            None => FunctionInfo::named(file_name, FunctionKind::Library),
        };
        function.library = Some(library.path.clone());
        Some((function, symbol.map_or(Role::Native, |name| notation.role_of_native(name))))
    }

    /// A library's start is its mapping's address less the file offset, so its range can reach
    /// down into a neighbour. The nearest end wins.
    pub fn find(&self, addr: CodeAddr) -> Option<(&NativeLibrary, u64)> {
        let distances = self.0.iter().flat_map(|(start, library)| {
            let offset = addr.0.wrapping_sub(start.0);
            library
                .code_ends
                .iter()
                .filter(move |&&end| offset < end)
                .map(move |end| (end - offset, library, offset))
        });
        distances.min_by_key(|found| found.0).map(|(_, library, offset)| (library, offset))
    }
}
