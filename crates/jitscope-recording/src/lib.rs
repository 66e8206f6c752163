//! A recording: one folder that holds all there is to know of a run, and opens on any machine.
//! `docs/recordings.md` describes the format.
#![forbid(unsafe_code)]

mod create;
mod disk;
mod error;
mod full_name;
mod gaps;
mod lengths;
mod log_file;
mod manifest;
mod open;
mod pack;
mod prune;
mod source_maps;
mod symbol_list;
mod symbols;
mod trace_file;

use jitscope::recording::format::{LENGTHS_FILE, MANIFEST_FILE, SYMBOLS_FILE, TYPES_FILE, stem};

pub use create::Recorder;
pub use disk::read_text;
pub use error::RecordingError;
pub use full_name::full_name;
pub use jitscope::recording::format::{
    Exit, FORMAT_VERSION, GAP_PREFIX, Manifest, NOTES_FILE, PAGE_FILE,
};
pub use lengths::Lengths;
pub use log_file::{Extent, LogFile};
pub use open::Recording;
pub use pack::pack;
pub use prune::{KEPT_BYTES, KEPT_RECORDINGS};
pub use source_maps::{MAX_SOURCE_MAP_BYTES, SourceMapFiles, parse_source_map};
pub use symbol_list::SymbolLists;
pub use symbols::NativeSymbols;
pub use trace_file::TraceFile;

/// Where recordings go unless the user says otherwise.
pub const DEFAULT_FOLDER: &str = ".jitscope";
/// What V8 is told to call its log. It adds a prefix for the isolate and process. The time keeps a
/// worker from overwriting the log of an earlier one that had the same address.
pub const LOG_NAME_PATTERN: &str = "%t-v8.log";
