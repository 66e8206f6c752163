//! Recovers which positions of optimised code were inlined.
//!
//! V8 passes on the script offset of each position but not its inlining id, so an offset into
//! another file looks like one into the function's own. The ids are in the table that the offsets
//! were read from, which the code's header points to. No layout is trusted: memory is read through
//! the kernel, so a wrong guess cannot fault, and a table counts only if it holds exactly the
//! offsets that V8 sent. If none does, the code has no lines.

use std::fs::File;
use std::os::unix::fs::FileExt;

use jitscope::event::CodeAddr;

use crate::v8::RawPosition;

/// How much is searched before the instructions, and of each object that is pointed to.
const WORDS_SEARCHED: usize = 16;
/// An array's map and length.
const ARRAY_HEADER: u64 = 16;
const LONGEST_ENTRY: usize = 16;
const MOST_INLININGS: usize = 1 << 16;
/// V8's `InliningPosition`: a source position, a 32-bit function index and padding.
const CALL_SITE_SIZE: usize = 16;

/// For each position, the offset in the function's own script that it stands for: its own, or that
/// of the outermost call that it was inlined at. `None` where that is unknown.
pub(crate) fn own_offsets(code: CodeAddr, positions: &[RawPosition]) -> Option<Vec<Option<u32>>> {
    let heap = Heap(File::open("/proc/self/mem").ok()?);
    let header = heap.words(code.0.checked_sub(8 * WORDS_SEARCHED as u64)?);
    // Newer V8s keep the table in a separate object, which the header points to.
    let pointees = header.iter().rev().filter_map(|&word| Some(heap.words(untag(word)?)));
    let (table, deoptimization_data) =
        [header.clone()].into_iter().chain(pointees).find_map(|fields| {
            fields
                .windows(2)
                .find_map(|pair| Some((heap.position_table(pair[1], positions)?, pair[0])))
        })?;

    let inlinings = table.iter().filter_map(|position| position.inlining()).max();
    let call_sites = inlinings.and_then(|last| heap.call_sites(deoptimization_data, last));
    let outermost = |mut position: SourcePosition| {
        while let Some(inlining) = position.inlining() {
            position = *call_sites.as_ref()?.get(inlining)?;
        }
        position.script_offset()
    };
    Some(table.into_iter().map(outermost).collect())
}

/// From the lowest bit: one that marks C++ source, 30 of script offset, 16 of inlining id. The
/// numbers are stored plus one, and zero means none.
#[derive(Clone, Copy)]
struct SourcePosition(u64);

impl SourcePosition {
    fn script_offset(self) -> Option<u32> {
        ((self.0 >> 1) as u32 & ((1 << 30) - 1)).checked_sub(1)
    }

    fn inlining(self) -> Option<usize> {
        usize::from((self.0 >> 31) as u16).checked_sub(1)
    }

    fn is_javascript(self) -> bool {
        self.0 & 1 == 0 && self.0 >> 47 == 0
    }
}

struct Heap(File);

impl Heap {
    /// Each entry is two variable-length differences: of code offset, and of source position.
    fn position_table(&self, array: u64, expected: &[RawPosition]) -> Option<Vec<SourcePosition>> {
        let mut bytes = self.byte_array(array, expected.len() * LONGEST_ENTRY)?.into_iter();
        let mut position = SourcePosition(0);
        let entries = expected.iter().map(|expected| {
            next_difference(&mut bytes)?;
            position.0 = position.0.wrapping_add_signed(next_difference(&mut bytes)?);
            let offset = position.script_offset().unwrap_or(u32::MAX);
            (position.is_javascript() && offset == expected.script_offset).then_some(position)
        });
        entries.collect::<Option<_>>().filter(|_| bytes.len() == 0)
    }

    /// The position of each inlined call, if just one field has the form of that list.
    fn call_sites(
        &self,
        deoptimization_data: u64,
        last_used: usize,
    ) -> Option<Vec<SourcePosition>> {
        let fields = self.words(untag(deoptimization_data)?).into_iter();
        let arrays =
            fields.filter_map(|field| self.byte_array(field, MOST_INLININGS * CALL_SITE_SIZE));
        let mut lists = arrays.filter_map(|bytes| parse_call_sites(&bytes));
        lists.next().filter(|list| list.len() > last_used && lists.next().is_none())
    }

    fn byte_array(&self, tagged: u64, longest: usize) -> Option<Vec<u8>> {
        let (object, mut length) = (untag(tagged)?, [0; 8]);
        self.0.read_exact_at(&mut length, object.checked_add(8)?).ok()?;
        // A small integer lies in the upper half of its word.
        let length = usize::try_from(u64::from_ne_bytes(length).rotate_left(32)).ok()?;
        let mut bytes = (1..=longest).contains(&length).then(|| vec![0; length])?;
        self.0.read_exact_at(&mut bytes, object + ARRAY_HEADER).ok()?;
        Some(bytes)
    }

    /// Those that cannot be read are zero.
    fn words(&self, addr: u64) -> Vec<u64> {
        let mut words = [[0; 8]; WORDS_SEARCHED];
        _ = self.0.read_at(words.as_flattened_mut(), addr);
        words.map(u64::from_ne_bytes).into()
    }
}

/// Each call lies in an earlier inlining or in none, and calls one of the listed functions.
fn parse_call_sites(bytes: &[u8]) -> Option<Vec<SourcePosition>> {
    let (entries, []) = bytes.as_chunks::<CALL_SITE_SIZE>() else { return None };
    let call_site = |(index, entry): (usize, &[u8; CALL_SITE_SIZE])| {
        let position = SourcePosition(u64::from_ne_bytes(*entry.first_chunk()?));
        let function = i32::from_ne_bytes(*entry[8..].first_chunk()?);
        let plausible = position.is_javascript()
            && position.inlining().is_none_or(|outer| outer < index)
            && (-1..=index as i32).contains(&function);
        plausible.then_some(position)
    };
    entries.iter().enumerate().map(call_site).collect()
}

fn untag(word: u64) -> Option<u64> {
    (word & 7 == 1).then(|| word - 1)
}

/// Seven bits a byte, lowest first, with the sign in the lowest bit of all.
fn next_difference(bytes: &mut impl Iterator<Item = u8>) -> Option<i64> {
    let mut value = 0;
    for (shift, byte) in (0..64).step_by(7).zip(bytes) {
        value |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some((value >> 1) as i64 ^ -((value & 1) as i64));
        }
    }
    None
}
