//! The account of a trace's entries: used, or skipped for a reason.

use std::collections::BTreeMap;
use std::fmt;

/// What became of the events, or of the IC records, that were looked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// All of them, used or not.
    pub total: u64,
    /// The ones that could not be used.
    pub skipped: BTreeMap<SkipReason, Skipped>,
    /// The error that ended reading early, as in a compressed file that was cut short.
    pub interrupted: Option<String>,
}

/// The entries skipped for one reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// How many.
    pub count: u64,
    /// Where the event that is or holds the first one starts, in bytes. Node writes one long line.
    pub first_offset: u64,
}

/// Why an entry could not be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SkipReason {
    /// It is no valid JSON, has no phase, or has a field of the wrong type.
    BrokenEvent,
    /// An IC record has no `type`, or a field of the wrong type.
    BrokenIcRecord,
    /// Something other than an object lies between events.
    NotAnEvent,
    /// The file ends inside it.
    CutOff,
}

impl Tally {
    /// How many entries were skipped for any reason.
    pub fn skipped_total(&self) -> u64 {
        self.skipped.values().map(|skipped| skipped.count).sum()
    }

    pub(crate) fn skip(&mut self, reason: SkipReason, first_offset: u64) {
        self.skipped.entry(reason).or_insert(Skipped { count: 0, first_offset }).count += 1;
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BrokenEvent => "broken trace event",
            Self::BrokenIcRecord => "broken IC record",
            Self::NotAnEvent => "not a trace event",
            Self::CutOff => "cut-off last event",
        })
    }
}
