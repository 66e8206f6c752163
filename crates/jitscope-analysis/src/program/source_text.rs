use std::fmt;
use std::sync::OnceLock;

/// A script's text, addressed as JavaScript engines do: in UTF-16 units, with lines ended by LF,
/// CRLF, CR, U+2028 or U+2029.
pub struct SourceText {
    text: Box<str>,
    /// An offset whose line and column the VM gave. They differ from the text's own when the script
    /// is part of a larger file, as in an HTML page.
    anchor: Option<(u32, u32, u32)>,
    index: OnceLock<LineIndex>,
}

struct LineIndex {
    starts: Vec<LineStart>,
    line_shift: i64,
    /// Applies to the first line only.
    column_shift: i64,
}

#[derive(Clone, Copy)]
struct LineStart {
    byte: u32,
    unit: u32,
}

impl SourceText {
    /// A text that stands alone.
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), anchor: None, index: OnceLock::new() }
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of its first character, if they can be told.
    pub fn start(&self) -> Option<(u32, u32)> {
        self.locate(0)
    }

    /// The text of a line, without its end.
    pub fn line(&self, line: u32) -> Option<&str> {
        let index = self.index();
        let row = usize::try_from(i64::from(line) - 1 - index.line_shift).ok()?;
        let start = index.starts.get(row)?.byte as usize;
        let end = index.starts.get(row + 1).map_or(self.text.len(), |next| next.byte as usize);
        Some(self.text[start..end].trim_end_matches(['\n', '\r', '\u{2028}', '\u{2029}']))
    }

    /// A line's text, cut in two at a column.
    pub fn split_line(&self, line: u32, column: u32) -> Option<(&str, &str)> {
        let (text, index) = (self.line(line)?, self.index());
        let shift = if i64::from(line) - 1 == index.line_shift { index.column_shift } else { 0 };
        let units = usize::try_from(i64::from(column) - 1 - shift).ok()?;
        if text.as_bytes().get(..units).is_some_and(<[u8]>::is_ascii) {
            return Some(text.split_at(units));
        }
        let mut passed = 0;
        let (byte, _) = text.char_indices().find(|(_, character)| {
            passed += character.len_utf16();
            passed > units
        })?;
        Some(text.split_at(byte))
    }

    /// The index in [`text`](Self::text) of a line and column.
    pub fn byte_at(&self, line: u32, column: u32) -> Option<usize> {
        let (_, rest) = self.split_line(line, column)?;
        Some(rest.as_ptr().addr() - self.text.as_ptr().addr())
    }

    /// The line and column of an offset.
    pub fn locate(&self, offset: u32) -> Option<(u32, u32)> {
        let (line, column) = self.index().locate(offset);
        Some((line.try_into().ok()?, column.try_into().ok()?))
    }

    /// The part that a source map describes, with the line and column at which the VM has it start.
    /// A script is given a negative offset so that its wrapper does not count.
    pub(crate) fn mapped_part(&self) -> (&str, (u32, u32)) {
        match self.start().filter(|&(line, column)| line > 0 && column > 0) {
            Some(start) => (&self.text, start),
            None => (&self.text[self.byte_at(1, 1).unwrap_or(0)..], (1, 1)),
        }
    }

    pub(crate) fn anchor_once(&mut self, offset: u32, line: u32, column: u32) {
        self.anchor.get_or_insert((offset, line, column));
    }

    fn index(&self) -> &LineIndex {
        self.index.get_or_init(|| {
            let mut index =
                LineIndex { starts: line_starts(&self.text), line_shift: 0, column_shift: 0 };
            if let Some((offset, line, column)) = self.anchor {
                let (own_line, own_column) = index.locate(offset);
                index.line_shift = i64::from(line) - own_line;
                if own_line == 1 && column != 0 {
                    index.column_shift = i64::from(column) - own_column;
                }
            }
            index
        })
    }
}

impl LineIndex {
    fn locate(&self, offset: u32) -> (i64, i64) {
        let line = self.starts.partition_point(|start| start.unit <= offset);
        let column = i64::from(offset - self.starts[line - 1].unit) + 1;
        (line as i64 + self.line_shift, column + if line == 1 { self.column_shift } else { 0 })
    }
}

fn line_starts(text: &str) -> Vec<LineStart> {
    /// The last byte of U+2028 and U+2029 varies, so they are found by their first.
    const SEPARATOR_LEAD: u8 = 0xe2;
    let all_ascii = text.is_ascii();
    let mut last = LineStart { byte: 0, unit: 0 };
    let mut starts = vec![last];
    for at in memchr::memchr3_iter(b'\n', b'\r', SEPARATOR_LEAD, text.as_bytes()) {
        let end = match text.as_bytes()[at..] {
            [b'\r', b'\n', ..] => continue,
            [SEPARATOR_LEAD, 0x80, 0xa8 | 0xa9, ..] => at + 3,
            [SEPARATOR_LEAD, ..] => continue,
            _ => at + 1,
        };
        let line = &text[last.byte as usize..end];
        let units =
            if all_ascii || line.is_ascii() { line.len() } else { line.encode_utf16().count() };
        last = LineStart { byte: end as u32, unit: last.unit + units as u32 };
        starts.push(last);
    }
    starts
}

impl fmt::Debug for SourceText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SourceText({} bytes)", self.text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_count_utf16_units_and_every_line_end() {
        let source = SourceText::new("a\r\n😀é.x\rb\u{2028}c–d");
        assert_eq!(source.locate(7), Some((2, 5)));
        assert_eq!(source.split_line(2, 5), Some(("😀é.", "x")));
        assert_eq!(source.locate(9), Some((3, 1)));
        assert_eq!(source.locate(13), Some((4, 3)));
        assert_eq!(
            [source.line(1), source.line(4), source.line(5)],
            [Some("a"), Some("c–d"), None]
        );
    }

    #[test]
    fn a_script_inside_a_larger_file_keeps_the_files_lines() {
        let mut source = SourceText::new("f();\ng();");
        source.anchor_once(0, 9, 27);
        assert_eq!([source.locate(1), source.locate(6)], [Some((9, 28)), Some((10, 2))]);
        assert_eq!(source.split_line(9, 28), Some(("f", "();")));
    }
}
