//! Turns a VM's [`Event`]s into trace events.

mod code;
mod listener;
mod profile;
mod samples;
mod stacks;
mod track;
mod work;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{fmt, io};

use jitscope_core::Event;
use jitscope_core::clock::monotonic_nanos;
use jitscope_core::event::{CodeAddr, Tick};

use super::code_index::{CodeIndex, Frame, NativeNames};
use super::stream_clock::StreamClock;
use super::{Arg, Filter, Phase, Sink, Thread, TraceEvent};
pub use listener::TimelineListener;
use samples::Samples;
use track::{CATEGORIES, Topic, Track, Wanted};
use work::Work;

const DEFAULT_INTERVAL_NANOS: u64 = 1_000_000;
/// Past this many sampled threads, their profiles are ended and forgotten, so memory stays bounded.
const MAX_THREADS: usize = 1024;

/// Puts the [`Event`]s of one VM instance on a trace's timeline.
///
/// | Category | Content |
/// |---|---|
/// | `jitscope.code` | code created, moved and deleted |
/// | `jitscope.deopt` | deopts, aborted compilations, side exits, and optimisation disabled |
/// | `jitscope.gc` | garbage collections |
/// | `jitscope.work` | timers, and the steps of parsing and compiling |
/// | `jitscope.profile` | samples, as DevTools' flame chart |
/// | `jitscope.stacks` | samples, as a flame chart in Perfetto |
///
/// Times count from the latest [`Event::ClockOrigin`], so send that first. An event without a time
/// is put with the last that had one. Each thread that ticks name gets a flame chart of its own.
/// In a running VM, use a [`TimelineListener`].
///
/// ```
/// # #[cfg(feature = "json")] {
/// use jitscope::clock::Timestamp;
/// use jitscope::event::{ClockOrigin, CodeAddr, Tick, VmState};
/// use jitscope::trace::{JsonWriter, Sink, Thread, Timeline};
///
/// let mut json = Vec::new();
/// let mut writer = JsonWriter::new(&mut json);
/// let mut timeline = Timeline::new(Thread::new(40, 41)).native_names(|_| Some("memcpy".into()));
/// timeline.add(&ClockOrigin::new(5_000_000).into(), &mut writer)?;
/// timeline.add(&Tick::new(CodeAddr(0x10), VmState::Js).time(Timestamp(7)).into(), &mut writer)?;
/// timeline.finish(&mut writer)?;
/// writer.finish()?;
/// drop(writer);
/// assert!(String::from_utf8_lossy(&json).contains(r#""memcpy","pid":40,"tid":41,"ts":5007"#));
/// # }
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Timeline<'h> {
    thread: Thread,
    wanted: Wanted,
    native_names: Box<NativeNames<'h>>,
    clock: StreamClock,
    /// An event without a time happens now.
    is_live: bool,
    interval_nanos: u64,
    index: CodeIndex,
    /// By thread id.
    samples: BTreeMap<u32, Samples>,
    work: Work,
}

impl<'h> Timeline<'h> {
    /// A timeline for the VM instance that runs on `thread`.
    pub fn new(thread: Thread) -> Self {
        Self {
            thread,
            wanted: [true; _],
            native_names: Box::new(|_| None),
            clock: StreamClock::default(),
            is_live: false,
            interval_nanos: DEFAULT_INTERVAL_NANOS,
            index: CodeIndex::default(),
            samples: BTreeMap::new(),
            work: Work::default(),
        }
    }

    /// Names the sampled addresses that lie in no reported code. Without a name they are left out.
    #[must_use]
    pub fn native_names(
        mut self,
        name: impl FnMut(CodeAddr) -> Option<String> + Send + 'h,
    ) -> Self {
        self.native_names = Box::new(name);
        self
    }

    /// Writes only the categories that `filter` chooses. By default all are written.
    #[must_use]
    pub fn categories(mut self, filter: impl Into<Filter>) -> Self {
        let filter = filter.into();
        self.wanted = CATEGORIES.map(|category| filter.matches(category));
        self
    }

    /// Takes the stream's next event, and writes what it gives rise to.
    pub fn add(&mut self, event: &Event<'_>, sink: &mut dyn Sink) -> io::Result<()> {
        self.clock.observe(event);
        let time = (event.time().is_some() || !self.is_live).then(|| self.clock.latest_nanos());
        let track = &mut self.track(sink);
        match event {
            Event::Tick(tick) if track.wants(Topic::Profile) || track.wants(Topic::Stacks) => {
                let stack = self.index.stack_of(tick, &mut self.native_names);
                self.add_sample(tick, &stack, sink)
            }
            Event::SamplingStarted(sampling) => {
                self.interval_nanos = sampling.interval.as_nanos() as u64;
                Ok(())
            }
            Event::Waited(wait) => {
                track.thread.tid = wait.thread.unwrap_or(self.thread.tid);
                let samples = self.samples.get_mut(&track.thread.tid);
                samples.map_or(Ok(()), |samples| samples.pause(self.interval_nanos, track))
            }
            Event::TicksLost(lost) => samples::report_lost(lost.count, time, track),
            Event::ThreadNamed(named) => {
                let thread = Thread::new(self.thread.pid, named.thread.unwrap_or(self.thread.tid));
                let event = TraceEvent::new(Phase::Metadata, "__metadata", "thread_name");
                sink.write(
                    &event.thread(thread).time_nanos(0).args(&[Arg::new("name", named.name)]),
                )
            }
            Event::SamplingStopped => self.flush_samples(sink),
            Event::Gc(span) => self.work.add_span(Topic::Gc, span, time, track),
            Event::Timer(span) => self.work.add_span(Topic::Work, span, time, track),
            Event::FunctionStep(step) => self.work.add_step(step, time, track),
            _ => {
                let result = code::write(event, time, &self.index, track);
                self.index.apply(event);
                result
            }
        }
    }

    /// Takes a tick in place of [`add`](Self::add), with the stack that an analysis made of it.
    #[doc(hidden)]
    pub fn add_sample(
        &mut self,
        tick: &Tick<'_>,
        stack: &[Arc<Frame>],
        sink: &mut dyn Sink,
    ) -> io::Result<()> {
        self.clock.observe(&Event::Tick(*tick));
        let is_now = tick.time.is_none() && self.is_live;
        let time = if is_now { monotonic_nanos() } else { self.clock.latest_nanos() };
        let tid = tick.thread.unwrap_or(self.thread.tid);
        if self.samples.len() >= MAX_THREADS && !self.samples.contains_key(&tid) {
            self.flush_samples(sink)?;
            self.samples.clear();
        }
        let track = &mut self.track(sink);
        track.thread.tid = tid;
        self.samples.entry(tid).or_default().add(stack, time, self.interval_nanos, track)
    }

    /// Writes the last samples, and the spans that never ended. The sink is left open.
    pub fn finish(&mut self, sink: &mut dyn Sink) -> io::Result<()> {
        self.flush_samples(sink)?;
        self.work.finish(&mut self.track(sink))
    }

    fn flush_samples(&mut self, sink: &mut dyn Sink) -> io::Result<()> {
        let track = &mut self.track(sink);
        self.samples.iter_mut().try_for_each(|(&tid, samples)| {
            track.thread.tid = tid;
            samples.flush(self.interval_nanos, track)
        })
    }

    fn track<'s>(&self, sink: &'s mut dyn Sink) -> Track<'s> {
        Track { sink, wanted: self.wanted, thread: self.thread }
    }
}

impl fmt::Debug for Timeline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline").field("thread", &self.thread).finish_non_exhaustive()
    }
}
