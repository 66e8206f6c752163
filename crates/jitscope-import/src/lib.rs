//! The one road from any input to events.
//!
//! The pipeline opens each file of each [`Source`], tells its [`Format`], and has that format's
//! reader pass its events to a consumer. It counts what was skipped, and notices what is missing.
//! There are three consumers: [`analyse`], [`timeline::write`] and [`process_ticks`].
#![forbid(unsafe_code)]

mod analyse;
mod format;
mod gaps;
mod lookups;
mod pipeline;
mod progress;
mod source;
mod ticks;
pub mod timeline;
mod types;

pub use analyse::{Reading, analyse, analyse_with};
pub use format::Format;
pub use lookups::{Lookups, unreadable_note};
pub use pipeline::describe;
pub use source::{Source, name_of};
pub use ticks::process_ticks;
pub use types::describe_with_originals;
