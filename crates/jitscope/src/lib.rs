//! What a JIT or VM links in order to be seen by profilers, debuggers and jitscope's reports.
//!
//! A VM owns a [`Dispatcher`] and reports each [`Event`] to it once. Every [`Listener`] that has
//! joined hears of it. While none has, reporting costs one load and a branch.
//!
//! ```
//! use std::sync::{Arc, Mutex};
//! use jitscope::event::{Code, CodeAddr, CodeTag, Description};
//! use jitscope::{Dispatcher, Event, Listener, ListenerError};
//!
//! #[derive(Default)]
//! struct Names(Mutex<Vec<String>>);
//!
//! impl Listener for Names {
//!     fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
//!         if let Event::CodeCreated(code) = event {
//!             self.0.lock().unwrap().push(code.description.to_string());
//!         }
//!         Ok(())
//!     }
//! }
//!
//! let dispatcher = Dispatcher::new();
//! let names = Arc::new(Names::default());
//! dispatcher.add(names.clone());
//!
//! dispatcher.emit(|| Code::new(CodeAddr(0x1000), 64, CodeTag::Stub, Description::Name("add")));
//! assert_eq!(*names.0.lock().unwrap(), ["add"]);
//! ```
//!
//! The library never prints, and never lets a listener's panic reach its host. Failures are kept
//! for [`Dispatcher::take_failures`].
//!
//! The rest is behind cargo features, all off by default:
//!
//! | Feature | Module | For |
//! |---|---|---|
//! | `perf-map`, `jitdump`, `gdb`, `vtune`, `v8-log` | [`listeners`] | Native profilers and debuggers |
//! | `recording` | `recording` | `jitscope report` and its page |
//! | `sampler` | `sampler` | Ticks |
//! | `feedback` | `feedback` | An interpreter's inline caches |
//! | `type-profile`, with `serde` to store it | `type_profile` | The types that functions see |
//! | `trace`, `trace-json`, `trace-perfetto`, `tracing-layer` | `trace` | Timelines |
//! | `ic-stats` | `ic_stats` | Inline caches on a timeline |
//! | `devtools`, `devtools-server` | `devtools` | Chrome DevTools and its clients |

pub mod listeners;
#[doc(hidden)]
pub mod reading;
#[cfg(feature = "recording")]
pub mod recording;

// These come first because rustdoc shows a module at the first path that leads to it.
#[cfg(feature = "type-profile")]
#[doc(inline)]
pub use jitscope_feedback::type_profile;
#[cfg(feature = "ic-stats")]
#[doc(inline)]
pub use jitscope_trace::ic_stats;

#[doc(inline)]
pub use jitscope_core::{
    CodeMap, Dispatcher, Event, Failure, Listener, ListenerError, Registration, clock, code_map,
    event,
};
#[cfg(feature = "devtools")]
#[doc(inline)]
pub use jitscope_devtools as devtools;
#[cfg(feature = "feedback")]
#[doc(inline)]
pub use jitscope_feedback as feedback;
#[cfg(all(feature = "sampler", has_sampler))]
#[doc(inline)]
pub use jitscope_sampler as sampler;
#[cfg(feature = "trace")]
#[doc(inline)]
pub use jitscope_trace as trace;

/// Compiles the examples in the manual.
#[cfg(all(doctest, feature = "recording", feature = "devtools-server"))]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/devtools.md")]
struct Manual;
