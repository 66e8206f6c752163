//! Listeners that tell outside tools about JIT code.
//!
//! | Cargo feature and name | Type | Tool |
//! |---|---|---|
//! | `perf-map` | `PerfMap` | perf and most other Linux profilers: names |
//! | `jitdump`, `jitdump=FOLDER` | `JitDump` | perf: names, lines, unwinding, code that moves |
//! | `gdb` | `Gdb` | GDB: names, lines, backtraces |
//! | `vtune` | `VTune` | Intel VTune: names, lines, inlining |
//! | `v8-log`, `v8-log=FOLDER` | `V8Log` | `jitscope report` and `node --prof-process`: every event |
//!
//! Add one to a dispatcher yourself, or let whoever runs the program choose, as in
//! `JITSCOPE_LISTEN=jitdump=/var/tmp,gdb`:
//!
//! ```
//! let dispatcher = jitscope::Dispatcher::new();
//! if let Err(error) = jitscope::listeners::add_from_env(&dispatcher) {
//!     eprintln!("{error}");
//! }
//! ```
//!
//! The first four exist on Linux, and leave out bytecode. They give lines for code that is described
//! as a [`Function`](crate::event::Function) with a script, and whose positions have lines.

mod select;

#[cfg(feature = "v8-log")]
#[doc(inline)]
pub use jitscope_core::V8Log;
#[doc(inline)]
pub use jitscope_native::*;
pub use select::{ListError, StartError, StartErrorKind, add_by_name, add_from_env, add_from_list};
