//! Finds the fields of V8's `Code` from its instructions.

use std::sync::OnceLock;

use jitscope::event::CodeAddr;

use crate::heap::{self, Object, WORD};
use crate::v8::Added;

/// How much is searched before the instructions.
pub(super) const HEADER_WORDS: usize = 16;
/// Its map and four more.
const POINTERS: usize = 5;
/// Its size is within this many words after those.
const NUMBER_WORDS: usize = 3;

pub(super) struct CodeObject {
    /// The bytecode of baseline code, and the deoptimisation data of optimised code.
    pub data: Object,
    /// Where each bytecode starts in baseline code, and the positions of optimised code.
    pub table: Object,
    /// The words before the instructions, nearest first.
    pub header: Vec<u64>,
    numbers: Vec<u32>,
}

/// Which 32-bit field of a `Code` has the size of its instructions.
static SIZE_FIELD: OnceLock<usize> = OnceLock::new();

impl CodeObject {
    pub fn of(code: &Added<'_>) -> Option<Self> {
        let object = Self::at(code.addr)?;
        let mut fitting =
            (0..object.numbers.len()).filter(|&it| object.numbers[it] as usize == code.bytes.len());
        let first = fitting.next()?;
        if fitting.next().is_none() {
            _ = SIZE_FIELD.set(first);
        }
        Some(object)
    }

    pub fn at(start: CodeAddr) -> Option<Self> {
        let mut header =
            heap::words(start.0.checked_sub((HEADER_WORDS * WORD) as u64)?, HEADER_WORDS)?;
        // In Node 18 the object is the header itself. Later it lies elsewhere, and its pointers end in
        // the address of the instructions.
        let within = fields(&header);
        header.reverse();
        let pointees = header.iter().filter_map(|&word| Object::pointed_to(word));
        let mut elsewhere = pointees.filter(|it| it.words[POINTERS] == start.0);
        // On arm64 the code before this one can end in a pool of pointers, which look like such a header.
        let (pointers, numbers) = elsewhere.find_map(|it| fields(&it.words)).or(within)?;
        // The table is the last array. Node 22 moved it up by one.
        let (table, data) = [3, 2].into_iter().find_map(|slot| {
            let table = Object::pointed_to(pointers[slot]).filter(|it| it.length().is_some())?;
            Some((table, Object::pointed_to(pointers[slot - 1])?))
        })?;
        Some(Self { data, table, header, numbers })
    }

    /// `None` until some code has been reported.
    pub fn size(&self) -> Option<u32> {
        self.numbers.get(*SIZE_FIELD.get()?).copied()
    }
}

fn fields(words: &[u64]) -> Option<([u64; POINTERS], Vec<u32>)> {
    let (pointers, rest) = words.split_first_chunk()?;
    let numbers = rest[..NUMBER_WORDS].iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
    pointers.iter().all(|&word| is_plausible_pointer(word)).then(|| (*pointers, numbers.collect()))
}

/// Few instructions look so.
pub(super) fn is_plausible_pointer(word: u64) -> bool {
    heap::is_pointer(word) && word >> 48 == 0
}
