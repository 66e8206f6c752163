use std::fmt::{Display, Write};
use std::ops::Range;

use oxc_span::Span;

use crate::{CLOSE, OPEN};

/// Changes to a source. Insertions at one place come out in the order in which they were made.
#[derive(Default)]
pub struct Edits {
    edits: Vec<Edit>,
    text: String,
}

struct Edit {
    /// Empty for an insertion.
    replaces: Span,
    goes_first: bool,
    text: Range<usize>,
}

impl Edits {
    pub fn insert(&mut self, at: u32, text: impl Display) {
        self.add(Span::empty(at), false, [OPEN, CLOSE], text);
    }

    /// For the start of a block, when what belongs there is known only after its inside.
    pub fn insert_first(&mut self, at: u32, text: impl Display) {
        self.add(Span::empty(at), true, [OPEN, CLOSE], text);
    }

    /// Overwrites all but line breaks with spaces.
    pub fn blank(&mut self, span: Span, source: &str) {
        let is_kept = |c| matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}');
        self.add(span, false, ["", ""], span.source_text(source).replace(|c| !is_kept(c), " "));
    }

    pub fn last_was_at(&self, at: u32) -> bool {
        self.edits.last().is_some_and(|edit| edit.replaces.start == at)
    }

    pub fn apply(mut self, source: &str) -> String {
        // An insertion where a blanked span starts belongs before it.
        self.edits.sort_by_key(|edit| (edit.replaces.start, edit.replaces.end, !edit.goes_first));
        let mut code = String::with_capacity(source.len() + self.text.len());
        let mut copied = 0;
        for Edit { replaces, text, .. } in self.edits {
            code.push_str(&source[copied..replaces.start as usize]);
            code.push_str(&self.text[text]);
            copied = replaces.end as usize;
        }
        code.push_str(&source[copied..]);
        code
    }

    fn add(&mut self, replaces: Span, goes_first: bool, marks: [&str; 2], text: impl Display) {
        let start = self.text.len();
        self.text.push_str(marks[0]);
        _ = write!(self.text, "{text}");
        self.text.push_str(marks[1]);
        self.edits.push(Edit { replaces, goes_first, text: start..self.text.len() });
    }
}
