//! Reads what `perf record` wrote, with the jitdump or perf map of each process, into [`jitscope`]
//! events. It needs no `perf inject`.
//!
//! ```sh
//! perf record -k mono -g -- wasmtime --profile=jitdump app.wasm
//! ```
#![forbid(unsafe_code)]

mod error;
mod generated;
mod header;
mod jitdump;
mod names;
mod perf_map;
mod process;
mod records;
mod replay;

pub use error::ReadError;
pub use header::is_perf_data;
pub use process::Process;
pub use records::PerfData;
