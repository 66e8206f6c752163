//! Lines of styled text that fit the terminal. All text passes through [`printable`] here, so
//! nothing from a log can reach the terminal as a control character.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const COST: Style = AnsiColor::Red.on_default().bold();
pub(super) const PATH: Style = AnsiColor::Cyan.on_default();
pub(super) const WARNING: Style = AnsiColor::Yellow.on_default();

const GAP: usize = 2;
const MIN_NAME_WIDTH: usize = 8;
const EXCERPT_GUTTER: usize = 11;

pub(super) struct Page {
    pub text: String,
    width: usize,
}

/// Writes control characters, and those that reorder text, as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

impl Page {
    pub fn new(width: usize) -> Self {
        Self { text: String::new(), width: width.clamp(40, 160) }
    }

    pub fn height(&self) -> usize {
        self.text.lines().count()
    }

    /// Leaves one empty line, except at the top.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, text: &str) {
        self.gap();
        self.line(&[(BOLD, text)]);
    }

    /// A line whose first part gives way to its second.
    pub fn title(&mut self, title: &str, facts: &str) {
        let used = self.spans(&[(BOLD, title)], self.width.saturating_sub(facts.width()));
        self.spans(&[(PLAIN, facts)], self.width - used);
        self.text.push('\n');
    }

    /// One line, cut at the right if it is too long.
    pub fn line(&mut self, spans: &[(Style, &str)]) {
        self.spans(spans, self.width);
        self.text.push('\n');
    }

    /// A line that goes on with a path, which loses its start if it is too long.
    pub fn path_line(&mut self, spans: &[(Style, &str)], path: &str) {
        let used = self.spans(spans, self.width);
        let _ =
            writeln!(self.text, "{PATH}{}{PATH:#}", keep_file(&printable(path), self.width - used));
    }

    /// A line with a remark after it, or below it if both do not fit.
    pub fn line_with_aside(&mut self, spans: &[(Style, &str)], aside: &str) {
        let used = self.spans(spans, self.width);
        if !aside.is_empty() {
            self.text += if used + GAP + aside.width() <= self.width { "  " } else { "\n  " };
            self.spans(&[(DIM, aside)], self.width - GAP);
        }
        self.text.push('\n');
    }

    /// A line with a name and a path at its right end. Where room is short, the path's folders go
    /// first, then the name, and only then the end of the line's own text.
    pub fn row(&mut self, spans: &[(Style, &str)], name: &str, path: &str) {
        let (name, path) = (printable(name), printable(path));
        let file = path.rfind('/').map_or(path.width(), |slash| 1 + path[slash..].width());
        let file = file.min(path.width()).min(self.width / 2);
        let used = self.spans(spans, self.width - GAP - file);
        let spare = self.width - used - GAP - file;
        let name = match spare.saturating_sub(GAP).min(self.width / 3) {
            room if room < name.width().min(MIN_NAME_WIDTH) => "".into(),
            room => keep_start(&name, room),
        };
        let name = if name.is_empty() { String::new() } else { format!("{name}  ") };
        let path = keep_file(&path, file + spare - name.width());
        let taken = used + name.width() + path.width();
        let padding = if taken == used { 0 } else { self.width.saturating_sub(taken) };
        let _ = writeln!(self.text, "{:padding$}{name}{PATH}{path}{PATH:#}", "");
    }

    pub fn paragraph(&mut self, indent: usize, style: Style, text: &str) {
        let options = textwrap::Options::new(self.width - indent)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for line in textwrap::wrap(&printable(text), options) {
            let _ = writeln!(self.text, "{:indent$}{style}{line}{style:#}", "");
        }
    }

    /// A line of source, cut in two at the place to point at.
    pub fn excerpt(&mut self, line: u32, before: &str, after: &str, has_column: bool) {
        let room = self.width - EXCERPT_GUTTER;
        // A minified line can be megabytes long.
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(4 * room))..];
        let after = &after[..after.floor_char_boundary(4 * room)];
        let after = if has_column { after } else { after.trim_start() };
        let (before, after) =
            (before.trim_start().replace('\t', " "), after.trim_end().replace('\t', " "));
        let (before, after) = (printable(&before), printable(&after));
        let before = keep_end(&before, room.saturating_sub(after.width()).max(room / 2));
        let after = keep_start(&after, room - before.width());
        let is_name = |c: char| c.is_alphanumeric() || "_$#".contains(c);
        let marks = "^"
            .repeat(after[..after.len() - after.trim_start_matches(is_name).len()].width().max(1));
        let _ = writeln!(self.text, "{DIM}{line:>8} │{DIM:#} {before}{after}");
        if !has_column {
            return;
        }
        let _ = writeln!(
            self.text,
            "{DIM}{:>8} │{DIM:#} {:indent$}{COST}{marks}{COST:#}",
            "",
            "",
            indent = before.width()
        );
    }

    /// Returns the width used.
    fn spans(&mut self, spans: &[(Style, &str)], room: usize) -> usize {
        let mut used = 0;
        for (style, text) in spans {
            let text = printable(text);
            let text = keep_start(&text, room - used);
            used += text.width();
            let _ = write!(self.text, "{style}{text}{style:#}");
            used = used.min(room);
        }
        used
    }
}

pub(super) fn keep_start(text: &str, width: usize) -> Cow<'_, str> {
    match width {
        _ if text.width() <= width => text.into(),
        0 => "".into(),
        _ => (fitting(text.chars(), width - 1).chain(['…'])).collect(),
    }
}

/// Drops whole folders from the start of a path.
fn keep_file(path: &str, width: usize) -> Cow<'_, str> {
    match keep_end(path, width) {
        Cow::Owned(end) if let Some(slash) = end.find('/') => format!("…{}", &end[slash..]).into(),
        kept => kept,
    }
}

fn keep_end(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let kept: usize =
        fitting(text.chars().rev(), width.saturating_sub(1)).map(char::len_utf8).sum();
    format!("…{}", &text[text.len() - kept..]).into()
}

fn fitting(characters: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    let mut used = 0;
    characters.take_while(move |character| {
        used += character.width().unwrap_or(0);
        used <= width
    })
}
