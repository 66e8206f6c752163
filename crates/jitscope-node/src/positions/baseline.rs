//! Baseline code is its bytecodes translated one by one. V8 lists the length of the prologue and
//! then of each translation, and so leads to the positions of the bytecode.

use std::sync::OnceLock;

use jitscope::event::Position;

use super::bytecode::Layout;
use super::code_object::CodeObject;
use super::table::{self, Dialect};
use crate::heap;
use crate::v8::{Added, IsolateId};

/// The isolate starts with V8's table of external references, well within this many words.
const ISOLATE_WORDS: usize = 4096;
/// No part of a program lies further from another.
const LARGEST_IMAGE: u64 = 1 << 30;
const MOST_OPCODES: usize = 256;
/// The sizes of the first bytecodes, which are prefixes and the debugger's, for operands of one, two
/// and four bytes.
const FIRST_SIZES: [[u8; 8]; 3] =
    [[1, 1, 1, 1, 1, 2, 3, 4], [1, 1, 1, 1, 1, 3, 5, 7], [1, 1, 1, 1, 1, 5, 9, 13]];

static SIZES: OnceLock<Option<Sizes>> = OnceLock::new();

pub(crate) struct Baseline {
    lengths: Box<[u8]>,
    bytecodes: Box<[u8]>,
    table: Box<[u8]>,
    code_size: u32,
    sizes: &'static Sizes,
}

/// The size of each bytecode, for each width of operands. They change with every version.
struct Sizes([Box<[u8]>; 3]);

impl Baseline {
    pub(super) fn read(object: &CodeObject, layout: &Layout, code: &Added<'_>) -> Option<Self> {
        Some(Self {
            lengths: object.table.bytes()?.into(),
            bytecodes: layout.bytecodes(&object.data)?.into(),
            table: layout.position_table(&object.data)?.into(),
            code_size: code.bytes.len() as u32,
            sizes: SIZES.get_or_init(|| Sizes::find(code.isolate)).as_ref()?,
        })
    }

    /// `None` unless there is a length for each bytecode, and each position starts one.
    pub(super) fn decode(&self, dialect: Dialect) -> Option<Vec<Position>> {
        let mut entries = table::decode(&self.table, dialect, self.bytecodes.len())?;
        let mut lengths = self.lengths.iter().copied();
        let (mut bytecode, mut instruction) = (0, table::next_number(&mut lengths)?);
        // The first is the function's entry, which stands for the prologue.
        let mut waiting = entries.iter_mut().skip(1).peekable();
        while bytecode < self.bytecodes.len() {
            while let Some(entry) = waiting.next_if(|it| it.code_offset as usize == bytecode) {
                entry.code_offset = instruction.try_into().ok()?;
            }
            bytecode += self.sizes.of(&self.bytecodes[bytecode..])?;
            instruction = instruction.checked_add(table::next_number(&mut lengths)?)?;
        }
        let is_all_used = waiting.next().is_none() && lengths.len() == 0;
        (is_all_used && bytecode == self.bytecodes.len() && instruction <= self.code_size.into())
            .then_some(entries)
    }
}

impl Sizes {
    /// The interpreter reads V8's own table by way of the isolate.
    fn find(isolate: IsolateId) -> Option<Self> {
        let in_v8 = crate::loader::address_in_v8().ok()? as u64;
        let words = heap::words(isolate.address() as u64, ISOLATE_WORDS)?.into_iter();
        let mut in_image = words.filter(|word| word.abs_diff(in_v8) < LARGEST_IMAGE);
        in_image.find_map(|word| {
            heap::bytes(word, FIRST_SIZES[0].len()).filter(|first| *first == FIRST_SIZES[0])?;
            Self::parse(&heap::bytes(word, 3 * MOST_OPCODES)?)
        })
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let is_row = |row: usize, opcodes| bytes[row * opcodes..].starts_with(&FIRST_SIZES[row]);
        let opcodes =
            (1..=MOST_OPCODES).find(|&opcodes| is_row(1, opcodes) && is_row(2, opcodes))?;
        Some(Self([0, 1, 2].map(|row| bytes[row * opcodes..][..opcodes].into())))
    }

    /// Opcodes 0 and 1 widen the operands of the bytecode that follows.
    fn of(&self, bytecodes: &[u8]) -> Option<usize> {
        let (prefix, row, opcode) = match *bytecodes {
            [prefix @ (0 | 1), opcode, ..] => (1, usize::from(prefix) + 1, opcode),
            _ => (0, 0, *bytecodes.first()?),
        };
        Some(prefix + usize::from(*self.0[row].get(usize::from(opcode)).filter(|&&it| it > 0)?))
    }
}
