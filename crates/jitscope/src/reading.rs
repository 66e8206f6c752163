//! What the readers of every input format share. Not part of the public interface.

use std::collections::BTreeMap;

/// The deepest stack that is accepted. V8 logs up to 255 frames, and jitscope's sampler 512.
pub const MAX_FRAMES: usize = 10_000;
/// The longest JSON document that is accepted where all of it is held in memory.
pub const MAX_JSON_BYTES: u64 = 512 << 20;
/// How a sentence starts that says why a recording is not whole, in its notes and in a report.
pub const GAP_PREFIX: &str = "The recording is incomplete: ";

/// A recording has this file once it takes no more.
pub const LENGTHS_FILE: &str = "lengths.json";
/// Any process of a run may append lines to this file, to say what it could not record.
pub const NOTES_FILE: &str = "notes.txt";

/// What became of the records of one or more files: each was used, or skipped for a reason.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// All records, used or not.
    pub total: u64,
    /// The ones that gave no event, by reason.
    pub skipped: BTreeMap<String, Skipped>,
    /// Why the file ended before its content did, if it did.
    pub cut_short: Option<String>,
}

/// The records that were skipped for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// How many.
    pub count: u64,
    /// The file that holds the first. It is empty until tallies are [merged](Tally::merge).
    pub file: String,
    /// Where the first lies in that file.
    pub first: FilePosition,
}

/// A place in an input file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilePosition {
    /// From 1.
    Line(u64),
    /// From 0. It serves formats that are written as one long line.
    Byte(u64),
    /// The reader cannot tell.
    Unknown,
}

impl Tally {
    /// Counts records as skipped. They must be counted in `total` too.
    pub fn skip(&mut self, reason: &str, count: u64, first: FilePosition) {
        let none_yet = || Skipped { count: 0, file: String::new(), first };
        self.skipped.entry(reason.into()).or_insert_with(none_yet).count += count;
    }

    /// How many records were skipped for any reason.
    pub fn skipped_total(&self) -> u64 {
        self.skipped.values().map(|skipped| skipped.count).sum()
    }

    /// Adds the counts of one file.
    pub fn merge(&mut self, other: &Self, file: &str) {
        self.total += other.total;
        for (reason, &Skipped { count, first, .. }) in &other.skipped {
            let none_yet = || Skipped { count: 0, file: file.into(), first };
            self.skipped.entry(reason.clone()).or_insert_with(none_yet).count += count;
        }
    }
}

impl Skipped {
    /// Where the first one is, such as `v8.log:12`.
    pub fn place(&self) -> String {
        match self.first {
            FilePosition::Line(line) => format!("{}:{line}", self.file),
            FilePosition::Byte(offset) => format!("byte {offset} of {}", self.file),
            FilePosition::Unknown => self.file.clone(),
        }
    }
}
