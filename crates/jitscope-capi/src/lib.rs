//! jitscope for C and C++. `include/jitscope.h` is generated from these files, comments included,
//! and opens with the rules that its callers keep. Each `unsafe` block here rests on those.
//!
//! To add a field to a struct, put it last, leave no padding, and let zero mean what its absence
//! meant. The struct's first size stays in [`foreign::growable`].

#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#![allow(unsafe_code, reason = "every exported function is entered from C")]

mod about;
mod code;
mod devtools;
mod dispatcher;
mod foreign;
mod frames;
mod ic_stats;
#[cfg(feature = "jitprofiling")]
mod jitprofiling;
mod listener;
mod recording;
mod sampler;
mod script;
mod speculation;
mod status;
mod trace;
mod types;
mod version;
