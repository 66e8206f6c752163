//! What the file writers share.

use std::io::{self, Write};

use super::{Arg, TraceEvent, Value};

const SPILL_BYTES: usize = 256 * 1024;

/// A writer's buffer. Unlike `BufWriter`, it lets encoders patch what they wrote, and passes on
/// only whole events.
pub(super) struct Output<W: Write> {
    pub(super) buffer: Vec<u8>,
    destination: W,
    /// A failed write may have left part of an event, after which nothing could be read.
    broken: bool,
}

impl<W: Write> Output<W> {
    pub(super) fn new(destination: W) -> Self {
        Self { buffer: Vec::new(), destination, broken: false }
    }

    #[inline]
    pub(super) fn end_event(&mut self) -> io::Result<()> {
        if self.buffer.len() < SPILL_BYTES { Ok(()) } else { self.spill() }
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.spill()?;
        self.destination.flush()
    }

    fn spill(&mut self) -> io::Result<()> {
        let result = if std::mem::replace(&mut self.broken, true) {
            Err(io::Error::other("an earlier write to this trace failed"))
        } else {
            self.destination.write_all(&self.buffer)
        };
        self.broken = result.is_err();
        self.buffer.clear();
        result
    }
}

impl<W: Write> Drop for Output<W> {
    fn drop(&mut self) {
        // A destructor cannot return the error. A caller who wants it calls `finish`.
        let _ = self.flush();
    }
}

impl TraceEvent<'_> {
    /// No viewer has a field for the context, so it goes with the arguments.
    pub(super) fn context_arg(&self) -> Option<Arg<'static>> {
        self.context_id.map(|id| Arg::new("context_id", id))
    }
}

impl Value<'_> {
    /// Whether a counter can take this value.
    pub(super) fn is_plottable(&self) -> bool {
        match self {
            Self::Int(_) | Self::Uint(_) => true,
            Self::Double(number) => number.is_finite(),
            _ => false,
        }
    }
}
