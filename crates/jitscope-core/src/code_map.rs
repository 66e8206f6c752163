//! Which code lies at an address.
//!
//! Most VMs do not report freed code; they reuse its memory. So new or moved code evicts every
//! range that it overlaps, whole: what is left of a partly overwritten function is not that
//! function.
//!
//! ```
//! use jitscope::{CodeMap, event::CodeAddr};
//!
//! let mut map = CodeMap::new();
//! map.insert(CodeAddr(0x100), 0x40, "old");
//! assert_eq!(map.insert(CodeAddr(0x130), 0x20, "new"), ["old"]);
//! assert!(map.find(CodeAddr(0x100)).is_none());
//! assert_eq!(*map.find(CodeAddr(0x14f)).unwrap().value, "new");
//! ```

use std::collections::BTreeMap;

use crate::event::CodeAddr;

/// Address ranges that never overlap, each with a value.
#[derive(Clone, Debug)]
pub struct CodeMap<T> {
    by_start: BTreeMap<u64, Slot<T>>,
}

/// One range of a [`CodeMap`].
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry<'a, T> {
    /// Its first byte.
    pub start: CodeAddr,
    /// Its length, as it was inserted.
    pub size: u32,
    /// Its value.
    pub value: &'a T,
}

#[derive(Clone, Debug)]
struct Slot<T> {
    size: u32,
    value: T,
}

impl<T> CodeMap<T> {
    /// An empty map.
    pub const fn new() -> Self {
        Self { by_start: BTreeMap::new() }
    }

    /// Adds a range and returns the values that it evicted. Empty code occupies one byte.
    pub fn insert(&mut self, start: CodeAddr, size: u32, value: T) -> Vec<T> {
        let mut evicted = Vec::new();
        while let Some((&other, slot)) =
            self.by_start.range(..=last_byte(start.0, size)).next_back()
            && last_byte(other, slot.size) >= start.0
        {
            evicted.extend(self.remove(CodeAddr(other)));
        }
        self.by_start.insert(start.0, Slot { size, value });
        evicted
    }

    /// Moves the range that starts at `from` and returns the values that it evicted, or `None` if
    /// no range starts there.
    pub fn relocate(&mut self, from: CodeAddr, to: CodeAddr) -> Option<Vec<T>> {
        let slot = self.by_start.remove(&from.0)?;
        Some(self.insert(to, slot.size, slot.value))
    }

    /// Removes the range that starts at `start`.
    pub fn remove(&mut self, start: CodeAddr) -> Option<T> {
        self.by_start.remove(&start.0).map(|slot| slot.value)
    }

    /// The range that holds `addr`.
    pub fn find(&self, addr: CodeAddr) -> Option<Entry<'_, T>> {
        let (&start, slot) = self.by_start.range(..=addr.0).next_back()?;
        (addr.0 <= last_byte(start, slot.size)).then(|| slot.entry(start))
    }

    /// The range that starts at `start`.
    pub fn get(&self, start: CodeAddr) -> Option<Entry<'_, T>> {
        self.by_start.get(&start.0).map(|slot| slot.entry(start.0))
    }

    /// The value of the range that starts at `start`.
    pub fn get_mut(&mut self, start: CodeAddr) -> Option<&mut T> {
        self.by_start.get_mut(&start.0).map(|slot| &mut slot.value)
    }

    /// Every range, by address.
    pub fn iter(&self) -> impl Iterator<Item = Entry<'_, T>> {
        self.by_start.iter().map(|(&start, slot)| slot.entry(start))
    }

    /// The ranges that start within `starts`, by address.
    #[doc(hidden)]
    pub fn starting_in(
        &self,
        starts: impl std::ops::RangeBounds<CodeAddr>,
    ) -> impl Iterator<Item = Entry<'_, T>> {
        let bounds =
            (starts.start_bound().map(|addr| addr.0), starts.end_bound().map(|addr| addr.0));
        self.by_start.range(bounds).map(|(&start, slot)| slot.entry(start))
    }

    /// The number of ranges.
    pub fn len(&self) -> usize {
        self.by_start.len()
    }

    /// Whether there are no ranges.
    pub fn is_empty(&self) -> bool {
        self.by_start.is_empty()
    }
}

impl<T> Default for CodeMap<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Slot<T> {
    fn entry(&self, start: u64) -> Entry<'_, T> {
        Entry { start: CodeAddr(start), size: self.size, value: &self.value }
    }
}

fn last_byte(start: u64, size: u32) -> u64 {
    start.saturating_add(u64::from(size.saturating_sub(1)))
}
