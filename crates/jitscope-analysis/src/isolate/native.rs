//! Names for addresses in native libraries.

use std::sync::Arc;

use jitscope::event::{CodeAddr, CodeTag, Library};

use super::role::Role;
use crate::program::{FunctionInfo, FunctionKind};

/// Finds the names of native functions.
pub trait Symbols: Send {
    /// The demangled name of the function at `offset` bytes into the library's file.
    fn name(&mut self, library: &NativeLibrary, offset: u64) -> Option<&str>;
}

/// A library as it was mapped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NativeLibrary {
    /// Its file.
    pub path: Arc<str>,
    /// The offset in the file at which the mapped code ends. Another build at the same path
    /// rarely has the same.
    pub code_end: u64,
}

#[derive(Default)]
pub(super) struct Libraries(Vec<(CodeAddr, NativeLibrary)>);

impl Libraries {
    pub fn add(&mut self, library: &Library<'_>) {
        let code_end = library.end.0.saturating_sub(library.start.0);
        self.0.push((library.start, NativeLibrary { path: library.path.into(), code_end }));
    }

    pub fn hold(&self, addr: CodeAddr) -> bool {
        self.find(addr).is_some()
    }

    pub fn describe(
        &self,
        addr: CodeAddr,
        symbols: Option<&mut (dyn Symbols + 'static)>,
    ) -> Option<(FunctionInfo, Role)> {
        let (library, offset) = self.find(addr)?;
        let symbol = symbols.and_then(|symbols| symbols.name(library, offset));
        // The same builtin must not get two names, whether the log or a symbol told of it.
        if let Some(builtin) = symbol.and_then(|name| name.strip_prefix("Builtins_")) {
            let role = Role::of_generated(CodeTag::Builtin, builtin);
            return Some((FunctionInfo::named(builtin, FunctionKind::Builtin), role));
        }
        let file_name = library.path.rsplit(['/', '\\']).next().unwrap_or(&library.path);
        let mut function = match symbol {
            Some(name) => FunctionInfo::named(name, FunctionKind::Native),
            None => FunctionInfo::named(file_name, FunctionKind::Library),
        };
        function.library = Some(library.path.clone());
        Some((function, symbol.map_or(Role::Native, Role::of_native)))
    }

    /// A library's start is its mapping's address less the file offset, so its range can reach
    /// down into a neighbour. The nearest end wins.
    fn find(&self, addr: CodeAddr) -> Option<(&NativeLibrary, u64)> {
        let offsets = self.0.iter().map(|(start, library)| (library, addr.0.wrapping_sub(start.0)));
        (offsets.filter(|(library, offset)| *offset < library.code_end))
            .min_by_key(|(library, offset)| library.code_end - offset)
    }
}
