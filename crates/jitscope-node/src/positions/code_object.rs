//! Finds the fields of V8's `Code` from its instructions.

use crate::heap::{self, Object, WORD};
use crate::v8::Added;

/// How much is searched before the instructions.
const HEADER_WORDS: usize = 16;
/// Its map and four more.
const POINTERS: usize = 5;

pub(super) struct CodeObject {
    /// The bytecode of baseline code, and the deoptimisation data of optimised code.
    pub data: Object,
    /// Where each bytecode starts in baseline code, and the positions of optimised code.
    pub table: Object,
    /// The words before the instructions, nearest first.
    pub header: Vec<u64>,
}

impl CodeObject {
    pub fn of(code: &Added<'_>) -> Option<Self> {
        let start = code.addr.0.checked_sub((HEADER_WORDS * WORD) as u64)?;
        let mut header = heap::words(start, HEADER_WORDS)?;
        // In Node 18 the object is the header itself, and its pointers end in its size. Later it
        // lies elsewhere, and they end in the address of the instructions.
        let size = code.bytes.len() as u32;
        let within =
            header.windows(POINTERS + 1).find_map(|it| pointers(it, |end| end as u32 == size));
        header.reverse();
        let mut pointees = header.iter().filter_map(|&word| Object::pointed_to(word));
        let fields = within
            .or_else(|| pointees.find_map(|it| pointers(&it.words, |end| end == code.addr.0)))?;
        // The table is the last array. Node 22 moved it up by one.
        let (table, data) = [3, 2].into_iter().find_map(|slot| {
            let table = Object::pointed_to(fields[slot]).filter(|it| it.length().is_some())?;
            Some((table, Object::pointed_to(fields[slot - 1])?))
        })?;
        Some(Self { data, table, header })
    }
}

fn pointers(words: &[u64], is_end: impl Fn(u64) -> bool) -> Option<[u64; POINTERS]> {
    let fields = *words.first_chunk()?;
    (fields.into_iter().all(heap::is_pointer) && is_end(*words.get(POINTERS)?)).then_some(fields)
}
