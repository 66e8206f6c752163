//! Finds optimised code from an address within it.
//!
//! When V8 lists its code, it leaves out what it compiled for a loop that was already running. That is
//! often all that a stuck process does. Any thread may search, since every read is checked.

use jitscope::event::{CodeAddr, Tier};

use super::bytecode::Layout;
use super::code_object::{CodeObject, HEADER_WORDS, is_plausible_pointer};
use super::inlining;
use super::maglev::Exits;
use super::tables::Tables;
use crate::heap::{self, Object, WORD};
use crate::v8::{Added, CodeKind, IsolateId};

/// Code lies within one page of V8's heap, unless it is huge.
const PAGE_BYTES: u64 = 256 << 10;
/// Up to Node 22, a part of the page before the code cannot be read.
const GUARD_BYTES: [u64; 3] = [0, 12 << 10, 16 << 10];
const ALIGNMENT_WORDS: usize = 4;

pub(crate) struct Unlisted {
    pub start: CodeAddr,
    pub size: u32,
    pub tier: Tier,
    /// The address of its `SharedFunctionInfo`.
    pub function: u64,
    pub tables: Option<Tables>,
}

impl Unlisted {
    pub fn around(addr: CodeAddr, isolate: IsolateId, function_map: u64) -> Option<Self> {
        let (first, words) = GUARD_BYTES.into_iter().find_map(|guard| {
            let first = addr.0 / PAGE_BYTES * PAGE_BYTES + guard;
            Some((first, heap::words(first, addr.0.checked_sub(first)? as usize / WORD)?))
        })?;
        let headers = words.windows(HEADER_WORDS).enumerate().step_by(ALIGNMENT_WORDS).rev();
        let has_pointers = |header: &[u64]| {
            header.windows(2).any(|it| it.iter().copied().all(is_plausible_pointer))
        };
        let (start, object) =
            headers.filter(|(_, header)| has_pointers(header)).find_map(|(index, _)| {
                let start = CodeAddr(first + ((index + HEADER_WORDS) * WORD) as u64);
                Some((start, CodeObject::at(start)?))
            })?;
        let size =
            object.size().filter(|&size| (addr.0 - start.0..PAGE_BYTES).contains(&size.into()))?;
        let function = function_of(&object.data, function_map)?;
        let bytes = heap::bytes(start.0, size as usize)?;
        let code = Added {
            isolate,
            kind: CodeKind::Machine,
            addr: start,
            bytes: &bytes,
            name: &[],
            script: None,
            function: Some(function.address),
        };
        let is_maglev = Exits::read(&code, &object, &function, Layout::get()?, 0).is_some();
        let tier = if is_maglev { Tier::MidTier } else { Tier::Optimized };
        Some(Self {
            start,
            size,
            tier,
            function: function.address,
            tables: Tables::of(&code, tier),
        })
    }
}

/// The deoptimisation data points to it, since Node 22 by way of a wrapper.
fn function_of(data: &Object, function_map: u64) -> Option<Object> {
    let fields = data.words[inlining::FIELDS].iter().filter_map(|&word| Object::pointed_to(word));
    let mut near =
        fields.flat_map(|field| [Object::pointed_to(field.words[1]), Some(field)]).flatten();
    near.find(|object| object.map() == function_map)
}
