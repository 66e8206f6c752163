//! Turns lines into records, hands each to the code for its kind, and counts those that fail.

use crate::ReadError;
use crate::fields::Fields;
use crate::lines::{Ending, Line};
use crate::parser::Parser;
use crate::records;
use crate::sink::Sink;
use crate::tally::{Records, SkipReason};

/// The most that `repeat` may ask for.
const MAX_REPEAT: u32 = 100_000;
/// The most lines that a function's name may run over.
const MAX_NAME_LINES: usize = 100;

pub(crate) struct Assembler<'s> {
    parser: Parser<'s>,
    records: Records,
    unfinished: Option<Unfinished>,
    in_nul_run: bool,
}

/// A record whose function name held a newline.
struct Unfinished {
    text: Vec<u8>,
    first_line: u64,
    lines: usize,
}

impl<'s> Assembler<'s> {
    pub fn new(sink: Sink<'s>) -> Self {
        let parser = Parser::new(sink);
        Self { parser, records: Records::default(), unfinished: None, in_nul_run: false }
    }

    /// Whether the sink has asked for no more events.
    pub fn is_stopped(&self) -> bool {
        self.parser.sink.is_stopped
    }

    /// Takes the next line of the log.
    pub fn line(&mut self, line: &Line<'_>) {
        if !self.is_whole(line) || self.continues_unfinished(line.text) {
            return;
        }
        if records::is_unfinished(line.text, &self.parser.dialect) {
            let text = line.text.to_vec();
            self.unfinished = Some(Unfinished { text, first_line: line.number, lines: 1 });
        } else {
            self.record(line.text, line.number);
        }
    }

    /// Takes a line of the samples file, which may fall between the lines of one record.
    pub fn sample_line(&mut self, line: &Line<'_>) {
        // That file's header says nothing of how the log is spelled.
        if self.is_whole(line) && !line.text.starts_with(b"jitscope-log,") {
            self.parser.in_samples = true;
            self.record(line.text, line.number);
            self.parser.in_samples = false;
        }
    }

    /// Whether the log can be read on after this line.
    #[inline]
    pub fn within_limits(&self, line: u64) -> Result<(), ReadError> {
        if self.parser.ticks.too_deep { Err(ReadError::StackTooDeep { line }) } else { Ok(()) }
    }

    pub fn saw_nothing(&self) -> bool {
        self.records.total == 0
    }

    pub fn used_nothing(&self) -> bool {
        self.records.total == self.records.skipped_total() && self.unfinished.is_none()
    }

    pub fn finish(mut self) -> Records {
        self.close_unfinished();
        self.parser.flush_code();
        self.records
    }

    fn is_whole(&mut self, line: &Line<'_>) -> bool {
        let same_run = self.in_nul_run && line.text.is_empty();
        self.in_nul_run = line.ending == Ending::Nul;
        let reason = match line.ending {
            Ending::Newline => return true,
            // Any other record could have lost digits and still look whole.
            Ending::None if line.text.is_empty() || line.text == b"profiler,end" => return true,
            Ending::None => SkipReason::CutOff,
            Ending::Nul if same_run => return false,
            Ending::Nul => SkipReason::NulBytes,
        };
        self.records.total += 1;
        self.records.skip(reason, line.number);
        false
    }

    fn continues_unfinished(&mut self, text: &[u8]) -> bool {
        let Some(unfinished) = &mut self.unfinished else { return false };
        let kind = text.iter().position(|&byte| byte == b',').map(|comma| &text[..comma]);
        let is_record = kind.and_then(records::reader_for).is_some() && !records::is_name_end(text);
        if is_record || unfinished.lines == MAX_NAME_LINES {
            self.close_unfinished();
            return false;
        }
        unfinished.text.push(b'\n');
        unfinished.text.extend_from_slice(text);
        unfinished.lines += 1;
        if !records::is_unfinished(&unfinished.text, &self.parser.dialect) {
            self.close_unfinished();
        }
        true
    }

    fn close_unfinished(&mut self) {
        if let Some(unfinished) = self.unfinished.take() {
            self.record(&unfinished.text, unfinished.first_line);
        }
    }

    fn record(&mut self, text: &[u8], line: u64) {
        if text.is_empty() {
            return;
        }
        self.records.total += 1;
        if let Err(reason) = self.read_record(text) {
            self.records.skip(reason, line);
        }
    }

    fn read_record(&mut self, text: &[u8]) -> Result<(), SkipReason> {
        let broken = |kind| SkipReason::Broken(String::from_utf8_lossy(kind).into());
        let mut fields = Fields::new(text);
        let mut kind = fields.or_empty();
        let mut count = 1;
        if kind == b"repeat" {
            count =
                fields.number().filter(|&count| count <= MAX_REPEAT).ok_or_else(|| broken(kind))?;
            kind = fields.or_empty();
        }
        let read = records::reader_for(kind).ok_or_else(|| SkipReason::unknown(kind))?;
        (0..count)
            .try_for_each(|_| read(&mut self.parser, kind, fields))
            .ok_or_else(|| broken(kind))
    }
}
