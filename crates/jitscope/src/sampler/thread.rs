//! One sampled thread: what its signal handler does, and what that leaves for the collector.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::time::Duration;
use std::{fmt, io};

use super::pace::{self, Elapsed};
use super::ring::{HEAD_WORDS, Head, Ring};
use super::signal::{self, Route, Timer};
use super::{Hook, Sample, Stack, stack};
use crate::clock::monotonic_nanos;
use crate::event::{CodeAddr, VmState};

/// After this many signals in a row find the thread blocked, they stop until it runs again.
const WAITS_BEFORE_PARKING: u64 = 10;
/// How long the ring lasts, with stacks of half the greatest depth, if nothing empties it.
const RING_LASTS: Duration = Duration::from_millis(200);
const NO_POSITION: u64 = u64::MAX;

pub(super) struct ThreadState {
    pub id: u32,
    pub vm_state: AtomicU8,
    pub ring: Ring,
    pub lost: AtomicU64,
    /// The thread writes no more entries.
    pub ended: AtomicBool,
    /// The sampler wants no more.
    pub stopped: AtomicBool,
    interval: Duration,
    /// When to sample, on the monotonic clock.
    window: Range<u64>,
    bounds: Range<u64>,
    hook: Box<dyn Hook>,
    wall_timer: Timer,
    cpu_timer: Timer,
    /// Only the thread itself touches the rest.
    last_wall: AtomicU64,
    last_cpu: AtomicU64,
    waited: AtomicU64,
    waits_in_a_row: AtomicU64,
}

/// A wait, if there was one, and then one sample that stands for `ticks` ticks.
#[derive(Default)]
pub(super) struct Entry {
    pub nanos: u64,
    pub waited_nanos: u64,
    pub ticks: u64,
    pub pc: CodeAddr,
    pub state: VmState,
    pub top_of_stack: Option<CodeAddr>,
    pub callback: Option<CodeAddr>,
    pub log_position: Option<u64>,
}

impl ThreadState {
    pub fn start(
        interval: Duration,
        window: Range<u64>,
        hook: Box<dyn Hook>,
    ) -> io::Result<(Arc<Self>, Route)> {
        let mut route = Route::reserve()?;
        let samples = (RING_LASTS.as_nanos() / interval.as_nanos()).max(8) as usize;
        let state = Arc::new(Self {
            id: crate::thread_id::thread_id(),
            vm_state: AtomicU8::new(VmState::Js.number()),
            ring: Ring::with_room_for(samples * (1 + HEAD_WORDS + Sample::MAX_FRAMES / 2)),
            lost: AtomicU64::new(0),
            ended: AtomicBool::new(false),
            stopped: AtomicBool::new(false),
            interval,
            window,
            bounds: stack::bounds()?,
            hook,
            wall_timer: route.timer(libc::CLOCK_MONOTONIC)?,
            cpu_timer: route.timer(libc::CLOCK_THREAD_CPUTIME_ID)?,
            last_wall: AtomicU64::new(monotonic_nanos()),
            last_cpu: AtomicU64::new(signal::thread_cpu_nanos()),
            waited: AtomicU64::new(0),
            waits_in_a_row: AtomicU64::new(0),
        });
        route.lead_to(state.clone());
        let delay = state.window.start.saturating_sub(monotonic_nanos());
        state.wall_timer.repeat(interval.max(Duration::from_nanos(delay)));
        Ok((state, route))
    }

