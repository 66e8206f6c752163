//! The names of threads and of the process. They are kept for tracers that are installed later.

use std::sync::Mutex;

use jitscope_core::internal::lock;

use super::binding;
use super::event::PROCESS_NAME;

static PROCESS: Mutex<Option<String>> = Mutex::new(None);

/// Names the calling thread, in the present trace and later ones. By default a thread has the name
/// that it was spawned with.
pub fn set_thread_name(name: &str) {
    binding::current().rename_thread(name);
}

/// Names the process, in the present trace and later ones.
pub fn set_process_name(name: &str) {
    *lock(&PROCESS) = Some(name.into());
    introduce_process();
}

pub(super) fn introduce_process() {
    let name = lock(&PROCESS).clone();
    if let Some(name) = name {
        binding::current().report_name(PROCESS_NAME, &name);
    }
}
