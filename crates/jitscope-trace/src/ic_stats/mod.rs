//! Inline-cache statistics, in the trace events that V8 writes for them.
//!
//! While the category [`CATEGORY`] is on, each transition of an inline cache makes one record. The
//! records go out in batches, each an instant named [`EVENT_NAME`] with the list in
//! `args["ic-stats"].data`. A batch is sent when it is full, when its thread exits, and when
//! tracing stops or is flushed.
//!
//! A VM that reports [`Event::Ic`](jitscope_core::Event::Ic) only has to add an [`IcStatsListener`]. One
//! that does not can call [`record`]. [`IcStatsReplay`] does the same for a recorded stream.
//!
//! ```
//! # #[cfg(feature = "json")] {
//! use jitscope::event::{IcKind, IcState};
//! use jitscope::ic_stats::{self, IcRecord};
//! use jitscope::trace::{self, JsonWriter, Recorder};
//!
//! let recorder = Recorder::until_full(1 << 20).build()?;
//! trace::start(recorder.clone(), ic_stats::CATEGORY);
//! ic_stats::record(|| {
//!     IcRecord::new(IcKind::Load)
//!         .function_name("area")
//!         .states((IcState::Monomorphic, IcState::Polymorphic))
//! });
//! trace::stop();
//!
//! let mut json = Vec::new();
//! recorder.dump_recording(JsonWriter::new(&mut json))?;
//! let expected = r#"[{"type":"LoadIC","functionName":"area","state":"(1->P)"}]"#;
//! assert!(String::from_utf8_lossy(&json).contains(expected));
//! # }
//! # Ok::<(), std::io::Error>(())
//! ```

mod batch;
mod listener;
mod live;
mod record;
mod replay;
mod resolver;

pub use batch::{BATCH_SIZE, CATEGORY, EVENT_NAME};
pub use listener::IcStatsListener;
pub use live::record;
pub use record::IcRecord;
pub use replay::IcStatsReplay;
