//! The syntax of a record. Text is escaped as V8 escapes it, so no name can break a line or a field.

use std::fmt::{Display, Write};

use crate::clock::Timestamp;

/// The records of one event.
#[derive(Default)]
pub(super) struct Records {
    pub text: String,
    /// The thread that the last tick or wait was of.
    pub thread: Option<u32>,
}

/// A record that is being written. It ends when this is dropped.
pub(super) struct Line<'a>(&'a mut String);

impl Records {
    pub fn start(&mut self, kind: &str) -> Line<'_> {
        self.text.push_str(kind);
        Line(&mut self.text)
    }
}

impl Line<'_> {
    /// A field that needs no escaping.
    pub fn plain(&mut self, value: impl Display) -> &mut Self {
        self.0.push(',');
        self.append(value)
    }

    pub fn address(&mut self, address: u64) -> &mut Self {
        // Stacks are mostly this, and `{:#x}` takes several times as long.
        let digits = (64 - (address | 1).leading_zeros()).div_ceil(4);
        self.0.push_str(",0x");
        let digit =
            |place: u32| char::from(b"0123456789abcdef"[(address >> (4 * place)) as usize & 0xf]);
        self.0.extend((0..digits).rev().map(digit));
        self
    }

    /// An event with no time happened just now.
    pub fn time(&mut self, time: Option<Timestamp>) -> &mut Self {
        self.plain(time.unwrap_or_else(Timestamp::now).0)
    }

    /// -1 stands for none.
    pub fn index(&mut self, index: Option<u32>) -> &mut Self {
        self.plain(index.map_or(-1, i64::from))
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.0.push(',');
        // A script's text may be megabytes long, and most of it needs no escape.
        let is_plain = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b',' | b'\\');
        let mut rest = text;
        while let Some(end) = rest.bytes().position(|byte| !is_plain(byte)) {
            self.0.push_str(&rest[..end]);
            let mut characters = rest[end..].chars();
            let mut units = [0; 2];
            let units = characters.next().map_or(&[][..], |it| it.encode_utf16(&mut units));
            self.append_escaped(units.iter().copied());
            rest = characters.as_str();
        }
        self.0.push_str(rest);
        self
    }

    /// For the fields in which V8 escapes the bytes of UTF-8.
    pub fn bytes(&mut self, text: &str) -> &mut Self {
        self.0.push(',');
        self.append_escaped(text.bytes().map(u16::from))
    }

    /// Adds to the last field.
    pub fn append(&mut self, value: impl Display) -> &mut Self {
        let _ = write!(self.0, "{value}");
        self
    }

    /// Adds a script's name to a deopt's location, where `>` would end it.
    pub fn append_bracketed(&mut self, text: &str) -> &mut Self {
        for (index, part) in text.split('>').enumerate() {
            self.append(if index == 0 { "" } else { "\\x3e" })
                .append_escaped(part.bytes().map(u16::from));
        }
        self
    }

    fn append_escaped(&mut self, units: impl Iterator<Item = u16>) -> &mut Self {
        for unit in units {
            match u8::try_from(unit) {
                Ok(b',') => self.0.push_str("\\x2C"),
                Ok(b'\\') => self.0.push_str("\\\\"),
                Ok(b'\n') => self.0.push_str("\\n"),
                Ok(byte @ b' '..=b'~') => self.0.push(char::from(byte)),
                Ok(byte) => _ = write!(self.0, "\\x{byte:02x}"),
                Err(_) => _ = write!(self.0, "\\u{unit:04x}"),
            }
        }
        self
    }
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        self.0.push('\n');
    }
}
