//! One sampled thread: what its signal handler does, and what that leaves for the collector.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::time::Duration;
use std::{fmt, io};

use jitscope_core::clock::monotonic_nanos;
use jitscope_core::event::{CodeAddr, VmState};

use super::pace::{self, Elapsed};
use super::ring::{HEAD_WORDS, Head, Ring};
use super::system::{self, Registers, Registration, SystemCall, Timers};
use super::{Hook, Sample, Stack};

/// After this many signals in a row find the thread blocked, they stop until it runs again.
const WAITS_BEFORE_PARKING: u64 = 10;
/// Where waits are sampled, they come this many intervals apart instead.
const PARKED_SLOWDOWN: u32 = 10;
/// A sample that took longer was put off the CPU.
const LONGEST_REST_NANOS: u64 = 2_000_000;
const NO_POSITION: u64 = u64::MAX;

pub(super) struct ThreadState {
    pub id: u32,
    pub vm_state: AtomicU8,
    pub ring: Ring,
    pub lost: AtomicU64,
    /// The thread writes no more entries.
    pub ended: AtomicBool,
    /// Zero while no samples are wanted.
    interval_nanos: AtomicU64,
    /// Another thread has started the timer, and the handler has not seen that yet.
    resumed: AtomicBool,
    /// When to sample, on the monotonic clock.
    window: Range<u64>,
    wait_stacks: bool,
    bounds: Range<u64>,
    hook: Box<dyn Hook>,
    /// The thread is reporting an event, which a plain run would not.
    is_in_jitscope: Arc<AtomicBool>,
    timers: Timers,
    /// Only the handler touches the rest, until the thread ends.
    last_wall: AtomicU64,
    last_cpu: AtomicU64,
    waited: AtomicU64,
    waits_in_a_row: AtomicU64,
    times_blocked: AtomicU64,
    /// Signals before this time take no sample.
    rests_until: AtomicU64,
}

/// A wait, if there was one, and then one sample that stands for `ticks` ticks and for
/// `blocked_micros` of waiting.
#[derive(Default)]
pub(super) struct Entry {
    pub nanos: u64,
    pub waited_nanos: u64,
    pub ticks: u64,
    pub blocked_micros: u64,
    pub pc: CodeAddr,
    pub state: VmState,
    pub top_of_stack: Option<CodeAddr>,
    pub callback: Option<CodeAddr>,
    pub log_position: Option<u64>,
    pub is_complete: bool,
}

impl ThreadState {
    pub fn new(
        ring_samples: u32,
        window: Range<u64>,
        wait_stacks: bool,
        hook: Box<dyn Hook>,
    ) -> io::Result<(Arc<Self>, Registration)> {
        let (mut registration, timers) = system::interrupts()?;
        let samples = ring_samples as usize;
        let state = Arc::new(Self {
            id: jitscope_core::internal::thread_id(),
            vm_state: AtomicU8::new(VmState::Js.number()),
            ring: Ring::with_room_for(samples * (1 + HEAD_WORDS + Sample::MAX_FRAMES / 2)),
            lost: AtomicU64::new(0),
            ended: AtomicBool::new(false),
            interval_nanos: AtomicU64::new(0),
            resumed: AtomicBool::new(false),
            window,
            wait_stacks,
            bounds: system::stack_bounds()?,
            hook,
            is_in_jitscope: jitscope_core::internal::OwnWork::flag(),
            last_wall: AtomicU64::new(monotonic_nanos()),
            last_cpu: AtomicU64::new(timers.cpu_nanos()),
            timers,
            waited: AtomicU64::new(0),
            waits_in_a_row: AtomicU64::new(0),
            rests_until: AtomicU64::new(0),
            times_blocked: AtomicU64::new(0),
        });
        let sampled = state.clone();
        registration.set_handler(move |registers| sampled.on_signal(registers));
        Ok((state, registration))
    }

    /// Called on the thread, when it is new.
    pub fn start(&self, interval: Duration) {
        self.interval_nanos.store(interval.as_nanos() as u64, SeqCst);
        self.await_first_signal();
    }

