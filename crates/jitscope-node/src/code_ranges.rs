//! Where an isolate's machine code lies.

use std::ops::Range;

use crate::heap;
use crate::v8::IsolateId;

/// V8 puts its copy at the end of the generated code, on a page of its heap.
const PAGE_BYTES: u64 = 256 << 10;
const BYTES_COMPARED: usize = 256;

#[derive(Clone)]
pub(crate) struct CodeRanges {
    generated: Range<u64>,
    builtins: Range<u64>,
    /// Node 20 runs a copy of the builtins, and tells only of the original.
    copy: Range<u64>,
}

impl CodeRanges {
    pub fn of(isolate: IsolateId) -> Result<Self, String> {
        let (generated, builtins) = (isolate.generated_code()?, isolate.builtins()?);
        let length = builtins.end - builtins.start;
        let start = generated.end.saturating_sub(length.next_multiple_of(PAGE_BYTES));
        let [original, there] = [builtins.start, start].map(|at| heap::bytes(at, BYTES_COMPARED));
        let is_copy = start != builtins.start && original.is_some() && original == there;
        Ok(Self { generated, builtins, copy: if is_copy { start..start + length } else { 0..0 } })
    }

    pub fn has_builtin(&self, address: u64) -> bool {
        self.builtins.contains(&address) || self.copy.contains(&address)
    }

    pub fn has_generated(&self, address: u64) -> bool {
        self.generated.contains(&address) && !self.has_builtin(address)
    }

    pub fn copy_of(&self, builtin: u64) -> Option<u64> {
        let is_copied = !self.copy.is_empty() && self.builtins.contains(&builtin);
        is_copied.then(|| builtin - self.builtins.start + self.copy.start)
    }
}
