//! All that sampling needs of a system. Each folder here provides the same items:
//!
//! | Item | Job |
//! |---|---|
//! | `interrupts()` | Returns a `Registration` and `Timers` for the calling thread. |
//! | `Registration::set_handler` | Says what runs, with the thread's [`Registers`], while the thread stands still. It never runs once the registration has been dropped. |
//! | `Timers` | `set_wall` and `set_cpu` set how often that happens, or never for zero. `cpu_nanos` and `times_blocked` describe the thread, to itself or to its handler. |
//! | `stack_bounds()` | The addresses of the calling thread's stack. |
//! | `read_unknown_word` | Reads memory that may not be mapped, such as a fiber's stack. Only Linux has it so far. |
//! | `native_callers` | Unwinds code that keeps no frame pointers, where the system has tables for that. |
//! | `loaded_libraries` | Lists the code of the program and of its libraries. |
//! | `has_lost_its_threads()` | Whether the process is ending, and all its other threads have been killed. |

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod pacer;
#[cfg(unix)]
mod posix;
mod registers;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub(crate) use linux::*;
#[cfg(target_os = "macos")]
pub(crate) use macos::*;
#[cfg(unix)]
pub(crate) use posix::{Registration, has_lost_its_threads, native_callers};
pub use registers::Caller;
pub(crate) use registers::{Registers, SystemCall};
#[cfg(windows)]
pub(crate) use windows::*;

#[cfg(not(target_os = "linux"))]
pub(crate) fn read_unknown_word(_: u64) -> Option<u64> {
    None
}

/// It must neither lock nor allocate, since the thread may have been stopped while doing either.
type Handler = Box<dyn Fn(&Registers) + Send + Sync>;

/// Where a library's code lies, from the start that `jitscope-recording` expects for its format.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mapping {
    pub start: u64,
    pub end: u64,
    /// A name in square brackets is that of no file.
    pub path: std::path::PathBuf,
}