    /// Called on any thread.
    pub fn resume(&self, interval: Duration) {
        // A sample that was under way at the pause belongs to no profile.
        self.ring.drain(&mut Vec::new(), drop, |_, _| ());
        self.interval_nanos.store(interval.as_nanos() as u64, SeqCst);
        self.resumed.store(true, SeqCst);
        self.await_first_signal();
    }

    /// Called on any thread. If a handler starts a timer meanwhile, the next one stops it.
    pub fn pause(&self) {
        self.interval_nanos.store(0, SeqCst);
        self.set_timers(Duration::ZERO, Duration::ZERO);
    }

    /// Runs while the thread stands still. On Windows, that is what a signal means here.
    fn on_signal(&self, registers: &Registers) {
        self.step(registers);
        // The step may have stopped the timer that `resume` had just started.
        if self.resumed.load(SeqCst) {
            self.await_first_signal();
        }
    }

    fn step(&self, registers: &Registers) {
        let (now, was_parked) = (monotonic_nanos(), self.is_parked());
        let (resumed, interval) = (self.resumed.swap(false, SeqCst), self.interval());
        if interval.is_zero() || now >= self.window.end {
            return self.set_timers(Duration::ZERO, Duration::ZERO);
        }
        if resumed || self.last_wall.load(Relaxed) < self.window.start {
            // The pause or delay is over, and none of it counts.
            self.elapsed(now);
            self.waited.store(0, Relaxed);
            self.waits_in_a_row.store(0, Relaxed);
            return self.set_timers(interval, Duration::ZERO);
        }
        if now < self.rests_until.load(Relaxed) {
            return;
        }
        let stack = Stack::new(registers, &self.bounds);
        let parked_interval = interval * if self.wait_stacks { PARKED_SLOWDOWN } else { 0 };
        if was_parked && self.wait_stacks && stack.system_call() == Some(SystemCall::Interrupted) {
            return self.sample(&stack, now, 0, parked_interval);
        }
        let verdict = pace::judge(
            &self.elapsed(now),
            interval.as_nanos() as u64,
            stack.system_call(),
            was_parked,
        );
        self.waited.fetch_add(verdict.waited, Relaxed);
        if was_parked {
            self.set_timers(interval, Duration::ZERO);
        }
        if was_parked || verdict.ticks > 0 {
            self.waits_in_a_row.store(0, Relaxed);
        } else if verdict.waited > 0
            && self.waits_in_a_row.fetch_add(1, Relaxed) + 1 == WAITS_BEFORE_PARKING
        {
            self.set_timers(parked_interval, interval);
        }
        let is_blocked = self.wait_stacks && self.has_blocked_in(&stack) && !was_parked;
        let blocked = Duration::from_nanos(if is_blocked { verdict.waited } else { 0 });
        if verdict.ticks > 0 || !blocked.is_zero() {
            self.sample(&stack, now, verdict.ticks, blocked);
        }
    }

    /// A thread can also lose the CPU to another at the end of a system call, which is no wait.
    fn has_blocked_in(&self, stack: &Stack) -> bool {
        stack.system_call().is_some_and(|call| match self.timers.times_blocked() {
            Some(times) => self.times_blocked.swap(times, Relaxed) != times,
            None => call == SystemCall::Interrupted,
        })
    }

    /// Called on the thread, once no handler can reach this state any more.
    pub fn end(&self) {
        self.set_timers(Duration::ZERO, Duration::ZERO);
        let nanos = monotonic_nanos();
        let Elapsed { wall, cpu } = self.elapsed(nanos);
        let waited_nanos =
            self.waited.load(Relaxed) + if self.is_parked() { wall.saturating_sub(cpu) } else { 0 };
        let is_sampled = !self.interval().is_zero() && !self.resumed.load(SeqCst);
        if is_sampled && let Some(draft) = self.ring.draft(0) {
            draft.publish(Entry { nanos, waited_nanos, ..Entry::default() }.into());
        }
        self.ended.store(true, Release);
    }

