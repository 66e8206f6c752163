//! Intel VTune's JIT profiling API, as it is today and as it was in 2012.
//!
//! Most VMs need only the [`VTune`] listener:
//!
//! ```
//! use jitscope::listeners::{VTune, vtune};
//!
//! let dispatcher = jitscope::Dispatcher::new();
//! match vtune::status() {
//!     Ok(_) => _ = dispatcher.add(std::sync::Arc::new(VTune::new())),
//!     Err(reason) => println!("not profiled: {reason}"),
//! }
//! ```
//!
//! The functions here are the API itself, for what code events cannot say. All may be called from
//! any thread. Those that return `bool` say whether the collector was told.

mod abi;
mod collector;
#[doc(hidden)]
pub mod event_type;
mod listener;
mod method;
mod mode;
mod nesting;

use std::cell::Cell;

use jitscope_core::event::CodeAddr;

pub use collector::{NotLive, finalize_process, shutdown, status};
pub use listener::VTune;
pub use method::{Architecture, LineEnd, Method, MethodId, Segment};
pub use mode::{Mode, Notifications};

use abi::Message;

/// The stack id of a thread's outermost call, as in Intel's library. Deeper calls count down.
const OUTERMOST_STACK_ID: u32 = 10_000;
const NO_STACK_ID: u32 = u32::MAX;

thread_local! {
    static CALL_DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// What the collector is doing, or [`Mode::Off`] if there is none.
pub fn mode() -> Mode {
    collector::live().map_or(Mode::Off, |collector| collector.mode)
}

/// Reports a method before it runs. Its fields select the event: an inline load with a `parent`,
/// else version 3 with an `architecture`, version 2 with a `module`, or the plain load.
pub fn load(method: &Method<'_>) -> bool {
    method.is_valid() && collector::send(Message::Load(method))
}

/// Reports that the bytes at `method`'s address and size, within the method of that id, changed.
pub fn update(method: &Method<'_>) -> bool {
    method.is_valid() && collector::send(Message::Update(method))
}

/// Reports that part of a method is now code or data. `format` is a `printf` format for showing it.
pub fn update_segment(addr: CodeAddr, size: u32, segment: Segment, format: &str) -> bool {
    collector::send(Message::UpdateSegment { addr, size, segment, format })
}

/// Reports that a method is about to be freed.
pub fn unload(id: MethodId) -> bool {
    id.is_valid() && collector::send(Message::Unload(id))
}

/// Reports that this thread entered a method. It has effect only in [`Mode::CallGraph`].
pub fn enter(id: MethodId, name: &str) -> bool {
    if !id.is_valid() || mode() != Mode::CallGraph {
        return false;
    }
    let callers = CALL_DEPTH.replace(CALL_DEPTH.get().saturating_add(1));
    collector::send(Message::Enter { id, stack_id: OUTERMOST_STACK_ID.wrapping_sub(callers), name })
}

/// Reports that this thread left the method it last entered. It has effect only in
/// [`Mode::CallGraph`].
pub fn leave(id: MethodId, name: &str) -> bool {
    if !id.is_valid() || CALL_DEPTH.get() == 0 {
        return false;
    }
    let callers = CALL_DEPTH.get() - 1;
    CALL_DEPTH.set(callers);
    // The collector expects the id of the call that is returned to.
    let stack_id =
        callers.checked_sub(1).map_or(NO_STACK_ID, |depth| OUTERMOST_STACK_ID.wrapping_sub(depth));
    collector::send(Message::Leave { id, stack_id, name })
}

/// Forgets the methods that this thread has entered and not left.
pub fn finalize_thread() {
    CALL_DEPTH.set(0);
}
