//! The collections that a VM reports as spans, for a VM whose ticks do not show them.
//!
//! A tick that falls in a pause is the collector's. Where the collector has threads of its own and
//! the sampled ones wait for it, there are no such ticks, and the pause's length stands in.

use std::ops::Range;
use std::time::Duration;

use jitscope::event::{SpanPhase, VmState};

/// Only damage gives more: it is over an hour of pauses at the usual rate.
const MAX_MADE_UP_TICKS: usize = 4_000_000;

#[derive(Default)]
pub(crate) struct Pauses {
    /// In order, and without overlap. The last has not ended while `depth` is above zero.
    list: Vec<Pause>,
    depth: u32,
    /// The VM marks its ticks itself, and they are the better measure.
    is_sampled: bool,
    pub is_sampling: bool,
    latest_tick: (Duration, usize),
}

struct Pause {
    time: Range<Duration>,
    ticks: u64,
    /// The time and the thread of the last tick before it.
    interrupted: (Duration, usize),
}

impl Pauses {
    pub fn add(&mut self, phase: SpanPhase, now: Duration) {
        match (phase, self.list.last_mut()) {
            (SpanPhase::Begin, _) if self.depth > 0 => self.depth = self.depth.saturating_add(1),
            (SpanPhase::Begin, last) if self.is_sampling => {
                let start = last.map_or(now, |last| now.max(last.time.end));
                self.list.push(Pause {
                    time: start..Duration::MAX,
                    ticks: 0,
                    interrupted: self.latest_tick,
                });
                self.depth = 1;
            }
            (SpanPhase::End, Some(last)) if self.depth > 0 => {
                self.depth -= 1;
                if self.depth == 0 {
                    last.time.end = now.max(last.time.start);
                }
            }
            _ => {}
        }
    }

    /// Ticks are reported late, so the pause that follows one may be known already.
    pub fn note_running(&mut self, thread: usize, now: Duration) {
        self.latest_tick = self.latest_tick.max((now, thread));
        let next = self.list.partition_point(|pause| pause.time.start < now);
        if let Some(pause) = self.list.get_mut(next) {
            pause.interrupted = pause.interrupted.max((now, thread));
        }
    }

    /// What a tick with this state was really spent on. A thread outside the VM runs on in a pause.
    pub fn state_of(&mut self, state: VmState, now: Duration) -> VmState {
        self.is_sampled |= state == VmState::Gc;
        let is_stopped = !self.is_sampled
            && matches!(
                state,
                VmState::Js | VmState::Interpreter | VmState::InlineCache | VmState::Other
            );
        let begun = self.list.partition_point(|pause| pause.time.start <= now);
        match self.list[..begun].last_mut().filter(|last| is_stopped && now < last.time.end) {
            Some(pause) => {
                pause.ticks += 1;
                VmState::Gc
            }
            None => state,
        }
    }

    /// The time and the thread of each tick that the pauses within `range` lack.
    pub fn missing_ticks(
        &self,
        interval: Duration,
        range: Range<Duration>,
    ) -> Vec<(Duration, usize)> {
        let (mut times, mut owed, mut interrupted) = (Vec::new(), 0.0, (Duration::ZERO, 0));
        let ended = &self.list[..self.list.len() - usize::from(self.depth > 0)];
        for pause in ended.iter().filter(|_| !self.is_sampled && !interval.is_zero()) {
            // No tick may have fallen between two pauses.
            interrupted = pause.interrupted.max(interrupted);
            let start = pause.time.start.max(range.start);
            let length = pause.time.end.min(range.end).saturating_sub(start);
            // Pauses that are shorter than the interval add up.
            owed = (owed + length.div_duration_f64(interval) - pause.ticks as f64).max(-1.0);
            let count = (owed as usize).min(MAX_MADE_UP_TICKS - times.len()) as u32;
            times.extend((0..count).map(|index| (start + length / count * index, interrupted.1)));
            owed -= f64::from(count);
        }
        times
    }
}