    /// Runs in the signal handler.
    pub fn on_signal(&self, context: &libc::ucontext_t) {
        let (now, was_parked) = (monotonic_nanos(), self.is_parked());
        if self.stopped.load(Acquire) || now >= self.window.end {
            return self.set_timers(Duration::ZERO, Duration::ZERO);
        }
        if self.last_wall.load(Relaxed) < self.window.start {
            // The delay is over, and none of it counts.
            self.elapsed(now);
            return self.set_timers(self.interval, Duration::ZERO);
        }
        let stack = Stack::new(context, &self.bounds);
        let verdict = pace::judge(
            &self.elapsed(now),
            self.interval.as_nanos() as u64,
            stack.system_call,
            was_parked,
        );
        self.waited.fetch_add(verdict.waited, Relaxed);
        if was_parked {
            self.set_timers(self.interval, Duration::ZERO);
        }
        if was_parked || verdict.ticks > 0 {
            self.waits_in_a_row.store(0, Relaxed);
        } else if verdict.waited > 0
            && self.waits_in_a_row.fetch_add(1, Relaxed) + 1 == WAITS_BEFORE_PARKING
        {
            self.set_timers(Duration::ZERO, self.interval);
        }
        if verdict.ticks > 0 {
            self.sample(&stack, now, verdict.ticks);
        }
    }

    /// Called on the thread, once no handler can reach this state any more.
    pub fn end(&self) {
        self.set_timers(Duration::ZERO, Duration::ZERO);
        let nanos = monotonic_nanos();
        let Elapsed { wall, cpu } = self.elapsed(nanos);
        let waited_nanos =
            self.waited.load(Relaxed) + if self.is_parked() { wall.saturating_sub(cpu) } else { 0 };
        if let Some(draft) = self.ring.draft(0) {
            draft.publish(Entry { nanos, waited_nanos, ..Entry::default() }.into());
        }
        self.ended.store(true, Release);
    }

    fn sample(&self, stack: &Stack, nanos: u64, ticks: u64) {
        let Some(draft) = self.ring.draft(Sample::MAX_FRAMES) else {
            self.lost.fetch_add(ticks, Relaxed);
            return;
        };
        let mut sample = Sample {
            state: VmState::from_number(self.vm_state.load(Relaxed)),
            top_of_stack: stack.read(stack.sp()).map(CodeAddr),
            callback: None,
            log_position: None,
            draft,
        };
        self.hook.fill(stack, &mut sample);
        let Sample { state, top_of_stack, callback, log_position, draft } = sample;
        let (pc, waited_nanos) = (stack.pc(), self.waited.swap(0, Relaxed));
        draft.publish(
            Entry { nanos, waited_nanos, ticks, pc, state, top_of_stack, callback, log_position }
                .into(),
        );
    }

    fn elapsed(&self, now: u64) -> Elapsed {
        let cpu = signal::thread_cpu_nanos();
        Elapsed {
            wall: now.saturating_sub(self.last_wall.swap(now, Relaxed)),
            cpu: cpu.saturating_sub(self.last_cpu.swap(cpu, Relaxed)),
        }
    }

    fn is_parked(&self) -> bool {
        self.waits_in_a_row.load(Relaxed) >= WAITS_BEFORE_PARKING
    }

    fn set_timers(&self, wall: Duration, cpu: Duration) {
        self.wall_timer.repeat(wall);
        self.cpu_timer.repeat(cpu);
    }
}

impl From<Entry> for Head {
    fn from(entry: Entry) -> Self {
        let Entry { nanos, waited_nanos, ticks, pc, state, top_of_stack, callback, log_position } =
            entry;
        let [top_of_stack, callback] =
            [top_of_stack, callback].map(|address| address.unwrap_or_default().0);
        let position = log_position.unwrap_or(NO_POSITION);
        [nanos, waited_nanos, ticks, pc.0, state.number().into(), top_of_stack, callback, position]
    }
}

impl From<Head> for Entry {
    fn from(
        [nanos, waited_nanos, ticks, pc, state, top_of_stack, callback, position]: Head,
    ) -> Self {
        let [top_of_stack, callback] =
            [top_of_stack, callback].map(|word| (word != 0).then_some(CodeAddr(word)));
        let (pc, state) = (CodeAddr(pc), VmState::from_number(state as u8));
        let log_position = (position != NO_POSITION).then_some(position);
        Self { nanos, waited_nanos, ticks, pc, state, top_of_stack, callback, log_position }
    }
}

impl fmt::Debug for ThreadState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadState").field("id", &self.id).finish_non_exhaustive()
    }
}
