//! Shows what `cranelift-jit` compiles in perf, GDB and VTune, with lines and backtraces.
//!
//! Use a [`ReportingModule`] where you used a `JITModule`:
//!
//! ```no_run
#![doc = include_str!("../examples/collatz.rs")]
//! ```
//!
//! A VM that places Cranelift's output in memory by itself can use [`CodeInfo`] instead.

mod code_info;
mod memory;
mod module;
mod origin;

pub use code_info::CodeInfo;
pub use module::ReportingModule;
pub use origin::Origin;
