//! Merges a file of samples into its log.
//!
//! V8 flushes each record, so the log's length when a sample was taken says exactly which code
//! existed then. In the samples file, `jitscope-position,LENGTH` precedes the ticks taken at that
//! length. Lengths count a line end as one byte, so they survive conversion to CRLF.

use std::io;

use crate::ReadError;
use crate::assembler::Assembler;
use crate::fields::decimal;
use crate::lines::{Ending, Lines};

pub(crate) struct Samples {
    lines: Lines,
    /// The log's length for the samples that come next.
    position: u64,
    has_ended: bool,
}

impl Samples {
    pub fn new(lines: Lines) -> Self {
        Self { lines, position: 0, has_ended: false }
    }

    /// Replays the samples taken while the log was shorter than `length`.
    pub fn replay_before(
        &mut self,
        length: u64,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), ReadError> {
        while self.position < length && !self.has_ended && !assembler.is_stopped() {
            let Some(line) = self.lines.next()? else {
                self.has_ended = true;
                break;
            };
            match line.text.strip_prefix(b"jitscope-position,").and_then(decimal) {
                Some(position) if line.ending == Ending::Newline => self.position = position,
                _ => assembler.sample_line(&line),
            }
            assembler.within_limits(line.number)?;
        }
        Ok(())
    }

    /// The log's length when the latest of the samples so far were taken.
    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn line_count(&self) -> u64 {
        self.lines.count()
    }

    pub fn take_interruption(mut self) -> Option<io::Error> {
        self.lines.take_interruption()
    }
}
