//! The listeners for native tools: perf, GDB and VTune.
//!
//! A VM depends on `jitscope`, which has everything here in its module `listeners`.

mod batch;
pub use batch::{Batch, batch};

#[cfg(all(
    target_os = "linux",
    any(feature = "gdb", feature = "jitdump", feature = "perf-map", feature = "vtune")
))]
mod common;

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
