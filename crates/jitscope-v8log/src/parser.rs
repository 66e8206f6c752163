//! The state that the readers of all kinds of record share.

use jitscope::Event;

use crate::dialect::Dialect;
use crate::fields::Fields;
use crate::sink::Sink;
use crate::state::code::CodeState;
use crate::state::extras::Extras;
use crate::state::stack::TickState;

/// Reads one record, given its kind and its other fields.
pub(crate) type Reader = fn(&mut Parser<'_>, &[u8], Fields<'_>) -> Option<()>;

pub(crate) struct Parser<'s> {
    pub dialect: Dialect,
    pub code: CodeState,
    pub ticks: TickState,
    pub extras: Extras,
    pub sink: Sink<'s>,
    /// Whether the record comes from the samples file, and not from the log.
    pub in_samples: bool,
}

impl<'s> Parser<'s> {
    pub fn new(sink: Sink<'s>) -> Self {
        let (dialect, code, ticks, extras) = Default::default();
        Self { dialect, code, ticks, extras, sink, in_samples: false }
    }

    pub fn emit<'a>(&mut self, event: impl Into<Event<'a>>) -> Option<()> {
        if !self.in_samples {
            self.flush_code();
        }
        self.emit_aside(event)
    }

    /// Reports an event but goes on holding code back. A script's text, and whatever other threads
    /// write, can come between code and its source info.
    pub fn emit_aside<'a>(&mut self, event: impl Into<Event<'a>>) -> Option<()> {
        if self.dialect.jitscope {
            self.flush_code();
        }
        self.sink.send(&event.into());
        Some(())
    }

    /// Reports the code that is being held back, if any.
    #[inline]
    pub fn flush_code(&mut self) {
        if self.code.pending.is_some() {
            self.code.report(&self.dialect, &mut self.sink);
        }
    }
}
