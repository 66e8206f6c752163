//! Finds and calls the library that VTune injects.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStringExt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fmt, mem};

use jitscope_core::internal::process_id;

use super::Mode;
use super::abi::{self, Message};
use crate::common::process::ForkSafe;

const VARIABLE: &str =
    if cfg!(target_pointer_width = "64") { "INTEL_JIT_PROFILER64" } else { "INTEL_JIT_PROFILER32" };

/// The collector is loaded on first use. If that fails, it is not tried again.
static COLLECTOR: OnceLock<Result<Collector, NotLive>> = OnceLock::new();

/// Why no collector is listening.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NotLive {
    /// The environment names none: VTune did not start this process.
    NoCollector,
    /// The library that it names did not load, or is no collector. This is the loader's message.
    Unusable(String),
    /// The collector says that it is not profiling.
    Idle,
    /// Profiling has been shut down.
    ShutDown,
}

pub(super) struct Collector {
    pub(super) mode: Mode,
    loaded_by: u32,
    shut_down: AtomicBool,
    /// Intel promises nothing about threads, so calls take turns. `None` once it is unloaded.
    library: ForkSafe<Option<Library>>,
}

type Initialize = unsafe extern "C" fn() -> u32;
type NotifyEvent = unsafe extern "C" fn(u32, *mut c_void) -> u32;

struct Library {
    handle: *mut c_void,
    notify: NotifyEvent,
}

// SAFETY: a handle from `dlopen` belongs to the process, not to a thread.
unsafe impl Send for Library {}

/// The collector's mode, or why none is listening. The first call loads the collector.
pub fn status() -> Result<Mode, NotLive> {
    live().map(|collector| collector.mode).map_err(NotLive::clone)
}

/// Ends profiling for the whole process, and says whether this call did so and the collector
/// agreed. It is called for you when the process exits.
pub fn shutdown() -> bool {
    let Some(Ok(collector)) = COLLECTOR.get() else { return false };
    collector.library.with(|library| {
        !collector.shut_down.swap(true, Ordering::Relaxed)
            && library.as_ref().is_some_and(|library| library.notify(Message::Shutdown) == 1)
    })
}

/// Calls [`shutdown`] and unloads the collector.
pub fn finalize_process() {
    shutdown();
    if let Some(Ok(collector)) = COLLECTOR.get()
        && let Some(library) = collector.library.with(Option::take)
    {
        // SAFETY: calls are made only under the lock, from which the library has been taken.
        unsafe { libc::dlclose(library.handle) };
    }
}

pub(super) fn live() -> Result<&'static Collector, &'static NotLive> {
    let collector = COLLECTOR.get_or_init(load).as_ref()?;
    if collector.shut_down.load(Ordering::Relaxed) {
        Err(&NotLive::ShutDown)
    } else {
        Ok(collector)
    }
}

pub(super) fn send(message: Message<'_>) -> bool {
    let Ok(collector) = live() else { return false };
    collector.library.with(|library| {
        let library = library.as_ref().filter(|_| !collector.shut_down.load(Ordering::Relaxed));
        // What the collector returns for these events is undefined.
        library.map(|library| library.notify(message)).is_some()
    })
}

impl Library {
    fn notify(&self, message: Message<'_>) -> u32 {
        // SAFETY: the library is loaded, and `encode` pairs each event with its layout.
        abi::encode(message, |event, data| unsafe { (self.notify)(event, data) })
    }
}

fn load() -> Result<Collector, NotLive> {
    // SAFETY: `getauxval` only reads a table.
    let privileged = unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
    // A set-user-id program must not load what its caller names.
    let path = env::var_os(VARIABLE).filter(|path| !path.is_empty() && !privileged);
    let path = path.and_then(|path| CString::new(path.into_vec()).ok());
    let path = path.ok_or(NotLive::NoCollector)?;

    // SAFETY: whoever sets the variable vouches that it names a collector, whose two functions
    // have these types.
    let (library, mode) = unsafe {
        let handle = loader_result(libc::dlopen(path.as_ptr(), libc::RTLD_LAZY))?;
        let find = |name: &CStr| loader_result(libc::dlsym(handle, name.as_ptr()));
        let notify = mem::transmute::<*mut c_void, NotifyEvent>(find(c"NotifyEvent")?);
        let initialize = mem::transmute::<*mut c_void, Initialize>(find(c"Initialize")?);
        (Library { handle, notify }, initialize())
    };
    let mode = match mode {
        0 => return Err(NotLive::Idle),
        2 => Mode::CallGraph,
        _ => Mode::Sampling,
    };
    // SAFETY: the handler does not unwind. Being registered after the collector's own, it runs first.
    unsafe { libc::atexit(shut_down_at_exit) };
    let library = ForkSafe::new(Some(library));
    Ok(Collector { mode, loaded_by: process_id(), shut_down: AtomicBool::new(false), library })
}

extern "C" fn shut_down_at_exit() {
    // A child that exits must not end its parent's profile.
    if matches!(COLLECTOR.get(), Some(Ok(collector)) if collector.loaded_by == process_id()) {
        shutdown();
    }
}

fn loader_result(pointer: *mut c_void) -> Result<*mut c_void, NotLive> {
    if !pointer.is_null() {
        return Ok(pointer);
    }
    // SAFETY: `dlerror` gives null, or a C string that lasts until this thread's next loader call.
    let message = unsafe { libc::dlerror().as_ref().map(|text| CStr::from_ptr(text)) };
    Err(NotLive::Unusable(message.unwrap_or_default().to_string_lossy().into_owned()))
}

impl fmt::Display for NotLive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCollector => write!(f, "{VARIABLE} is not set; start the program from VTune"),
            Self::Unusable(reason) => write!(f, "{VARIABLE} names no usable collector: {reason}"),
            Self::Idle => f.write_str("VTune's collector is not profiling"),
            Self::ShutDown => f.write_str("VTune's collector has been shut down"),
        }
    }
}

impl std::error::Error for NotLive {}
