//! Samples a VM's threads and reports each sample as a [`Tick`](crate::event::Tick).
//!
//! A timer sends each sampled thread a real-time signal. The handler copies the registers and the
//! stack's return addresses into a ring; it takes no lock, allocates nothing and reads only the
//! thread's own stack. The ring is emptied by a thread of the sampler's, and by the dispatcher
//! before it passes on any change to code, so a tick always refers to the code as last reported.
//!
//! A tick stands for one interval on the CPU. Time spent blocked is reported as a
//! [`Wait`](crate::event::Wait), and a thread that stays blocked gets no more signals until it runs.
//!
//! ```
//! use std::sync::Arc;
//! use jitscope::event::VmState;
//! use jitscope::{Dispatcher, sampler::{Options, Sampler}};
//!
//! let dispatcher = Arc::new(Dispatcher::new());
//! // Add listeners first: they are told of the interval when sampling starts.
//! let sampler = Sampler::start(dispatcher.clone(), Options::new())?;
//! let thread = sampler.sample_this_thread()?;
//! thread.set_state(VmState::Gc);
//! // … collect garbage …
//! thread.set_state(VmState::Js);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Stacks are walked by frame pointer, so build with `-C force-frame-pointers=yes`. A system call
//! that the signal interrupts is restarted where the kernel allows; `poll` and `sleep` can fail with
//! `EINTR`, as with any profiler of this kind. It exists on Linux for x86-64.

mod collector;
mod hook;
mod libraries;
mod pace;
mod ring;
mod signal;
mod stack;
mod thread;

use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::Duration;

use collector::Collector;
pub use hook::{Hook, Sample};
pub use stack::{Frame, Stack};
use thread::ThreadState;

use crate::Dispatcher;
use crate::event::VmState;
use crate::event::macros::record;

const DEFAULT_INTERVAL: Duration = Duration::from_millis(1);
/// A signal takes up to 40 µs, so below this a thread would do little else.
const SHORTEST_INTERVAL: Duration = Duration::from_micros(50);

record! {
    /// How to sample.
    #[derive(Default)]
    pub struct Options {}
    options {
        /// The time between samples: 1 ms unless set, and at least 50 µs.
        interval: Duration,
        /// The [`monotonic_nanos`](crate::clock::monotonic_nanos) at which timestamps are zero, if
        /// not the [library's own](crate::clock::origin_nanos).
        origin_nanos: u64,
        /// The `monotonic_nanos` before which no sample is taken.
        from_nanos: u64,
        /// The `monotonic_nanos` at which the signals stop.
        until_nanos: u64,
    }
}

/// Samples the threads that ask for it, until it is dropped.
#[derive(Debug)]
pub struct Sampler {
    collector: Arc<Collector>,
    thread: Option<JoinHandle<()>>,
    window: Range<u64>,
}

/// The calling thread is sampled until this is dropped.
#[derive(Debug)]
#[must_use = "sampling stops when this is dropped"]
pub struct SampledThread {
    /// Dropped first, so that the handler is done with `state`.
    route: Option<signal::Route>,
    state: Arc<ThreadState>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Sampler {
    /// Starts a sampler that reports to `dispatcher`.
    pub fn start(dispatcher: Arc<Dispatcher>, options: Options) -> io::Result<Self> {
        let interval = options.interval.unwrap_or(DEFAULT_INTERVAL);
        if !(SHORTEST_INTERVAL..=Duration::from_secs(3600)).contains(&interval) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "the interval must be from 50 µs to an hour",
            ));
        }
        let origin = options.origin_nanos.unwrap_or_else(crate::clock::origin_nanos);
        let collector = Collector::start(dispatcher, interval, origin);
        let running = collector.clone();
        let thread =
            std::thread::Builder::new().name("jitscope".into()).spawn(move || running.run())?;
        let window = options.from_nanos.unwrap_or(0)..options.until_nanos.unwrap_or(u64::MAX);
        Ok(Self { collector, thread: Some(thread), window })
    }

    /// Samples the calling thread: its frame-pointer chain, and the state that it last
    /// [set](SampledThread::set_state).
    pub fn sample_this_thread(&self) -> io::Result<SampledThread> {
        self.sample_this_thread_with(hook::FramePointers)
    }

    /// Samples the calling thread, and lets `hook` say what its stack holds.
    pub fn sample_this_thread_with(&self, hook: impl Hook) -> io::Result<SampledThread> {
        let (state, route) =
            ThreadState::start(self.collector.interval, self.window.clone(), Box::new(hook))?;
        self.collector.add(state.clone());
        Ok(SampledThread { route: Some(route), state, stays_on_its_thread: PhantomData })
    }

    /// Reports the samples taken so far, and flushes the dispatcher. This happens by itself about
    /// 40 times a second.
    pub fn flush(&self) {
        self.collector.flush();
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        // After a fork the thread is not there, and its locks may be held for ever.
        let Some(thread) = self.thread.take().filter(|_| self.collector.is_in_its_process()) else {
            return;
        };
        self.collector.stop();
        thread.thread().unpark();
        // A listener may drop the sampler, and then the thread is waiting for this very call.
        if !Collector::is_reporting() {
            let _ = thread.join();
        }
    }
}

impl SampledThread {
    /// Says what the thread is doing from now on. It costs one store.
    #[inline]
    pub fn set_state(&self, state: VmState) {
        self.state.vm_state.store(state.number(), Ordering::Relaxed);
    }
}

impl Drop for SampledThread {
    fn drop(&mut self) {
        self.route = None;
        self.state.end();
    }
}
