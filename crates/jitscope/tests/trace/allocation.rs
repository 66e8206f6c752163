//! Reporting an event allocates nothing.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use jitscope::trace;

use crate::support::{record, turn};

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` came from `System.alloc` above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn after_its_first_use_a_call_site_allocates_nothing() {
    let _turn = turn();
    let report = |index: u32| {
        trace::span!("vm", "bare");
        trace::span!("vm", "with arguments", index = index, text = "borrowed");
        trace::begin!("vm", "paired");
        trace::end!("vm", "paired");
        trace::span!("off", "unseen", nested = trace::dict! { "index" => index });
    };
    let events = record("vm", || {
        report(0);
        let before = ALLOCATIONS.get();
        (1..2000).for_each(report);
        assert_eq!(ALLOCATIONS.get(), before);
    });
    assert_eq!(events.len(), 3 * 2000);
}
