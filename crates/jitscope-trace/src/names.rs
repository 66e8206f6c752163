//! The names of threads and of the process. They are kept for tracers that are installed later.

use std::cell::RefCell;
use std::sync::Mutex;

use jitscope_core::internal::lock;

use super::binding::{self, Binding};
use super::event::{METADATA_CATEGORY, PROCESS_NAME, THREAD_NAME};
use super::{Arg, Category, Flags, Phase};

static PROCESS: Mutex<Option<String>> = Mutex::new(None);

thread_local! {
    static THREAD: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Names the calling thread, in the present trace and later ones. By default a thread has the name
/// that it was spawned with.
pub fn set_thread_name(name: &str) {
    let binding = binding::current();
    let _ = THREAD.try_with(|thread| thread.replace(Some(name.into())));
    report(&binding, THREAD_NAME, name);
}

/// Names the process, in the present trace and later ones.
pub fn set_process_name(name: &str) {
    *lock(&PROCESS) = Some(name.into());
    introduce_process();
}

pub(super) fn introduce_process() {
    let name = lock(&PROCESS).clone();
    if let Some(name) = name {
        report(&binding::current(), PROCESS_NAME, &name);
    }
}

pub(super) fn introduce_thread(binding: &Binding) {
    let given = THREAD.try_with(|thread| thread.borrow().clone()).ok().flatten();
    if let Some(name) = given.or_else(|| std::thread::current().name().map(String::from)) {
        report(binding, THREAD_NAME, &name);
    }
}

fn report(binding: &Binding, what: &str, name: &str) {
    let category = Category::get(METADATA_CATEGORY);
    let args = [Arg::new("name", name)];
    binding.add(category, Flags::ALL, &category.event(Phase::Metadata, what).args(&args));
}
