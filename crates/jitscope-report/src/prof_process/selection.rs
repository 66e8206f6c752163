//! Which ticks count.

use std::ops::RangeInclusive;

use jitscope::Event;
use jitscope::event::{SpanPhase, Tick, VmState};

/// The ticks to look at.
pub struct Selection {
    /// This is in microseconds. Ticks outside it are not counted at all.
    pub range: RangeInclusive<f64>,
    /// The microseconds that each tick and timer record is taken to have added to later times.
    pub distortion: f64,
    /// Counts only the ticks between the program's readings of the clock.
    pub timed: Option<Timed>,
    /// Ticks that fail it are counted as excluded.
    pub filter: Option<Filter>,
}

/// The part of a run that its calls of `Date.now()` mark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timed {
    /// From the first to the last.
    FirstToLast,
    /// From the first to the second, the third to the fourth, and so on.
    Pairs,
}

/// What a tick must be.
pub enum Filter {
    /// In this state.
    State(VmState),
    /// In any state but idle.
    NotIdle,
    /// Under the runtime timer of this name.
    RuntimeTimer(String),
}

pub(super) struct Selector {
    selection: Selection,
    distortion: f64,
    clock_readings: u64,
    in_wanted_timer: bool,
    saw_timer: bool,
    saw_tick: bool,
}

impl Selector {
    pub fn new(selection: Selection) -> Self {
        Self {
            selection,
            distortion: 0.0,
            clock_readings: 0,
            in_wanted_timer: false,
            saw_timer: false,
            saw_tick: false,
        }
    }

    /// Returns whether the event closes a timed range, so that the ticks so far are sure to count.
    pub fn follow(&mut self, event: &Event<'_>) -> bool {
        match event {
            Event::Timer(timer) if timer.phase != SpanPhase::Instant => {
                self.distortion += self.selection.distortion;
            }
            Event::RuntimeTimer(name) => {
                self.saw_timer = true;
                self.in_wanted_timer = matches!(
                    &self.selection.filter, Some(Filter::RuntimeTimer(wanted)) if wanted == name
                );
            }
            Event::ClockRead(_) => {
                self.clock_readings += 1;
                return self.selection.timed.is_some();
            }
            _ => {}
        }
        false
    }

    /// Whether the ticks after the last reading of the clock count.
    pub fn keeps_the_last_ticks(&self) -> bool {
        self.selection.timed.is_none()
    }

    /// The tick's time in microseconds, less the distortion.
    pub fn time_in_range(&mut self, tick: &Tick<'_>) -> Option<f64> {
        self.saw_tick = true;
        match self.selection.timed {
            Some(Timed::FirstToLast) if self.clock_readings == 0 => return None,
            Some(Timed::Pairs) if self.clock_readings.is_multiple_of(2) => return None,
            _ => self.distortion += self.selection.distortion,
        }
        let micros = tick.time.unwrap_or_default().0 as f64 - self.distortion;
        self.selection.range.contains(&micros).then_some(micros)
    }

    pub fn includes(&self, state: VmState) -> bool {
        self.selection.filter.as_ref().is_none_or(|filter| match filter {
            Filter::State(wanted) => state == *wanted,
            Filter::NotIdle => state != VmState::Idle,
            Filter::RuntimeTimer(_) => self.in_wanted_timer,
        })
    }

    /// Why there can be nothing to show.
    pub fn note(&self) -> Option<String> {
        let note = if !self.saw_tick {
            "The log has no ticks: record it with node --prof."
        } else if self.selection.timed.is_some() && self.clock_readings < 2 {
            "A timed range needs two calls of Date.now() in a log recorded with --log-timer-events \
             (before Node 22, --log-internal-timer-events)."
        } else if matches!(self.selection.filter, Some(Filter::RuntimeTimer(_))) && !self.saw_timer
        {
            "The log has no active-runtime-timer records to filter by."
        } else {
            return None;
        };
        Some(note.into())
    }
}
