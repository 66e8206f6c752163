use jitscope::event::CodeAddr;

use super::{AddressSpace, NativeLibrary};

/// What lies at each address of the isolate that is being read, for a view that lays out ticks in a
/// way of its own.
#[derive(Clone, Copy)]
pub struct Lookup<'a>(pub(crate) &'a AddressSpace);

impl<'a> Lookup<'a> {
    /// The reported code that holds `addr`, as an index into the [`History`](crate::History)'s
    /// `versions`, and the offset in it.
    pub fn code(self, addr: CodeAddr) -> Option<(usize, u64)> {
        let (_, start, code) = self.0.find(addr)?;
        Some((code.version as usize, addr.0 - start.0))
    }

    /// The library that holds `addr`, and the offset in its file.
    pub fn library(self, addr: CodeAddr) -> Option<(&'a NativeLibrary, u64)> {
        self.0.libraries.find(addr)
    }

    /// Every library, with the address at which its file's first byte would lie.
    pub fn libraries(self) -> &'a [(CodeAddr, NativeLibrary)] {
        &self.0.libraries.0
    }
}
