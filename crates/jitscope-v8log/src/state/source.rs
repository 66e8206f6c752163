//! The tables of a `code-source-info` record.
//!
//! `positions` repeats `C<code offset>O<script offset>[I<inlining>]`, `inlinings` repeats
//! `F<function index>O<call offset>[I<parent inlining>]`, and `functions` repeats `S<sfi>`.

use jitscope::event::*;

use crate::fields::{Fields, address};

/// The source info of the code that is being held back.
#[derive(Default)]
pub(crate) struct PendingSource {
    outline: SourceInfo<'static>,
    positions: Vec<Position>,
    inlinings: Vec<Inlining<'static>>,
    /// The fields of a `jitscope-recovered` that came before its code, as it can in Node 18.
    pub early: Option<(CodeAddr, Vec<u8>)>,
}

impl PendingSource {
    pub fn clear(&mut self) {
        self.outline = SourceInfo::new();
        self.positions.clear();
        self.inlinings.clear();
    }

    pub fn info(&self) -> SourceInfo<'_> {
        self.outline.positions(&self.positions).inlinings(&self.inlinings)
    }

    pub fn read(&mut self, mut fields: Fields<'_>) -> Option<()> {
        let script = fields.index()?.map(ScriptId);
        self.outline =
            SourceInfo::new().script(script).start(fields.ordinal()?).end(fields.ordinal()?);
        self.read_tables(fields)
    }

    pub fn read_tables(&mut self, mut fields: Fields<'_>) -> Option<()> {
        self.positions.clear();
        self.inlinings.clear();
        let mut positions = Lettered(fields.or_empty());
        while let Some(code_offset) = positions.after(b'C') {
            self.positions.push(Position::new(code_offset?, positions.point()?));
        }
        let mut inlinings = Lettered(fields.or_empty());
        let functions: Vec<_> = fields.or_empty().split(|&byte| byte == b'S').skip(1).collect();
        while let Some(index) = inlinings.after(b'F') {
            // With no index, the outer function was inlined into itself. Id 0 stands for it.
            let id = index.map_or(Some(0), |index| address(functions.get(index as usize)?))?;
            let function = Function::new(FunctionId(id), "");
            self.inlinings.push(Inlining::new(function, inlinings.point()?));
        }
        Some(())
    }
}

/// A run of numbers that each follow a letter.
struct Lettered<'a>(&'a [u8]);

impl Lettered<'_> {
    /// `None` if the next letter is another; `Some(None)` if its number is missing or negative.
    #[inline]
    fn after(&mut self, letter: u8) -> Option<Option<u32>> {
        let rest = self.0.strip_prefix(&[letter])?;
        let (mut value, mut length) = (0u32, 0);
        while let Some(digit @ b'0'..=b'9') = rest.get(length) {
            value = value.wrapping_mul(10).wrapping_add(u32::from(digit - b'0'));
            length += 1;
        }
        self.0 = rest[length..].strip_prefix(b"-1").unwrap_or(&rest[length..]);
        Some((length > 0).then_some(value))
    }

    #[inline]
    fn point(&mut self) -> Option<SourcePoint> {
        let offset = self.after(b'O')?;
        Some(SourcePoint::new().offset(offset).inlining(self.after(b'I').flatten()))
    }
}
