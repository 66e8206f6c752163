//! Reporting an event takes nothing from the heap.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jitscope::event::*;
use jitscope::{Dispatcher, Listener, ListenerError};
use test_support::allocations::{self, Counting};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The first event may set up what the thread and the listener keep.
fn allocations_after_the_first_event(listener: Arc<dyn Listener>) -> u64 {
    let dispatcher = Dispatcher::new();
    dispatcher.add(listener);
    let function = Description::Function(Function::new(FunctionId(1), "add").script("a.toy"));
    let positions = [Position::new(0, SourcePoint::at_line(3))];
    let code = Code::new(CodeAddr(0x1000), 4, CodeTag::Function, function)
        .source(SourceInfo::new().positions(&positions))
        .unwind(UnwindInfo::new(&[0]))
        .bytes(&[0; 4][..]);
    dispatcher.emit(|| code);
    let count = allocations::during(|| (0..1000).for_each(|_| dispatcher.emit(|| code)));
    assert!(dispatcher.is_active());
    count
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
