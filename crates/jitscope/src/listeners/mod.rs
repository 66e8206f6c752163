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

mod batch;
mod select;

pub use batch::{Batch, batch};
pub use select::{ListError, StartError, StartErrorKind, add_by_name, add_from_env, add_from_list};

#[cfg(all(
    target_os = "linux",
    any(feature = "gdb", feature = "jitdump", feature = "perf-map", feature = "vtune")
))]
mod native;

#[cfg(all(target_os = "linux", feature = "gdb"))]
mod gdb;
#[cfg(all(target_os = "linux", feature = "gdb"))]
pub use gdb::Gdb;

#[cfg(all(target_os = "linux", feature = "jitdump"))]
mod jitdump;
#[cfg(all(target_os = "linux", feature = "jitdump"))]
pub use jitdump::JitDump;

#[cfg(all(target_os = "linux", feature = "perf-map"))]
mod perf_map;
#[cfg(all(target_os = "linux", feature = "perf-map"))]
pub use perf_map::PerfMap;

#[cfg(all(target_os = "linux", feature = "vtune"))]
pub mod vtune;
#[cfg(all(target_os = "linux", feature = "vtune"))]
pub use vtune::VTune;

#[cfg(feature = "v8-log")]
mod v8_log;
#[cfg(feature = "v8-log")]
pub use v8_log::V8Log;
