//! Where a loaded file keeps the addresses of its imports.

use std::ops::Range;

pub(super) const WORD: usize = size_of::<usize>();

#[derive(Default)]
pub(super) struct Image {
    /// The parts that the loader writes addresses into.
    pub data: Vec<Range<usize>>,
    /// The pages of those that it has since made read-only.
    pub protected: Range<usize>,
}

pub(super) fn page_of(address: usize) -> usize {
    // SAFETY: it only reads a constant.
    address - address % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize
}
