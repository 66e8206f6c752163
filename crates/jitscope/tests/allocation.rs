//! Reporting an event takes nothing from the heap.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jitscope::event::*;
use jitscope::{Dispatcher, Listener, ListenerError};

thread_local! {
    static ALLOCATIONS: Cell<u32> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The first event may set up what the thread and the listener keep.
fn allocations_after_the_first_event(listener: Arc<dyn Listener>) -> u32 {
    let dispatcher = Dispatcher::new();
    dispatcher.add(listener);
    assert_ne!(ALLOCATIONS.get(), 0);
    let function = Description::Function(Function::new(FunctionId(1), "add").script("a.toy"));
    let positions = [Position::new(0, SourcePoint::at_line(3))];
    let code = Code::new(CodeAddr(0x1000), 4, CodeTag::Function, function)
        .source(SourceInfo::new().positions(&positions))
        .unwind(UnwindInfo::new(&[0]))
        .bytes(&[0; 4][..]);
    dispatcher.emit(|| code);
    let before = ALLOCATIONS.get();
    (0..1000).for_each(|_| dispatcher.emit(|| code));
    assert!(dispatcher.is_active());
    ALLOCATIONS.get() - before
}

#[test]
fn dispatch_to_one_listener() {
    struct Tally(AtomicU32);
    impl Listener for Tally {
        fn on_event(&self, _: &Event<'_>) -> Result<(), ListenerError> {
            self.0.fetch_add(1, Ordering::Relaxed);
            Ok(())
        }
    }
    let tally = Arc::new(Tally(AtomicU32::new(0)));
    assert_eq!(allocations_after_the_first_event(tally.clone()), 0);
    assert_eq!(tally.0.load(Ordering::Relaxed), 1001);
}

#[cfg(all(target_os = "linux", feature = "jitdump"))]
#[test]
fn a_jitdump_record_with_lines_and_unwind_data() {
    let folder = tempfile::tempdir().unwrap();
    let listener = jitscope::listeners::JitDump::in_folder(&folder).unwrap();
    assert_eq!(allocations_after_the_first_event(Arc::new(listener)), 0);
}
