use jitscope_core::event::Code;

use crate::common::{lines, names};

/// What GDB is told of one piece of code, wherever it lies.
#[derive(PartialEq)]
pub(super) struct Symbol {
    pub(super) name: Vec<u8>,
    /// The function's own file comes first. Empty if there are no lines.
    pub(super) files: Vec<Vec<u8>>,
    pub(super) rows: Vec<Row>,
    pub(super) unwind: Option<Box<[u8]>>,
}

#[derive(PartialEq)]
pub(super) struct Row {
    pub(super) start: u32,
    pub(super) file: usize,
    pub(super) line: u32,
}

impl Symbol {
    pub(super) fn of<'a>(code: &Code<'a>) -> Self {
        let mut files = Vec::from_iter(lines::function_with_lines(code).map(|f| f.script));
        let numbered = |row: lines::Row<'a>| {
            let file = files.iter().position(|&file| file == row.file).unwrap_or_else(|| {
                files.push(row.file);
                files.len() - 1
            });
            Row { start: row.start, file, line: row.line }
        };
        Self {
            name: names::bare_name(code.description),
            rows: lines::rows(code).map(numbered).collect(),
            files: files.into_iter().map(names::clean).collect(),
            unwind: code.unwind.map(|unwind| unwind.instructions.into()),
        }
    }
}

/// A symbol at the address where its code now lies.
pub(super) struct PlacedSymbol<'s> {
    pub(super) addr: u64,
    pub(super) size: u32,
    pub(super) symbol: &'s Symbol,
}

impl PlacedSymbol<'_> {
    pub(super) fn end(&self) -> u64 {
        self.addr.saturating_add(self.size.into())
    }
}
