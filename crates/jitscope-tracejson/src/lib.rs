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
mod profile_piece;
mod split;
mod strings;
mod value;

use std::io::{self, Read};

use jitscope::reading::{FilePosition, Tally};
use jitscope::trace::TraceEvent;

pub use error::{MAX_EVENT_BYTES, ReadError};
use event::JsonEvent;
pub use ic_stats::{IcStats, IcThread};
pub use profile_piece::ProfilePiece;
use split::{Piece, Splitter};

// The reasons for which an entry is skipped.
/// It is no valid JSON, has no phase, or has a field of the wrong type.
const BROKEN_EVENT: &str = "broken trace event";
/// An IC record has no `type`, or a field of the wrong type.
const BROKEN_IC_RECORD: &str = "broken IC record";
/// Something other than an object lies between events.
const NOT_AN_EVENT: &str = "not a trace event";
/// The file ends inside it.
const CUT_OFF: &str = "cut-off last event";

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
                .ok_or(BROKEN_EVENT),
            Piece::CutOff(_) => Err(CUT_OFF),
            Piece::Stray => Err(NOT_AN_EVENT),
        };
        match written {
            Ok(result) => result.map_err(ReadError::Sink)?,
            Err(reason) => tally.skip(reason, 1, FilePosition::Byte(offset)),
        }
    }
    tally.cut_short = splitter.cut_short();
    match tally.skipped.contains_key(BROKEN_EVENT) {
        true if tally.skipped_total() == tally.total => Err(ReadError::NoWholeEvent),
        _ => Ok(tally),
    }
}
