//! The core of the `jitscope` crate: events, the dispatcher, the code map and the clock.
//!
//! A VM depends on `jitscope`, which re-exports everything here.

pub mod clock;
pub mod code_map;
mod dispatch;
pub mod event;
mod own_thread;
mod own_work;
mod process_id;
mod source_table;
mod stack;
mod sync;
mod thread_id;
// The writer is beside the events because only here can it match them exhaustively, so that a new
// field does not compile until the log holds it.
#[cfg(feature = "v8-log")]
mod v8_log;

pub use code_map::CodeMap;
pub use dispatch::{Dispatcher, Failure, Listener, ListenerError, Registration};
pub use event::Event;
#[cfg(feature = "v8-log")]
pub use v8_log::V8Log;

/// What the other crates behind `jitscope` share. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::__record as record;
    pub use crate::dispatch::panic_message;
    pub use crate::dispatch::source_frames::is_made_up;
    pub use crate::dispatch::tick_sources::{TickDemand, TickSource};
    pub use crate::own_thread::spawn_unsignalled;
    pub use crate::own_work::OwnWork;
    pub use crate::process_id::process_id;
    pub use crate::source_table::{AddrKind, Instruction, SourceTable, Spot, UNNAMED_INLINING};
    pub use crate::stack::{Callers, FrameKind, Heading, StackEntry, StackFrame, StackTop};
    pub use crate::sync::lock;
    pub use crate::thread_id::thread_id;
}
