//! Tells who allocates and whose objects survive, by reading V8's heap samples before collections.
//!
//! At that moment the newest samples, whose numbers run on without a gap, are all that was allocated
//! since the last collection. Any older one has survived. Reading takes time in proportion to the
//! live heap, so it is skipped at most collections of a program that has many.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jitscope::clock::{Timestamp, monotonic_nanos};
use jitscope::event::HeapSample;
use jitscope::{Dispatcher, Event};

use super::heap_profiler::{HeapProfiler, Snapshot};
use crate::loader::host_functions;
use crate::v8::IsolateId;

/// After a reading, the program runs this many times as long before the next.
const PAUSE_FACTOR: u64 = 60;
/// `v8::GCType`s.
const YOUNG_COLLECTIONS: c_int = 0b011;
const ALL_COLLECTIONS: c_int = 0b111;

type GcCallback = extern "C" fn(IsolateId, c_int, c_int, *mut c_void);

host_functions! {
    struct Api {
        add_gc_prologue =
            c"_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_"
            | c"?AddGCPrologueCallback@Isolate@v8@@QEAAXP6AXPEAV12@W4GCType@2@W4GCCallbackFlags@2@PEAX@Z31@Z":
            fn(IsolateId, GcCallback, *mut c_void, c_int);
        remove_gc_prologue =
            c"_ZN2v87Isolate24RemoveGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_"
            | c"?RemoveGCPrologueCallback@Isolate@v8@@QEAAXP6AXPEAV12@W4GCType@2@W4GCCallbackFlags@2@PEAX@Z3@Z":
            fn(IsolateId, GcCallback, *mut c_void);
    }
}

/// What the thread is doing, for its signal handler to see.
#[derive(Default)]
pub(super) struct HeapActivity {
    /// A collection of the young generation stops the function that has just allocated. A full one
    /// stops any function.
    pub latest_gc_is_young: AtomicBool,
    pub is_being_read: AtomicBool,
}

pub(super) struct HeapWatch {
    pub activity: Arc<HeapActivity>,
    pub dispatcher: Arc<Dispatcher>,
    /// When to report, and the log's time zero, on the monotonic clock.
    pub window: Range<u64>,
    pub origin_nanos: u64,
    pub log_length: Box<dyn Fn() -> Option<u64>>,
}

struct Watching {
    isolate: IsolateId,
    watch: HeapWatch,
    profiler: Option<HeapProfiler>,
    next_reading: u64,
    tally: Tally,
}

/// The numbers of the newest samples that have been counted, as allocated and as survivors.
#[derive(Default)]
struct Tally {
    allocated: u64,
    survived: u64,
}

thread_local! {
    static WATCHING: RefCell<Option<Watching>> = const { RefCell::new(None) };
}

impl HeapWatch {
    /// Goes on until [`stop`]. Without `samples_heap`, it only tells the kinds of collection apart.
    pub fn start(self, isolate: IsolateId, samples_heap: bool) -> Result<(), String> {
        let profiler = if samples_heap { HeapProfiler::start(isolate)? } else { None };
        let add = Api::get()?.add_gc_prologue;
        WATCHING.set(Some(Watching {
            isolate,
            watch: self,
            profiler,
            next_reading: 0,
            tally: Tally::default(),
        }));
        // SAFETY: the isolate is this thread's, and the addon stays loaded.
        unsafe { add(isolate, before_collection, std::ptr::null_mut(), ALL_COLLECTIONS) };
        Ok(())
    }
}

pub(super) fn stop() {
    if let (Ok(Some(watching)), Ok(api)) = (WATCHING.try_with(RefCell::take), Api::get()) {
        // SAFETY: the callback was added to this thread's isolate, which is still there.
        unsafe {
            (api.remove_gc_prologue)(watching.isolate, before_collection, std::ptr::null_mut())
        };
        watching.profiler.into_iter().for_each(HeapProfiler::stop);
    }
}

extern "C" fn before_collection(_: IsolateId, kind: c_int, _: c_int, _: *mut c_void) {
    let watch = |watching: &RefCell<Option<Watching>>| {
        if let Ok(mut watching) = watching.try_borrow_mut()
            && let Some(watching) = &mut *watching
        {
            watching.read_if_due();
            watching
                .watch
                .activity
                .latest_gc_is_young
                .store(kind & YOUNG_COLLECTIONS != 0, Relaxed);
        }
    };
    _ = catch_unwind(AssertUnwindSafe(|| WATCHING.try_with(watch)));
}

impl Watching {
    fn read_if_due(&mut self) {
        let (start, watch) = (monotonic_nanos(), &self.watch);
        let is_due = (self.next_reading..watch.window.end).contains(&start);
        let Some(profiler) = self.profiler.as_mut().filter(|_| is_due) else { return };
        watch.activity.is_being_read.store(true, Relaxed);
        if let Some(snapshot) = profiler.snapshot() {
            let time = Timestamp(start.saturating_sub(watch.origin_nanos) / 1000);
            let by_node = self.tally.count(&snapshot);
            // The functions on these stacks are known from this point of the log on.
            if let Some(length) = (watch.log_length)().filter(|_| !by_node.is_empty()) {
                watch.dispatcher.emit(|| Event::LogPosition(length));
            }
            for (node, [allocated, survived]) in by_node {
                let stack = snapshot.stack(node);
                let sample = HeapSample::new(&stack).allocated(allocated).survived(survived);
                watch.dispatcher.emit(|| sample.time(time));
            }
        }
        watch.activity.is_being_read.store(false, Relaxed);
        self.next_reading = start + (monotonic_nanos() - start) * PAUSE_FACTOR;
    }
}

impl Tally {
    /// The bytes allocated and the bytes that survived since the last count, by stack.
    fn count(&mut self, Snapshot { samples, .. }: &Snapshot) -> BTreeMap<u32, [u64; 2]> {
        let mut by_node = BTreeMap::<u32, [u64; 2]>::new();
        let Some(newest) = samples.last().map(|sample| sample.id) else { return by_node };
        let unbroken = samples.iter().rev().zip((self.allocated + 1..=newest).rev());
        let fresh = unbroken.take_while(|(sample, id)| sample.id == *id).count();
        let (older, fresh) = samples.split_at(samples.len() - fresh);
        // The fresh samples stand for those that skipped collections have removed.
        let taken = newest.saturating_sub(self.allocated);
        for sample in fresh {
            by_node.entry(sample.node).or_default()[0] += sample.bytes * taken / fresh.len() as u64;
        }
        for sample in older.iter().filter(|sample| sample.id > self.survived) {
            by_node.entry(sample.node).or_default()[1] += sample.bytes;
        }
        self.survived = older.last().map_or(0, |sample| sample.id).max(self.survived);
        self.allocated = newest.max(self.allocated);
        by_node
    }
}
