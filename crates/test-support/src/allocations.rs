//! Counts each thread's allocations. A test binary makes [`Counting`] its `#[global_allocator]`.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

/// The system's allocator, with a count.
pub struct Counting;

/// How often the calling thread allocates during `work`.
#[track_caller]
pub fn during(work: impl FnOnce()) -> u64 {
    let before = ALLOCATIONS.get();
    assert_ne!(before, 0, "`Counting` is not the global allocator");
    work();
    ALLOCATIONS.get() - before
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's duties are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}
