//! Decides which code goes in which image.
//!
//! GDB does work for every image whenever one is added, so an image for each function is too slow
//! for thousands. Waiting to fill an image would miss breakpoints. So the address space is divided
//! among images, like keys among the leaves of a B-tree: a change replaces the one image that it
//! falls in, and an image that grows too large is split.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Included, Unbounded};

use jitscope_core::event::CodeAddr;
use jitscope_core::{CodeMap, ListenerError};

use super::elf;
use super::interface::Registration;
use super::symbol::PlacedSymbol;
use super::symbol::Symbol;
use crate::common::cpu::Cpu;

const FUNCTIONS_PER_IMAGE: usize = 64;

/// The listener that reported a piece of code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Owner(u64);

pub(super) struct Registry {
    code: CodeMap<RegisteredCode>,
    /// Each image holds the code whose start lies between its key and the next key.
    images: BTreeMap<CodeAddr, Registration>,
    /// The keys of the images that are out of date. Code below all images counts as key 0.
    due: BTreeSet<CodeAddr>,
    /// GDB must lift its breakpoints from such code before the memory is used again.
    lost_code: bool,
    owners: u64,
}

struct RegisteredCode {
    owner: Owner,
    addr: CodeAddr,
    symbol: Symbol,
}

impl Registry {
    pub(super) const fn new() -> Self {
        Self {
            code: CodeMap::new(),
            images: BTreeMap::new(),
            due: BTreeSet::new(),
            lost_code: false,
            owners: 0,
        }
    }

    pub(super) fn new_owner(&mut self) -> Owner {
        self.owners += 1;
        Owner(self.owners)
    }

    pub(super) fn add(&mut self, owner: Owner, addr: CodeAddr, size: u32, symbol: Symbol) {
        // Code that VMs share, such as builtins, stays with the first that reported it.
        if self.code.get(addr).is_some_and(|old| old.size == size && old.value.symbol == symbol) {
            return;
        }
        for evicted in self.code.insert(addr, size, RegisteredCode { owner, addr, symbol }) {
            self.mark_due(evicted.addr);
        }
        self.mark_due(addr);
    }

    pub(super) fn relocate(&mut self, from: CodeAddr, to: CodeAddr) {
        let size = self.code.get(from).map(|entry| entry.size);
        if let Some((size, known)) = size.zip(self.take(from)) {
            self.add(known.owner, to, size, known.symbol);
        }
    }

    pub(super) fn remove(&mut self, addr: CodeAddr) {
        self.take(addr);
    }

    pub(super) fn remove_all_of(&mut self, owner: Owner) {
        let owned = self.code.iter().filter(|entry| entry.value.owner == owner);
        for addr in owned.map(|entry| entry.start).collect::<Vec<_>>() {
            self.take(addr);
        }
    }

    /// Brings GDB up to date.
    pub(super) fn publish(&mut self) -> Result<(), ListenerError> {
        let cpu = Cpu::host()?;
        let mut replacements = Vec::new();
        for &key in &self.due {
            let next = self.images.range((Excluded(key), Unbounded)).next();
            let starts = (Included(key), next.map_or(Unbounded, |(&next, _)| Excluded(next)));
            let code: Vec<_> = (self.code.starting_in(starts))
                .map(|entry| PlacedSymbol {
                    addr: entry.start.0,
                    size: entry.size,
                    symbol: &entry.value.symbol,
                })
                .collect();
            let parts = code.len().div_ceil(FUNCTIONS_PER_IMAGE).max(1);
            for (index, part) in code.chunks(code.len().div_ceil(parts).max(1)).enumerate() {
                let key = if index == 0 { key } else { CodeAddr(part[0].addr) };
                replacements.push((key, elf::image(part, cpu)?));
            }
        }
        // GDB revises its breakpoints when an image arrives, but not when one leaves.
        let nudge = (self.lost_code && replacements.is_empty()).then(|| elf::image(&[], cpu));
        let nudge = nudge.transpose()?;

        for key in std::mem::take(&mut self.due) {
            self.images.remove(&key);
        }
        for (key, image) in replacements {
            self.images.insert(key, Registration::new(image));
        }
        drop(nudge.map(Registration::new));
        self.lost_code = false;
        Ok(())
    }

    fn take(&mut self, addr: CodeAddr) -> Option<RegisteredCode> {
        let known = self.code.remove(addr)?;
        self.mark_due(addr);
        self.lost_code = true;
        Some(known)
    }

    fn mark_due(&mut self, addr: CodeAddr) {
        let image = self.images.range(..=addr).next_back();
        self.due.insert(image.map_or(CodeAddr(0), |(&key, _)| key));
    }
}
