//! The layout of V8's `BytecodeArray`. It is learnt from one for which V8 reports the positions.

use std::sync::OnceLock;

use jitscope::event::CodeAddr;

use super::table::{self, Dialect};
use crate::heap::{self, Object, WORD};
use crate::v8::{Added, CodeKind, RawPosition};

const LONGEST_HEADER_WORDS: usize = 12;
/// Fewer might agree by chance.
const FEWEST_POSITIONS: usize = 4;

static LAYOUT: OnceLock<Layout> = OnceLock::new();

pub(crate) struct Layout {
    pub(super) dialect: Dialect,
    /// The bytes before the first bytecode.
    header: usize,
    /// The word that points to the table of positions.
    table_slot: usize,
    map: u64,
    table_map: u64,
    /// The opcode that ends a loop.
    pub(super) jump_loop: Option<u8>,
}

/// Collects the positions that V8 reports for the bytecode that it adds next.
#[derive(Default)]
pub(crate) struct Lesson(pub Vec<RawPosition>);

impl Layout {
    /// Compiling this gives a lesson.
    pub const EXAMPLE: &str = "{ let a = 0; if (a) a = a.b + a.c; for (; a; ) a = a.d; }";

    pub fn get() -> Option<&'static Self> {
        LAYOUT.get()
    }

    pub fn bytecode_of(&self, function: &Object) -> Option<CodeAddr> {
        Some(CodeAddr(self.array_of_function(function)?.address + self.header as u64))
    }

    /// A `SharedFunctionInfo` points to its bytecode, or to baseline code that does.
    pub(super) fn array_of_function(&self, function: &Object) -> Option<Object> {
        let data = Object::pointed_to(function.words[1])?;
        let fields = [data.words[1], data.words[2]].into_iter().filter_map(Object::pointed_to);
        [data].into_iter().chain(fields).find(|it| it.map() == self.map)
    }

    fn array_of(&self, first_bytecode: CodeAddr) -> Option<Object> {
        Object::at(first_bytecode.0.checked_sub(self.header as u64)?)
    }

    pub(super) fn bytecodes(&self, array: &Object) -> Option<Vec<u8>> {
        array.bytes_after(self.header)
    }

    /// `None` if V8 has not made it yet.
    pub(super) fn position_table(&self, array: &Object) -> Option<Vec<u8>> {
        Object::pointed_to(array.words[self.table_slot])?.bytes()
    }

    /// Every function that is compiled comes here, so this relies on what was learnt.
    #[allow(unsafe_code)]
    pub(super) fn reported_table(&self, code: &Added<'_>) -> Option<Box<[u8]>> {
        let array = code
            .addr
            .0
            .checked_sub(self.header as u64)
            .filter(|_| code.kind == CodeKind::Bytecode)?;
        // SAFETY: V8 is reporting this array, and in another the same field held exactly its positions.
        unsafe { heap::bytes_in_field(array + (self.table_slot * WORD) as u64, self.table_map) }
    }

    fn fits(&self, bytecode: &Added<'_>, reported: &[RawPosition]) -> Option<bool> {
        let array = self.array_of(bytecode.addr)?;
        let size = array.length().filter(|&length| length == bytecode.bytes.len())?;
        let entries = table::decode(&self.position_table(&array)?, self.dialect, size)?;
        // V8 does not report the first, which is the function's entry.
        let found = entries.iter().skip(1).map(|it| (it.code_offset, it.source.offset));
        Some(found.eq(reported.iter().map(|it| (it.code_offset, Some(it.script_offset)))))
    }
}

impl Lesson {
    pub fn learn_from(self, bytecode: &Added<'_>) {
        if self.0.len() < FEWEST_POSITIONS {
            return;
        }
        let misalignment = bytecode.addr.0 as usize % WORD;
        let places = (2..LONGEST_HEADER_WORDS)
            .flat_map(|words| (2..words).map(move |slot| (words * WORD + misalignment, slot)));
        let mut layouts = places.flat_map(|(header, table_slot)| {
            [Dialect::Sign, Dialect::LowBits].map(|dialect| Layout {
                dialect,
                header,
                table_slot,
                map: 0,
                table_map: 0,
                jump_loop: None,
            })
        });
        let layout = layouts.find(|layout| layout.fits(bytecode, &self.0) == Some(true));
        if let Some(layout) = layout
            && let Some(array) = layout.array_of(bytecode.addr)
            && let Some(table) = Object::pointed_to(array.words[layout.table_slot])
        {
            _ = LAYOUT.set(Layout {
                map: array.map(),
                table_map: table.map(),
                jump_loop: self.jump_loop(bytecode),
                ..layout
            });
        }
    }

    /// In the example, that alone has the position of the `for`.
    fn jump_loop(&self, bytecode: &Added<'_>) -> Option<u8> {
        let keyword = Layout::EXAMPLE.find("for")? as u32;
        let is_example = self.0.iter().all(|it| it.script_offset as usize <= Layout::EXAMPLE.len());
        let jump = self.0.iter().rfind(|it| is_example && it.script_offset == keyword)?;
        bytecode.bytes.get(jump.code_offset as usize).copied()
    }
}
