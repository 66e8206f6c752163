//! Samples a VM's threads and reports each sample as a [`Tick`](jitscope_core::event::Tick).
//!
//! A timer sends each sampled thread a real-time signal. The handler copies the registers and the
//! stack's return addresses into a ring; it takes no lock, allocates nothing and reads only the
//! thread's own stack. The ring is emptied by a thread of the sampler's, and by the dispatcher
//! before it passes on any change to code, so a tick always refers to the code as last reported.
//!
//! A tick stands for one interval on the CPU. Time spent blocked is reported as a
//! [`Wait`](jitscope_core::event::Wait), and a thread that stays blocked gets no more signals until it runs.
//!
//! ```
//! use std::sync::Arc;
//! use jitscope::event::VmState;
//! use jitscope::{Dispatcher, sampler::{Options, Sampler}};
//!
//! let dispatcher = Arc::new(Dispatcher::new());
//! let sampler = Sampler::start(dispatcher.clone(), Options::new())?;
//! let thread = sampler.sample_this_thread()?;
//! thread.set_state(VmState::Gc);
//! // … collect garbage …
//! thread.set_state(VmState::Js);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! A sampler made [`on_demand`](Options::on_demand) sends no signal until someone holds a
//! [`Demand`], so a VM can attach its threads once and let profilers come and go. Recordings and
//! DevTools sessions find the sampler through its dispatcher, and make their own demands.
//!
//! Stacks are walked by frame pointer, so build with `-C force-frame-pointers=yes`. A system call
//! that the signal interrupts is restarted where the kernel allows; `poll` and `sleep` can fail with
//! `EINTR`, as with any profiler of this kind. It exists on Linux and macOS for x86-64 and arm64, and
//! on Windows for x86-64. Only Linux has timers that signal a thread. On macOS a second thread sends the
//! signal, and on Windows it suspends the sampled one.

#![cfg(any(
    all(
        any(target_os = "linux", target_os = "macos"),
        any(target_arch = "x86_64", target_arch = "aarch64")
    ),
    all(windows, target_arch = "x86_64"),
))]

mod collector;
mod demand;
mod frame_words;
mod hook;
mod libraries;
mod overtaking;
mod pace;
mod ring;
mod stack;
mod system;
mod thread;

use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::Duration;

use jitscope_core::Dispatcher;
use jitscope_core::event::VmState;
use jitscope_core::internal::{record, spawn_unsignalled};

use collector::Collector;
pub use collector::Demand;
use demand::{DEFAULT_INTERVAL, checked_interval};
pub use hook::{Hook, Sample};
pub use stack::{Frame, Stack};
pub use system::Caller;
use thread::ThreadState;

record! {
    /// How to sample.
    #[derive(Default)]
    pub struct Options {}
    defaults {
        /// Sample only while there is a [`Demand`], and not from the start.
        on_demand: bool,
        /// Also report where a thread is blocked, as [`WaitSample`](jitscope_core::event::WaitSample)s.
        /// A thread that stays blocked then still gets a signal in every ten intervals.
        wait_stacks: bool,
    }
    options {
        /// The time between samples: 1 ms unless set, and at least 50 µs.
        interval: Duration,
        /// The [`monotonic_nanos`](jitscope_core::clock::monotonic_nanos) at which timestamps are zero, if
        /// not the [library's own](jitscope_core::clock::origin_nanos).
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
    wait_stacks: bool,
}

/// The calling thread is sampled until this is dropped.
#[derive(Debug)]
#[must_use = "sampling stops when this is dropped"]
pub struct SampledThread {
    /// Dropped first, so that the handler is done with `state`.
    registration: Option<system::Registration>,
    state: Arc<ThreadState>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Sampler {
    /// Starts a sampler that reports to `dispatcher`.
    pub fn start(dispatcher: Arc<Dispatcher>, options: Options) -> io::Result<Self> {
        let interval = checked_interval(options.interval.unwrap_or(DEFAULT_INTERVAL))?;
        let origin = options.origin_nanos.unwrap_or_else(jitscope_core::clock::origin_nanos);
        let collector =
            Collector::start(dispatcher, interval, options.on_demand, options.wait_stacks, origin);
        let running = collector.clone();
        let thread = spawn_unsignalled("jitscope", move || running.run())?;
        collector.runs_on(thread.thread().clone());
        let window = options.from_nanos.unwrap_or(0)..options.until_nanos.unwrap_or(u64::MAX);
        Ok(Self { collector, thread: Some(thread), window, wait_stacks: options.wait_stacks })
    }

    /// Samples the calling thread: its frame-pointer chain, and the state that it last
    /// [set](SampledThread::set_state).
    pub fn sample_this_thread(&self) -> io::Result<SampledThread> {
        self.sample_this_thread_with(hook::FramePointers)
    }

    /// Samples the calling thread, and lets `hook` say what its stack holds.
    pub fn sample_this_thread_with(&self, hook: impl Hook) -> io::Result<SampledThread> {
        let (state, registration) = ThreadState::new(
            self.collector.ring_samples,
            self.window.clone(),
            self.wait_stacks,
            Box::new(hook),
        )?;
        self.collector.add(state.clone());
        Ok(SampledThread {
            registration: Some(registration),
            state,
            stays_on_its_thread: PhantomData,
        })
    }

    /// Keeps the sampler running for as long as the result lives. If it is idle, it starts at
    /// `interval`, or else at that of its options. If it is running, its rate stays as it is.
    pub fn demand(&self, interval: impl Into<Option<Duration>>) -> io::Result<Demand> {
        Demand::new(self.collector.clone(), interval.into())?
            .ok_or_else(|| io::Error::other("a forked child cannot use its parent's sampler"))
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
        self.registration = None;
        self.state.end();
    }
}
