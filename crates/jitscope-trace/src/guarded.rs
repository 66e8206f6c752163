//! Keeps the panics of the embedder's tracers, observers and callbacks from reaching the VM.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use jitscope_core::Failure;
use jitscope_core::internal::lock;
use jitscope_core::internal::panic_message;

static FAILURES: Mutex<Vec<Failure>> = Mutex::new(Vec::new());

/// The tracers, observers, callbacks and exporters that have panicked since the last call.
pub fn take_failures() -> Vec<Failure> {
    std::mem::take(&mut lock(&FAILURES))
}

/// Foreign code that is called until it first panics.
pub(super) struct Guarded<T: ?Sized> {
    pub(super) inner: Arc<T>,
    role: &'static str,
    failed: AtomicBool,
}

impl<T: ?Sized> Guarded<T> {
    pub(super) fn new(role: &'static str, inner: Arc<T>) -> Self {
        Self { inner, role, failed: AtomicBool::new(false) }
    }

    pub(super) fn call<R>(&self, callback: impl FnOnce(&T) -> R) -> Option<R> {
        if self.failed.load(Ordering::Relaxed) {
            return None;
        }
        let keep_failure = |message: String| {
            if !self.failed.swap(true, Ordering::Relaxed) {
                lock(&FAILURES).push(Failure::of_panic(self.role, message));
            }
        };
        catch_panic(|| callback(&self.inner)).map_err(keep_failure).ok()
    }
}

/// The result of `callback`, or the message of its panic.
#[inline]
pub(super) fn catch_panic<R>(callback: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(callback)).map_err(|payload| panic_message(&*payload).into())
}
