//! Listeners that tell outside tools about JIT code.

#[cfg(feature = "v8-log")]
mod v8_log;
#[cfg(feature = "v8-log")]
pub use v8_log::V8Log;
