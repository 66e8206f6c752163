use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks without regard to poisoning: a panic elsewhere must not become a panic in the host.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
