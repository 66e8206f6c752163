//! A shared value that is replaced rarely, and that threads use without a lock or a shared write.
//!
//! Each thread keeps its own view of the value, and checks one counter to see if it is stale.
//! `tests/loom.rs` compiles this file against loom's primitives.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use super::primitives::{AtomicU64, Mutex, lock};

#[derive(Default)]
pub(super) struct Slot<T> {
    /// Changes only under the lock, so a value and its generation are read as a pair.
    generation: AtomicU64,
    value: Mutex<T>,
}

/// What one thread made from the value of a [`Slot`].
pub(super) struct View<V> {
    generation: Cell<u64>,
    made: Cell<Option<Rc<V>>>,
}

impl<T: Clone> Slot<T> {
    pub(super) fn replace(&self, new: T) -> T {
        let mut value = lock(&self.value);
        self.generation.fetch_add(1, Ordering::Relaxed);
        std::mem::replace(&mut *value, new)
    }

    #[inline]
    pub(super) fn generation(&self) -> u64 {
        self.generation.load(Ordering::Relaxed)
    }

    fn read(&self) -> (u64, T) {
        let value = lock(&self.value);
        (self.generation(), value.clone())
    }
}

impl<V> View<V> {
    pub(super) const fn new() -> Self {
        Self { generation: Cell::new(0), made: Cell::new(None) }
    }

    /// The view of the present value. `make` runs with no lock held, and may come back here.
    #[inline]
    pub(super) fn get<T: Clone>(&self, slot: &Slot<T>, make: impl FnOnce(T) -> V) -> Rc<V> {
        if self.generation.get() == slot.generation()
            && let Some(made) = self.made.take()
        {
            self.made.set(Some(made.clone()));
            return made;
        }
        self.renew(slot, make)
    }

    pub(super) fn clear(&self) {
        self.made.take();
    }

    #[cold]
    #[inline(never)]
    fn renew<T: Clone>(&self, slot: &Slot<T>, make: impl FnOnce(T) -> V) -> Rc<V> {
        let (generation, value) = slot.read();
        let made = Rc::new(make(value));
        self.generation.set(generation);
        self.made.set(Some(made.clone()));
        made
    }
}
