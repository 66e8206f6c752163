//! The functions of Intel's `jitprofiling.h`, so that a JIT written against it need only relink.
//!
//! Each notification goes on to VTune's collector, if there is one, and also becomes a code event
//! for the listeners in `JITSCOPE_LISTEN` and the recording in `JITSCOPE_RECORD`.

#![allow(non_snake_case, reason = "the names are Intel's")]

mod layouts;
mod methods;

use std::env;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::{Arc, LazyLock, Mutex};

use jitscope::listeners::vtune::{self, MethodId, Mode};
use jitscope::recording::{Options, Recording};
use jitscope::{Dispatcher, listeners};
use jitscope_core::internal::lock;
use layouts::Notification;
use methods::Methods;

use crate::status::{Error, JITSCOPE_OK, Result, guard};

struct Bridge {
    dispatcher: Arc<Dispatcher>,
    methods: Mutex<Methods>,
    recording: Mutex<Option<Recording>>,
}

static BRIDGE: LazyLock<Bridge> = LazyLock::new(Bridge::start);

/// Returns 1 if someone was told, else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iJIT_NotifyEvent(event: c_uint, data: *mut c_void) -> c_int {
    let mut is_heard = false;
    // SAFETY: Intel's header pairs each event with its layout.
    let status = guard(|| unsafe {
        layouts::decode(event, data, |notification| {
            is_heard = BRIDGE.dispatcher.is_active();
            BRIDGE.notify(notification).map(|reached_vtune| is_heard |= reached_vtune)
        })
    });
    (status == JITSCOPE_OK && is_heard).into()
}

/// A fresh id, from 1000.
#[unsafe(no_mangle)]
pub extern "C" fn iJIT_GetNewMethodID() -> c_uint {
    MethodId::fresh().0
}

/// A JIT asks this before it reports anything, so any listener counts as a sampling profiler.
#[unsafe(no_mangle)]
pub extern "C" fn iJIT_IsProfilingActive() -> c_uint {
    mode() as c_uint
}

/// Calls back at once with what to report. That never changes afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn iJIT_RegisterCallbackEx(
    context: *mut c_void,
    callback: Option<extern "C" fn(*mut c_void, c_uint)>,
) {
    if let Some(callback) = callback.filter(|_| mode() != Mode::Off) {
        callback(context, mode().notifications().bits());
    }
}

/// Forgets the methods that this thread has entered.
#[unsafe(no_mangle)]
pub extern "C" fn FinalizeThread() {
    vtune::finalize_thread();
}

/// Ends the recording, and unloads VTune's collector.
#[unsafe(no_mangle)]
pub extern "C" fn FinalizeProcess() {
    finish();
    vtune::finalize_process();
}

extern "C" fn finish() {
    guard(|| BRIDGE.finish());
}

fn mode() -> Mode {
    let mut mode = Mode::Off;
    guard(|| {
        mode = match (vtune::mode(), BRIDGE.dispatcher.is_active()) {
            (Mode::Off, true) => Mode::Sampling,
            (mode, _) => mode,
        };
        Ok(())
    });
    mode
}

impl Bridge {
    /// Intel's functions have no way to say what did not start, so it is left as the last error.
    fn start() -> Self {
        let (dispatcher, mut recording) = (Arc::new(Dispatcher::new()), None);
        let list = env::var("JITSCOPE_LISTEN").unwrap_or_default();
        // The collector hears the notifications themselves.
        let list: Vec<_> = list.split(',').filter(|name| name.trim() != "vtune").collect();
        guard(|| listeners::add_from_list(&dispatcher, &list.join(",")).map_err(Error::failed));
        if let Some(folder) = env::var_os("JITSCOPE_RECORD").filter(|it| !it.is_empty()) {
            let start = || Recording::start(&dispatcher, folder, Options::new());
            guard(|| Ok(start().map(|started| recording = Some(started))?));
        }
        // SAFETY: the handler does not unwind.
        unsafe { libc::atexit(finish) };
        Self { dispatcher, methods: Mutex::default(), recording: Mutex::new(recording) }
    }

    /// Returns whether VTune's collector was told.
    fn notify(&self, notification: Notification<'_>) -> Result<bool> {
        let methods = self.dispatcher.is_active().then(|| lock(&self.methods));
        Ok(match notification {
            Notification::Load(method) => {
                methods.into_iter().for_each(|mut it| it.load(&method, &self.dispatcher));
                vtune::load(&method)
            }
            Notification::Update(method) => {
                methods.iter().for_each(|it| it.update(method.addr, &self.dispatcher));
                vtune::update(&method)
            }
            Notification::Unload(id) => {
                methods.into_iter().for_each(|mut it| it.unload(id, &self.dispatcher));
                vtune::unload(id)
            }
            Notification::Segment(address, size, segment, format) => {
                vtune::update_segment(address, size, segment, format)
            }
            Notification::Enter(id, name) => vtune::enter(id, name),
            Notification::Leave(id, name) => vtune::leave(id, name),
            Notification::Shutdown => {
                let reached_vtune = vtune::shutdown();
                self.finish().map(|()| reached_vtune)?
            }
        })
    }

    fn finish(&self) -> Result {
        self.dispatcher.flush();
        Ok(lock(&self.recording).take().map_or(Ok(()), Recording::finish)?)
    }
}
