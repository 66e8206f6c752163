//! Tells a sampler when its thread is doing jitscope's work, which is no part of the program's.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    /// Only a thread that is sampled has one.
    static FLAG: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// The calling thread works for jitscope until this is dropped.
pub struct OwnWork {
    is_nested: bool,
}

impl OwnWork {
    /// Raises the calling thread's flag.
    #[inline]
    pub fn begin() -> Self {
        Self { is_nested: set(true) }
    }

    /// The calling thread's flag. A signal handler cannot reach a thread-local variable, so it
    /// keeps this.
    pub fn flag() -> Arc<AtomicBool> {
        FLAG.try_with(|flag| flag.get_or_init(Arc::default).clone()).unwrap_or_default()
    }
}

impl Drop for OwnWork {
    #[inline]
    fn drop(&mut self) {
        set(self.is_nested);
    }
}

/// Returns the value from before. Only this thread writes, so no swap is needed.
#[inline]
fn set(value: bool) -> bool {
    let replace = |flag: &Arc<AtomicBool>| {
        let before = flag.load(Ordering::Relaxed);
        flag.store(value, Ordering::Relaxed);
        before
    };
    FLAG.try_with(|flag| flag.get().is_some_and(replace)).unwrap_or(false)
}
