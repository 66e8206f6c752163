//! Reads V8's heap through the kernel, so that a wrong guess at its layout cannot fault.

#![allow(unsafe_code)]

use crate::system::read_memory;

pub(crate) const WORD: usize = 8;
/// How many words of an object are read at first.
const HEAD_WORDS: usize = 32;
/// An array's map and length.
const ARRAY_HEADER: usize = 2 * WORD;
const LONGEST_ARRAY: usize = 64 << 20;
const STRONG_TAG: u64 = 1;
const WEAK_TAG: u64 = 3;

/// A copy of the start of an object, and of whatever follows it.
pub(crate) struct Object {
    pub address: u64,
    pub words: [u64; HEAD_WORDS],
}

impl Object {
    /// `None` if the word is no pointer to an object.
    pub fn pointed_to(word: u64) -> Option<Self> {
        matches!(word & 7, STRONG_TAG | WEAK_TAG).then(|| Self::at(word & !7))?
    }

    pub fn at(address: u64) -> Option<Self> {
        let mut words = [[0; WORD]; HEAD_WORDS];
        let length = read_memory(address, words.as_flattened_mut());
        (length > 0).then(|| Self { address, words: words.map(u64::from_ne_bytes) })
    }

    /// Objects of one kind have the same.
    pub fn map(&self) -> u64 {
        self.words[0]
    }

    /// `None` if it is no array.
    pub fn length(&self) -> Option<usize> {
        small_integer(self.words[1]).filter(|&length| length <= LONGEST_ARRAY)
    }

    /// The content of an array of bytes.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        self.bytes_after(ARRAY_HEADER)
    }

    /// The same, for an array whose header is longer.
    pub fn bytes_after(&self, header: usize) -> Option<Vec<u8>> {
        let (length, head) = (self.length()?, self.words.map(u64::to_ne_bytes));
        match head.as_flattened().get(header..header + length) {
            Some(bytes) => Some(bytes.into()),
            None => bytes(self.address + header as u64, length),
        }
    }

    /// The first elements of an array of words.
    pub fn elements(&self, count: usize) -> Option<Vec<u64>> {
        self.length().filter(|&length| length >= count)?;
        words(self.address + ARRAY_HEADER as u64, count)
    }
}

/// Reads an array of bytes without the kernel, which is many times as fast. `None` if the object has
/// another map.
///
/// # Safety
///
/// `slot` must be a tagged field of a live object, `map` that of such arrays, and nothing may move.
pub(crate) unsafe fn bytes_in_field(slot: u64, map: u64) -> Option<Box<[u8]>> {
    let at = |address: u64| std::ptr::with_exposed_provenance::<u64>(address as usize);
    // SAFETY: the field holds a small integer or points to a live object, which starts with its map.
    unsafe {
        let array = Some(*at(slot)).filter(|&word| is_pointer(word))? - STRONG_TAG;
        let length = (*at(array) == map).then(|| small_integer(*at(array + WORD as u64)))??;
        Some(std::slice::from_raw_parts(at(array + ARRAY_HEADER as u64).cast(), length).into())
    }
}

pub(crate) fn is_pointer(word: u64) -> bool {
    word & 7 == STRONG_TAG
}

/// A small integer lies in the upper half of its word.
pub(crate) fn small_integer(word: u64) -> Option<usize> {
    (word as u32 == 0).then_some((word >> 32) as usize)
}

pub(crate) fn bytes(address: u64, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    (read_memory(address, &mut bytes) == length).then_some(bytes)
}

pub(crate) fn words(address: u64, count: usize) -> Option<Vec<u64>> {
    let bytes = bytes(address, count * WORD)?;
    Some(bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect())
}
