//! Reads trace-event JSON, one event at a time.
//!
//! ```
//! let trace = r#"{"traceEvents":[{"ph":"X","name":"parse","ts":5,"dur":2.5},{"ph":"X","na"#;
//! let mut spans = Vec::new();
//! let tally = jitscope_tracejson::read(trace.as_bytes(), |event| {
//!     spans.push((event.name.to_owned(), event.duration_nanos));
//!     Ok(())
//! })?;
//! assert_eq!(spans, [("parse".to_owned(), Some(2500))]);
//! assert_eq!((tally.total, tally.skipped_total()), (2, 1));
//! # Ok::<(), jitscope_tracejson::ReadError>(())
//! ```
//!
//! The input is an array of events, or an object that has one under `traceEvents`. It need not be
//! closed. A damaged event is counted, and reading goes on after it.
#![forbid(unsafe_code)]

mod error;
mod event;
mod ic_stats;
mod split;
mod strings;
mod tally;
mod value;

use std::io::{self, Read};

use jitscope::trace::TraceEvent;

pub use error::ReadError;
use event::JsonEvent;
pub use ic_stats::{IcStats, IcThread};
pub use split::MAX_EVENT_BYTES;
use split::{Piece, Splitter};
pub use tally::{SkipReason, Skipped, Tally};

/// Whether a file that starts with these bytes is meant for this crate. Text such as
/// `[bailout (kind: …` is not.
pub fn looks_like_json(start: &[u8]) -> bool {
    let mut marks = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'['), Some(b'{' | b']')) | (Some(b'{'), Some(b'"'))
    )
}

/// Passes each event of `trace` to `sink`, in the file's order, with its thread and time set.
pub fn read(
    trace: impl Read,
    mut sink: impl FnMut(&TraceEvent<'_>) -> io::Result<()>,
) -> Result<Tally, ReadError> {
    let (mut splitter, mut tally) = (Splitter::new(trace), Tally::default());
    while let Some((offset, piece)) = splitter.next()? {
        tally.total += 1;
        let written = match piece {
            Piece::Whole(text) => (JsonEvent::parse(text))
                .and_then(|event| event.with_trace_event(&mut sink))
                .ok_or(SkipReason::BrokenEvent),
            Piece::CutOff(_) => Err(SkipReason::CutOff),
            Piece::Stray => Err(SkipReason::NotAnEvent),
        };
        match written {
            Ok(result) => result.map_err(ReadError::Sink)?,
            Err(reason) => tally.skip(reason, offset),
        }
    }
    tally.interrupted = splitter.interruption();
    match tally.skipped.contains_key(&SkipReason::BrokenEvent) {
        true if tally.skipped_total() == tally.total => Err(ReadError::NoWholeEvent),
        _ => Ok(tally),
    }
}
