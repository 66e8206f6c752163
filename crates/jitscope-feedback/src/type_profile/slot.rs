use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use jitscope_core::event::IcState;
use jitscope_core::internal::lock;

use super::{Type, TypeSet};

/// Collects the types seen in one place. Its clones collect into the same set, on any thread.
#[derive(Clone, Debug)]
pub struct TypeSlot {
    is_on: Arc<AtomicBool>,
    types: Arc<Mutex<TypeSet>>,
}

impl TypeSlot {
    /// A slot that belongs to no collector, and is always on.
    pub fn new() -> Self {
        Self::switched_by(Arc::new(AtomicBool::new(true)), TypeSet::new())
    }

    /// Whether types are wanted. Test this before preparing data that a [`Type`] will borrow.
    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on.load(Ordering::Relaxed)
    }

    /// Counts one value of the type that `describe` returns. It is not called if the slot is off.
    #[inline]
    pub fn record<'a, T: Into<Type<'a>>>(&self, describe: impl FnOnce() -> T) {
        if self.is_on() {
            self.add(describe(), 1);
        }
    }

    /// Counts `count` values of a type, if the slot is on.
    pub fn add<'a>(&self, seen: impl Into<Type<'a>>, count: u64) {
        let seen = seen.into();
        let mut types = lock(&self.types);
        // This is tested under the lock, so that no type is added after another thread has stopped
        // the collector.
        if self.is_on() {
            types.add(seen, count);
        }
    }

    /// A copy of what it holds.
    pub fn types(&self) -> TypeSet {
        lock(&self.types).clone()
    }

    /// Uninitialised while it is empty, else monomorphic.
    pub fn state(&self) -> IcState {
        if lock(&self.types).is_empty() { IcState::Uninitialized } else { IcState::Monomorphic }
    }

    pub(super) fn switched_by(is_on: Arc<AtomicBool>, types: TypeSet) -> Self {
        Self { is_on, types: Arc::new(Mutex::new(types)) }
    }

    pub(super) fn take(&self) -> TypeSet {
        lock(&self.types).take()
    }
}

impl Default for TypeSlot {
    fn default() -> Self {
        Self::new()
    }
}
