/// Turns the parser's byte offsets into V8's UTF-16 offsets, lines and columns.
#[derive(Debug)]
pub struct Positions {
    /// Byte offsets. A byte order mark is no part of the first line.
    line_starts: Vec<u32>,
    /// For each character outside ASCII: its end, and by how much bytes then lead UTF-16 units.
    leads: Vec<(u32, u32)>,
}

impl Positions {
    /// Indexes `source`.
    pub fn new(source: &str) -> Self {
        let bytes = source.as_bytes();
        let mut line_starts = vec![if source.starts_with('\u{feff}') { 3 } else { 0 }];
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        line_starts.extend(breaks.map(|at| at as u32 + 1));

        let (mut leads, mut lead) = (Vec::new(), 0);
        const BLOCK: usize = 256;
        for (block, start) in bytes.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            let first_bytes = (start..).zip(block).filter(|(_, byte)| **byte >= 0xc0);
            for (at, _) in first_bytes.take(if block.is_ascii() { 0 } else { BLOCK }) {
                let character = source[at..].chars().next().unwrap_or_default();
                let end = (at + character.len_utf8()) as u32;
                lead += (character.len_utf8() - character.len_utf16()) as u32;
                leads.push((end, lead));
                if matches!(character, '\u{2028}' | '\u{2029}') {
                    line_starts.push(end);
                }
            }
        }
        line_starts.sort_unstable();
        Self { line_starts, leads }
    }

    /// From 0, in UTF-16 units.
    pub fn offset(&self, byte: u32) -> u32 {
        let passed = self.leads.partition_point(|&(end, _)| end <= byte);
        byte - passed.checked_sub(1).map_or(0, |last| self.leads[last].1)
    }

    /// Both from 1.
    pub fn line_and_column(&self, byte: u32) -> (u32, u32) {
        let line = self.line_starts.partition_point(|&start| start <= byte).max(1);
        let column = self.offset(byte).saturating_sub(self.offset(self.line_starts[line - 1]));
        (line as u32, column + 1)
    }
}
