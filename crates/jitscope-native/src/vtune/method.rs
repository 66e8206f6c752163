use std::sync::atomic::{AtomicU32, Ordering};

use jitscope_core::event::CodeAddr;
use jitscope_core::internal::record;

/// Identifies a method to the collector. Regions that share an id are one method. Ids below 1000
/// are reserved, and events that carry them are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodId(pub u32);

record! {
    /// One region of a method. It needs a name, an address and a size that are not empty.
    pub struct Method<'a> {
        /// Usually [`MethodId::fresh`].
        id: MethodId,
        /// What VTune calls it.
        name: &'a str,
        /// The first byte.
        addr: CodeAddr,
        /// The exact length in bytes.
        size: u32,
    }
    defaults {
        /// In ascending order.
        lines: &'a [LineEnd],
        /// Obsolete. Only the plain load carries it.
        class_id: u32,
        /// Bytes for a collector of the old API to store. Only the plain load carries them.
        user_data: &'a [u8],
    }
    options {
        /// The file that `lines` count in.
        source_file: &'a str,
        /// The class that it belongs to.
        class_name: &'a str,
        /// What VTune groups it under, such as the VM's name.
        module: &'a str,
        /// The instruction set.
        architecture: Architecture,
        /// The method that it was inlined into.
        parent: MethodId,
    }
}

/// The instructions from the previous entry's `end`, or from 0, up to this one's come from `line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct LineEnd {
    /// Bytes from the start of the method.
    pub end: u32,
    /// From 1.
    pub line: u32,
}

/// The instruction set of a [`Method`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Architecture {
    /// That of the process.
    Native = 0,
    /// 32-bit code.
    Bits32 = 1,
    /// 64-bit code.
    Bits64 = 2,
}

/// What part of a method holds. See [`update_segment`](super::update_segment).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Segment {
    /// The VM does not say.
    Unknown = 0,
    /// Instructions.
    Code = 1,
    /// Data.
    Data = 2,
    /// It still holds what it was last reported to hold.
    Keep = 3,
    /// Intel's `iJIT_CT_EOF`.
    End = 4,
}

impl MethodId {
    const FIRST: u32 = 1000;

    /// The process's next unused id, counting from 1000.
    pub fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(MethodId::FIRST);
        Self(NEXT.update(Ordering::Relaxed, Ordering::Relaxed, |id| {
            id.checked_add(1).unwrap_or(Self::FIRST)
        }))
    }

    pub(super) fn is_valid(self) -> bool {
        self.0 >= Self::FIRST
    }
}

impl Method<'_> {
    pub(super) fn is_valid(&self) -> bool {
        self.id.is_valid()
            && self.parent.is_none_or(MethodId::is_valid)
            && !self.name.is_empty()
            && self.addr.0 != 0
            && self.size != 0
    }
}
