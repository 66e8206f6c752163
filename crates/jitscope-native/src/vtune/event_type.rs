//! The numbers by which `NotifyEvent` knows each call. The C library reads what this crate writes.

#![allow(missing_docs, reason = "each is named as in Intel's `jitprofiling.h`")]

pub const SHUTDOWN: u32 = 2;
pub const LOAD: u32 = 13;
pub const UNLOAD: u32 = 14;
pub const UPDATE: u32 = 15;
pub const INLINE_LOAD: u32 = 16;
pub const UPDATE_V2: u32 = 17;
pub const ENTER: u32 = 19;
pub const LEAVE: u32 = 20;
pub const LOAD_V2: u32 = 21;
pub const LOAD_V3: u32 = 22;
