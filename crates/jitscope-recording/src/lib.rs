//! A recording: one folder that holds all there is to know of a run, and opens on any machine.
//! `docs/recordings.md` describes the format.
#![forbid(unsafe_code)]

mod create;
mod disk;
mod elf;
mod error;
mod full_name;
mod lengths;
mod log_file;
mod manifest;
mod open;
mod prune;
mod source_maps;
mod symbol_list;
mod symbols;
mod trace_file;

use jitscope::recording::format::{
    LENGTHS_FILE, MANIFEST_FILE, SOURCES_FILE, SYMBOLS_FILE, TYPES_FILE, stem,
};

pub use create::Recorder;
pub use disk::read_text;
pub use error::RecordingError;
pub use full_name::full_name;
pub use jitscope::recording::format::{Exit, FORMAT_VERSION, Manifest, NOTES_FILE, PAGE_FILE};
pub use lengths::Lengths;
pub use log_file::LogFile;
pub use open::Recording;
pub use prune::{KEPT_BYTES, KEPT_RECORDINGS};
pub use source_maps::SourceMapFiles;
pub use symbol_list::SymbolLists;
pub use symbols::NativeSymbols;
pub use trace_file::TraceFile;

/// Where recordings go unless the user says otherwise.
pub const DEFAULT_FOLDER: &str = ".jitscope";
/// What V8 is told to call its log. It adds a prefix for the isolate and process. The time keeps a
/// worker from overwriting the log of an earlier one that had the same address.
pub const LOG_NAME_PATTERN: &str = "%t-v8.log";
/// A line of [`NOTES_FILE`] that starts with this says that the recording is not whole.
pub const GAP_PREFIX: &str = "The recording is incomplete: ";
