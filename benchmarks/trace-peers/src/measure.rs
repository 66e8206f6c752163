use std::hint::black_box;
use std::sync::Barrier;
use std::thread;

use libc::{CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID, clockid_t};

use crate::peers::{BATCH, Peer};

pub const COLUMNS: [&str; 6] =
    ["off", "on, caller", "with the file", "two threads", "argument, caller", "argument, file"];

/// Nanoseconds for each of [`COLUMNS`].
pub type Costs = [f64; COLUMNS.len()];

const SPANS_OFF: usize = 50_000_000;
const SPANS_ON: usize = 1_000_000;

pub fn measure<P: Peer>() -> Costs {
    let mut peer = P::new();
    let off = cpu_nanos(CLOCK_THREAD_CPUTIME_ID, || {
        (0..SPANS_OFF / BATCH).for_each(|_| P::bare_batch());
    });
    // Warms the allocator and the caches.
    record(&mut peer, 1, P::bare_batch);
    let (on, total) = record(&mut peer, 1, P::bare_batch);
    let (two_threads, _) = record(&mut peer, 2, P::bare_batch);
    let (argument_on, argument_total) = record(&mut peer, 1, P::batch_with_arguments);
    [off / SPANS_OFF as f64, on, total, two_threads, argument_on, argument_total]
}

pub fn empty_loop() -> f64 {
    let work = || (0..SPANS_OFF).for_each(|index| _ = black_box(index));
    cpu_nanos(CLOCK_THREAD_CPUTIME_ID, work) / SPANS_OFF as f64
}

/// With two threads, this shows how much the machine itself lets them slow each other.
pub fn two_clock_reads(threads: usize) -> f64 {
    // SAFETY: every x86-64 CPU has this instruction.
    let read = || black_box(unsafe { std::arch::x86_64::_rdtsc() });
    in_threads(threads, || (0..2 * BATCH).for_each(|_| _ = read()))
}

/// The cost of a span in the threads that report them, and in the whole process up to the moment
/// when the file is complete.
fn record<P: Peer>(peer: &mut P, threads: usize, batch: fn()) -> (f64, f64) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace");
    let mut callers = 0.0;
    peer.start(&path);
    let total = cpu_nanos(CLOCK_PROCESS_CPUTIME_ID, || {
        callers = in_threads(threads, || P::around(batch));
        peer.finish(&path);
    });
    assert_eq!(P::count_spans(&std::fs::read(path).unwrap()), SPANS_ON, "spans were dropped");
    (callers, total / SPANS_ON as f64)
}

/// Shares the batches out among threads, and returns their own CPU time for each span.
fn in_threads(threads: usize, batch: impl Fn() + Sync) -> f64 {
    let barrier = Barrier::new(threads);
    let work = || {
        barrier.wait();
        cpu_nanos(CLOCK_THREAD_CPUTIME_ID, || (0..SPANS_ON / threads / BATCH).for_each(|_| batch()))
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).sum::<f64>() / SPANS_ON as f64
    })
}

fn cpu_nanos(clock: clockid_t, work: impl FnOnce()) -> f64 {
    let read = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is a valid place for the result.
        unsafe { libc::clock_gettime(clock, &mut time) };
        time.tv_sec as f64 * 1e9 + time.tv_nsec as f64
    };
    let before = read();
    work();
    read() - before
}
