//! The one road from any input to events.
//!
//! The pipeline opens each file of each [`Source`], tells its [`Format`], and has that format's
//! reader pass its events to a consumer. It keeps the account of what was skipped or missing. There
//! are three consumers: [`analyse`], [`timeline::write`] and [`process_ticks`].
#![forbid(unsafe_code)]

mod analyse;
mod format;
mod pipeline;
mod progress;
mod source;
mod ticks;
pub mod timeline;

pub use analyse::{Reading, analyse, analyse_with};
pub use format::Format;
pub use pipeline::{Lookups, describe, unreadable_note};
pub use source::{Source, name_of};
pub use ticks::process_ticks;
