//! Reads a V8 log, of any version since 2016, as a stream of [`jitscope`] events.
//!
//! ```
//! use jitscope::Event;
//!
//! let log = "code-creation,Stub,2,10,0x1000,64,Add\ntick,0x1004,25,0,0x0,0\nnovelty,1\n";
//! let mut ticks = 0;
//! let records = jitscope_v8log::read(log.as_bytes(), |event| {
//!     ticks += usize::from(matches!(event, Event::Tick(_)));
//! })?;
//! assert_eq!((ticks, records.total, records.skipped_total()), (1, 3, 1));
//! # Ok::<(), jitscope_v8log::ReadError>(())
//! ```
//!
//! The input may be compressed with gzip or zstd, and have a byte order mark or CRLF line ends.
//! A damaged log gives the events that can be understood and a count of what could not.
//!
//! No C compiler is needed. The feature `libzstd` builds zstd's own C library, which is faster.
#![forbid(unsafe_code)]

mod assembler;
mod dialect;
mod error;
mod escape;
mod fields;
mod input;
mod limits;
mod lines;
mod parser;
mod records;
mod samples;
mod sink;
mod state;
mod tally;
#[cfg(any(test, not(feature = "libzstd")))]
mod zstd_frames;

use std::io::Read;
use std::ops::ControlFlow;

use jitscope::Event;

use assembler::Assembler;
pub use error::ReadError;
pub use input::decode;
pub use limits::{MAX_FRAMES, MAX_LINE_BYTES};
use lines::Lines;
use samples::Samples;
use sink::Sink;
pub use tally::{Records, SkipReason, Skipped};

/// A file with no record in this many lines is no log.
const LINES_TO_FIND_A_RECORD: u64 = 1000;

/// Passes each event of `log` to `sink`, in order. A second thread reads ahead.
pub fn read(
    log: impl Read + Send + 'static,
    sink: impl FnMut(&Event<'_>),
) -> Result<Records, ReadError> {
    read_to_end(decode(log)?, None, sink)
}

/// Like [`read`], and merges in the ticks that jitscope's sampler wrote beside the log.
pub fn read_with_samples(
    log: impl Read + Send + 'static,
    samples: impl Read + Send + 'static,
    sink: impl FnMut(&Event<'_>),
) -> Result<Records, ReadError> {
    read_to_end(decode(log)?, Some(decode(samples)?), sink)
}

/// Like [`read_with_samples`], for a sink that may stop or fail. After it has returned
/// [`ControlFlow::Break`] it gets no more events, and its value is returned in place of the records.
///
/// This takes plain text, so pass a file through [`decode`] first.
///
/// ```
/// use std::ops::ControlFlow::{Break, Continue};
/// use jitscope::Event;
///
/// let log = jitscope_v8log::decode(&b"tick,0x10,1,0,0x0,0\ntick,0x20,2,0,0x0,0\n"[..])?;
/// let first = jitscope_v8log::try_read(log, None, |event| match event {
///     Event::Tick(tick) => Break(tick.pc.0),
///     _ => Continue(()),
/// })?;
/// assert_eq!(first, Break(0x10));
/// # Ok::<(), jitscope_v8log::ReadError>(())
/// ```
pub fn try_read<B>(
    log: Box<dyn Read + Send>,
    samples: Option<Box<dyn Read + Send>>,
    mut sink: impl FnMut(&Event<'_>) -> ControlFlow<B>,
) -> Result<ControlFlow<B, Records>, ReadError> {
    let mut stopped_with = None;
    let outcome =
        replay(log, samples, &mut |event| sink(event).map_break(|it| stopped_with = Some(it)));
    stopped_with.map_or_else(|| outcome.map(ControlFlow::Continue), |it| Ok(ControlFlow::Break(it)))
}

fn read_to_end(
    log: Box<dyn Read + Send>,
    samples: Option<Box<dyn Read + Send>>,
    mut sink: impl FnMut(&Event<'_>),
) -> Result<Records, ReadError> {
    replay(log, samples, &mut |event| {
        sink(event);
        ControlFlow::Continue(())
    })
}

fn replay(
    log: Box<dyn Read + Send>,
    samples: Option<Box<dyn Read + Send>>,
    sink: &mut dyn FnMut(&Event<'_>) -> ControlFlow<()>,
) -> Result<Records, ReadError> {
    let (mut lines, mut samples) = (Lines::new(log), samples.map(Lines::new).map(Samples::new));
    let mut assembler = Assembler::new(Sink::new(sink));
    let (mut position, mut count) = (0, 0);
    let mut first_byte = None;
    while let Some(line) = lines.next()? {
        position += line.text.len() as u64 + 1;
        if let Some(samples) = &mut samples {
            samples.replay_before(position, &mut assembler)?;
        }
        first_byte = first_byte.or_else(|| line.text.trim_ascii_start().first().copied());
        assembler.line(&line);
        assembler.within_limits(line.number)?;
        count += 1;
        if assembler.is_stopped() || (count == LINES_TO_FIND_A_RECORD && assembler.used_nothing()) {
            break;
        }
    }
    if assembler.used_nothing() {
        return Err(match (lines.take_interruption(), first_byte) {
            (Some(error), _) => ReadError::Io(error),
            (None, None) if assembler.saw_nothing() => ReadError::Empty,
            (None, Some(b'{' | b'[')) => ReadError::Json,
            (None, _) => ReadError::NotALog,
        });
    }
    if let Some(samples) = &mut samples {
        samples.replay_before(u64::MAX, &mut assembler)?;
    }
    let mut records = assembler.finish();
    records.lines = lines.count();
    records.sample_lines = samples.as_ref().map_or(0, Samples::line_count);
    records.samples_past_end = samples.as_ref().is_some_and(|it| it.position() > position);
    let interruption = lines.take_interruption().or_else(|| samples?.take_interruption());
    records.interrupted = interruption.map(|error| error.to_string());
    Ok(records)
}
