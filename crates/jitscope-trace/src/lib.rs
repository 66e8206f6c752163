//! Trace events: spans, instants, counters and flows, for Perfetto and Chrome DevTools.
//!
//! A VM reports events with the macros here. Each names a [`Category`], and costs a load and a
//! branch while that is off. One [`Tracer`] at a time receives them: the built-in [`Recorder`], or
//! the embedder's own.
//!
//! ```
//! # #[cfg(feature = "json")] {
//! use jitscope::trace::{self, JsonWriter, Recorder};
//!
//! let recorder = Recorder::ring(1 << 20).build()?;
//! trace::start(recorder.clone(), "vm.*");
//! {
//!     trace::span!("vm.compiler", "compile", function = "add", tier = 2);
//!     trace::counter!("vm.gc", "heap", used = 4096);
//! }
//! trace::stop();
//!
//! let mut json = Vec::new();
//! recorder.dump_recording(JsonWriter::new(&mut json))?;
//! assert!(String::from_utf8_lossy(&json).contains(r#"{"function":"add","tier":2}"#));
//! # }
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! # The macros
//!
//! They take a constant category group and any name; for async and flow events an id; then
//! arguments as `name = value`; then, after a semicolon, fields of [`TraceEvent`] as
//! `field = value`. Nothing after the category is evaluated while it is off.
//!
//! ```
//! use jitscope::trace;
//!
//! let job = 7;
//! trace::span!("vm", "enqueue", site = trace::dict! { "line" => 3 }; bind_id = job, flow_out = true);
//! trace::async_begin!("vm", format!("job {job}"), job; context_id = 1);
//! ```
//!
//! # Without a running VM
//!
//! A [`Sink`] takes [`TraceEvent`]s that carry their own thread and time. `JsonWriter` (feature
//! `trace-json`) and `PerfettoWriter` (feature `trace-perfetto`) are sinks. A [`Timeline`] turns a
//! replayed stream of [`Event`](jitscope_core::Event)s into trace events, and a [`Sorter`] merges sources.
//! None of these touches global state.

mod binding;
mod category;
#[doc(hidden)]
mod code_index;
mod codec;
mod control;
#[doc(hidden)]
mod cpu_profile;
mod emit;
mod event;
mod filter;
mod flags;
mod guarded;
#[cfg(feature = "ic-stats")]
pub mod ic_stats;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "tracing-layer")]
mod layer;
mod macros;
mod names;
mod observers;
mod os;
#[cfg(any(feature = "json", feature = "perfetto"))]
mod output;
#[doc(hidden)]
mod own_trace;
mod packed;
#[cfg(feature = "perfetto")]
mod perfetto;
mod recorder;
mod shared_trace;
mod sink;
mod site;
mod slot;
mod sorter;
mod span;
mod stream_clock;
mod timeline;
mod tracer;
mod value;

pub use category::Category;
pub use control::{disable, enable, install, start, stop};
pub use event::{Phase, Scope, Thread, TraceEvent};
pub use filter::Filter;
pub use flags::Flags;
pub use guarded::take_failures;
#[cfg(feature = "json")]
pub use json::JsonWriter;
#[cfg(feature = "tracing-layer")]
pub use layer::TracingLayer;
pub use names::{set_process_name, set_thread_name};
pub use observers::{add_observer, flush};
#[cfg(feature = "perfetto")]
pub use perfetto::PerfettoWriter;
pub use recorder::{Recorder, RecorderBuilder};
pub use sink::Sink;
pub use sorter::Sorter;
pub use span::Span;
pub use timeline::{Timeline, TimelineListener};
pub use tracer::{Handle, Observer, Tracer};
pub use value::{Arg, Value};

/// What the other crates behind `jitscope` share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::code_index::{CodeIndex, Frame};
    pub use crate::cpu_profile::{CpuProfile, NodeId};
    pub use crate::own_trace::OwnTrace;
    pub use crate::shared_trace::SharedTrace;
}

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use super::category::CachedCategory;
    pub use super::emit::if_on;
    pub use super::site::Site;
}

/// What the lock-free modules are built on. The loom tests put loom's types in their place.
mod primitives {
    pub(super) use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
    pub(super) use std::sync::{Arc, Mutex};

    pub(super) use jitscope_core::internal::lock;
}
