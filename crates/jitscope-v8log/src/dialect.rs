//! What a log has shown so far of the way it is spelled.

use std::borrow::Cow;

use jitscope::event::VmState;

use crate::escape::{Units, unescape, verbatim};
use crate::fields::Fields;

#[derive(Default)]
pub(crate) struct Dialect {
    /// This comes from the `v8-version` record, which the oldest logs lack.
    pub v8_major: Option<u32>,
    /// jitscope's own writer made the log.
    pub jitscope: bool,
    /// Shapes are no longer logged, so an address may have come to mean another.
    pub has_lost_shapes: bool,
    /// A quoted string has been seen, so this is V8 6 or older.
    pub quoted: bool,
    /// The kind number of builtins. The numbers shift between versions, but not their order.
    pub builtin_kind: Option<i64>,
}

impl Dialect {
    pub fn may_quote(&self) -> bool {
        !self.jitscope && self.v8_major.is_none_or(|major| major < 7)
    }

    /// Takes a text field, without its quotes if it has any, but still escaped.
    pub fn raw_text<'a>(&mut self, fields: &mut Fields<'a>) -> Option<&'a [u8]> {
        if self.may_quote()
            && let Some(text) = fields.quoted()
        {
            self.quoted = true;
            return Some(text);
        }
        fields.long()
    }

    pub fn text<'a>(&mut self, fields: &mut Fields<'a>) -> Option<Cow<'a, str>> {
        let raw = self.raw_text(fields)?;
        Some(self.unescape(raw, Units::Utf16))
    }

    /// A text field that older logs lack.
    pub fn text_or_empty<'a>(&mut self, fields: &mut Fields<'a>) -> Cow<'a, str> {
        self.text(fields).unwrap_or_default()
    }

    pub fn unescape<'a>(&self, raw: &'a [u8], units: Units) -> Cow<'a, str> {
        // Quoted strings keep their backslashes, as in `C:\new`.
        if self.quoted { verbatim(raw) } else { unescape(raw, units) }
    }

    /// V8 writes function names unescaped.
    pub fn function_name<'a>(&self, raw: &'a [u8]) -> Cow<'a, str> {
        if self.jitscope { unescape(raw, Units::Utf16) } else { verbatim(raw) }
    }

    pub fn is_wasm_kind(&self, kind: i64) -> bool {
        !self.quoted
            && self.builtin_kind.is_some_and(|builtin| builtin.checked_add(2) == Some(kind))
    }

    pub fn vm_state(&self, number: u8) -> VmState {
        match (self.v8_major, number) {
            (None, 2) if self.quoted => VmState::Compiler,
            (None, 3) if self.quoted => VmState::Other,
            (None, 4) if self.quoted => VmState::External,
            (None, 5) if self.quoted => VmState::Idle,
            (Some(..8), 7) => VmState::Idle,
            _ => VmState::from_number(number),
        }
    }
}