    fn sample(&self, stack: &Stack, nanos: u64, ticks: u64, blocked: Duration) {
        let Some(draft) = self.ring.draft(Sample::MAX_FRAMES) else {
            self.lost.fetch_add(ticks, Relaxed);
            return;
        };
        let mut sample = Sample {
            state: VmState::from_number(self.vm_state.load(Relaxed)),
            top_of_stack: stack.leaf_return_address(),
            callback: None,
            log_position: None,
            is_idle: false,
            is_complete: false,
            draft,
        };
        self.hook.fill(stack, &mut sample);
        // A deep stack can take longer than the interval, and the thread would then never run again.
        let end = monotonic_nanos();
        self.rests_until.store(end + end.saturating_sub(nanos).min(LONGEST_REST_NANOS), Relaxed);
        let Sample { state, top_of_stack, callback, log_position, is_idle, is_complete, draft } =
            sample;
        let state = if self.is_in_jitscope.load(Relaxed) { VmState::Logging } else { state };
        if is_idle && ticks == 0 {
            return;
        }
        // A wait that goes on is reported whole, when it ends.
        let waited_nanos = if ticks > 0 { self.waited.swap(0, Relaxed) } else { 0 };
        let (pc, blocked_micros) =
            (stack.pc(), if is_idle { 0 } else { blocked.as_micros() as u64 });
        let entry = Entry {
            nanos,
            waited_nanos,
            ticks,
            blocked_micros,
            pc,
            state,
            top_of_stack,
            callback,
            log_position,
            is_complete,
        };
        draft.publish(entry.into());
    }

    fn elapsed(&self, now: u64) -> Elapsed {
        let cpu = self.timers.cpu_nanos();
        Elapsed {
            wall: now.saturating_sub(self.last_wall.swap(now, Relaxed)),
            cpu: cpu.saturating_sub(self.last_cpu.swap(cpu, Relaxed)),
        }
    }

    fn interval(&self) -> Duration {
        Duration::from_nanos(self.interval_nanos.load(SeqCst))
    }

    fn await_first_signal(&self) {
        let delay = self.window.start.saturating_sub(monotonic_nanos());
        self.timers.set_wall(self.interval().max(Duration::from_nanos(delay)));
    }

    fn is_parked(&self) -> bool {
        self.waits_in_a_row.load(Relaxed) >= WAITS_BEFORE_PARKING
    }

    fn set_timers(&self, wall: Duration, cpu: Duration) {
        self.timers.set_wall(wall);
        self.timers.set_cpu(cpu);
    }
}

impl From<Entry> for Head {
    fn from(entry: Entry) -> Self {
        let Entry { nanos, waited_nanos, ticks, blocked_micros, pc, state, .. } = entry;
        let [top_of_stack, callback] =
            [entry.top_of_stack, entry.callback].map(|address| address.unwrap_or_default().0);
        let position = entry.log_position.unwrap_or(NO_POSITION);
        let blocked_and_state = blocked_micros << u16::BITS
            | u64::from(u16::from_le_bytes([state.number(), entry.is_complete.into()]));
        [nanos, waited_nanos, ticks, pc.0, blocked_and_state, top_of_stack, callback, position]
    }
}

impl From<Head> for Entry {
    fn from(head: Head) -> Self {
        let [nanos, waited_nanos, ticks, pc, blocked_and_state, top, callback, position] = head;
        let address = |word: u64| (word != 0).then_some(CodeAddr(word));
        Self {
            nanos,
            waited_nanos,
            ticks,
            blocked_micros: blocked_and_state >> u16::BITS,
            is_complete: (blocked_and_state >> u8::BITS) as u8 != 0,
            pc: CodeAddr(pc),
            state: VmState::from_number(blocked_and_state as u8),
            top_of_stack: address(top),
            callback: address(callback),
            log_position: (position != NO_POSITION).then_some(position),
        }
    }
}

impl fmt::Debug for ThreadState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadState").field("id", &self.id).finish_non_exhaustive()
    }
}
