//! The account of every record: used, or skipped for a reason.

use std::collections::BTreeMap;
use std::fmt;

use jitscope::reading::{FilePosition, Tally};

/// Past this many reasons, unknown kinds are no longer told apart.
const MAX_REASONS: usize = 32;

/// What became of a log's records.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Records {
    /// All records, used or not.
    pub total: u64,
    /// The ones that gave no event.
    pub skipped: BTreeMap<SkipReason, Skipped>,
    /// The error that ended reading early, as in a compressed file that was cut short.
    pub interrupted: Option<String>,
    /// How many lines of the log have an end.
    pub lines: u64,
    /// The same for the samples beside it.
    pub sample_lines: u64,
    /// Whether some of the samples were taken when the log was longer than it is now.
    pub samples_past_end: bool,
}

/// The records skipped for one reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// How many.
    pub count: u64,
    /// The line of the first, from 1.
    pub first_line: u64,
}

/// Why a record gave no event.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SkipReason {
    /// Its kind is not known.
    UnknownKind(String),
    /// Its kind is known, but a field is missing or unreadable.
    Broken(String),
    /// The line does not start with a kind.
    NotARecord,
    /// NUL bytes took its place, as when two isolates write one file.
    NulBytes,
    /// It is the last line, and has no end.
    CutOff,
}

impl Records {
    /// How many records were skipped for any reason.
    pub fn skipped_total(&self) -> u64 {
        self.skipped.values().map(|skipped| skipped.count).sum()
    }

    pub(crate) fn skip(&mut self, mut reason: SkipReason, line: u64) {
        if matches!(reason, SkipReason::UnknownKind(_))
            && self.skipped.len() >= MAX_REASONS
            && !self.skipped.contains_key(&reason)
        {
            reason = SkipReason::NotARecord;
        }
        self.skipped.entry(reason).or_insert(Skipped { count: 0, first_line: line }).count += 1;
    }
}

#[doc(hidden)]
impl From<&Records> for Tally {
    fn from(records: &Records) -> Self {
        let cut_short = records.interrupted.clone();
        let mut tally = Self { total: records.total, cut_short, ..Self::default() };
        for (reason, skipped) in &records.skipped {
            tally.skip(&reason.to_string(), skipped.count, FilePosition::Line(skipped.first_line));
        }
        tally
    }
}

impl SkipReason {
    pub(crate) fn unknown(kind: &[u8]) -> Self {
        let is_word = kind.len() <= 40
            && kind.first().is_some_and(u8::is_ascii_alphabetic)
            && kind.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
        if is_word {
            Self::UnknownKind(String::from_utf8_lossy(kind).into())
        } else {
            Self::NotARecord
        }
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownKind(kind) => write!(f, "unknown kind {kind}"),
            Self::Broken(kind) => write!(f, "broken {kind}"),
            Self::NotARecord => f.write_str("not a record"),
            Self::NulBytes => f.write_str("NUL bytes"),
            Self::CutOff => f.write_str("cut-off last line"),
        }
    }
}
