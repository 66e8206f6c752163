//! What addresses were last found to be.

use jitscope::event::CodeAddr;
use jitscope_core::internal::AddrKind;

/// A short process needs few entries, and a run may have hundreds of those.
const FIRST_BITS: u32 = 7;
const MOST_BITS: u32 = 15;

/// The same few thousand return addresses make up nearly every stack. They have a half of their own,
/// since the addresses of running code seldom repeat and would push them out.
pub(super) struct AddressCache<T> {
    entries: Box<[Cached<T>]>,
    /// Each half has two to this power.
    bits: u32,
    insertions: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Cached<T> {
    pub addr: CodeAddr,
    /// It holds while this slot of the address space has this stamp.
    pub slot: u32,
    pub stamp: u32,
    pub value: T,
}

impl<T: Copy + Default> Default for AddressCache<T> {
    fn default() -> Self {
        Self::with_bits(FIRST_BITS)
    }
}

impl<T: Copy + Default> AddressCache<T> {
    /// It may be another address's.
    #[inline]
    pub fn entry(&self, addr: CodeAddr, kind: AddrKind) -> &Cached<T> {
        &self.entries[self.index(addr, kind)]
    }

    pub fn insert(&mut self, kind: AddrKind, cached: Cached<T>) {
        self.insertions += 1;
        if self.insertions > self.entries.len() && self.bits < MOST_BITS {
            *self = Self::with_bits(self.bits + 4);
        }
        self.entries[self.index(cached.addr, kind)] = cached;
    }

    /// These loads overlap, where the lookups would each wait for memory in turn.
    pub fn prefetch(&self, return_addresses: &[CodeAddr]) {
        let entries = return_addresses.iter().map(|&addr| self.entry(addr, AddrKind::Return));
        std::hint::black_box(entries.fold(0, |sum, cached| sum ^ cached.stamp));
    }

    fn with_bits(bits: u32) -> Self {
        Self { entries: vec![Cached::default(); 2 << bits].into(), bits, insertions: 0 }
    }

    #[inline]
    fn index(&self, addr: CodeAddr, kind: AddrKind) -> usize {
        let hash = addr.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.bits);
        usize::from(kind == AddrKind::Return) << self.bits | hash as usize
    }
}
