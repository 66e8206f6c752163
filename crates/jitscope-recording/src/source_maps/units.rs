//! A text in UTF-16 units, which is how maps count columns.

pub(super) struct Units {
    pub all: Vec<u16>,
    line_starts: Vec<usize>,
}

impl Units {
    pub fn of(text: &str) -> Self {
        let all: Vec<u16> = text.trim_start_matches('\u{feff}').encode_utf16().collect();
        let ends_a_line = |&at: &usize| match all[at] {
            0x0d => all.get(at + 1) != Some(&0x0a),
            unit => matches!(unit, 0x0a | 0x2028 | 0x2029),
        };
        let later_starts = (0..all.len()).filter(ends_a_line).map(|at| at + 1);
        Self { line_starts: [0].into_iter().chain(later_starts).collect(), all }
    }

    /// Lines and columns count from 0 here, as in a map.
    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let offset = self.line_starts.get(line as usize)? + column as usize;
        (offset <= self.line_starts.get(line as usize + 1).copied().unwrap_or(self.all.len()))
            .then_some(offset)
    }

    pub fn position(&self, offset: usize) -> (u32, u32) {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        (line as u32, (offset - self.line_starts[line]) as u32)
    }

    pub fn is_in_a_word(&self, offset: usize) -> bool {
        let is_word = |unit: u16| {
            u8::try_from(unit).is_ok_and(|it| it.is_ascii_alphanumeric() || b"_$".contains(&it))
        };
        self.all.get(offset).copied().is_some_and(is_word)
    }

    /// Whether a token can start or end here.
    pub fn is_between_words(&self, offset: usize) -> bool {
        offset == 0 || !self.is_in_a_word(offset - 1) || !self.is_in_a_word(offset)
    }

    /// Where `word` stands alone within `reach` of `end`, nearest first.
    pub fn words_before(
        &self,
        word: &str,
        end: usize,
        reach: usize,
    ) -> impl Iterator<Item = usize> {
        let word: Vec<_> = word.encode_utf16().collect();
        (end.saturating_sub(reach)..=end).rev().filter(move |&at| {
            self.all[at..].starts_with(&word)
                && self.is_between_words(at)
                && self.is_between_words(at + word.len())
        })
    }

    /// The text just before and from `offset`.
    pub fn around(&self, offset: usize, reach: usize) -> (String, String) {
        let (before, after) = self.all.split_at(offset.min(self.all.len()));
        let (before, after) =
            (&before[before.len().saturating_sub(reach)..], &after[..reach.min(after.len())]);
        (String::from_utf16_lossy(before), String::from_utf16_lossy(after))
    }
}
