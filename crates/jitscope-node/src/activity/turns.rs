//! Divides a thread's time into turns of its event loop, and those into work for requests.
//!
//! A task is one callback with its microtasks. It is a request's if that begins, resumes or ends in
//! it. So a step between two awaits is nobody's, unless async hooks say whose it is.

use std::time::Duration;

use jitscope::Event;
use jitscope::event::{LoopWatch, Request, RequestWork, Response, Turn};

use super::Clock;

const MILLISECOND: u64 = 1_000_000;
/// Shorter turns are only added up, since there can be a million in a second.
const SHORT_TURN: u64 = MILLISECOND;
/// A loop that is busy for less than this has kept nothing waiting.
const BACKLOG: u64 = 10 * MILLISECOND;
/// Connections are accepted one in a turn, so those that a long turn held up come for a while after.
const AFTERMATH: u64 = 200 * MILLISECOND;
/// Only a sampler's thread that is stuck lets this many pile up, and it then reports lost ticks.
const MOST_STEPS: usize = 1 << 17;

/// The monotonic clock, and the loop's idle time, in nanoseconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub now: u64,
    pub idle: u64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Step {
    Plain(Event<'static>),
    /// With its method and path.
    Request(Request<'static>, String, String),
}

pub(super) struct Turns {
    clock: Clock,
    steps: Vec<Step>,
    /// When the loop last began to poll. `None` until it runs.
    polled: Option<Moment>,
    last_turn: u64,
    last_long_turn_end: u64,
    short_turns: Option<Turn>,
    task_start: u64,
    work: Option<Work>,
}

struct Work {
    id: u32,
    start: u64,
    backlog: u64,
    answered: Option<u64>,
}

impl Step {
    pub fn as_event(&self) -> Event<'_> {
        match self {
            Self::Plain(event) => *event,
            Self::Request(it, method, path) => {
                Request::new(it.id, it.time, method, path).queued(it.queued).into()
            }
        }
    }
}

impl Turns {
    pub fn new(clock: Clock) -> Self {
        Self {
            clock,
            steps: Vec::new(),
            polled: None,
            last_turn: 0,
            last_long_turn_end: 0,
            short_turns: None,
            task_start: 0,
            work: None,
        }
    }

    pub fn start(&mut self, at: Moment) {
        self.watch(at, true);
    }

    /// For a loop that is already running.
    pub fn join(&mut self, at: Moment) {
        self.watch(at, false);
    }

    pub fn end_turn(&mut self, at: Moment) {
        self.start(at);
        self.end_task(at.now);
        let start = self.turn_start(at);
        (self.polled, self.last_turn) = (Some(at), at.now - start);
        if self.last_turn >= BACKLOG {
            self.last_long_turn_end = at.now;
        }
        let turn = self.turn(start, at.now, 1);
        if self.last_turn >= SHORT_TURN {
            self.report_short_turns(at.now);
            self.push(at.now, turn);
        } else if let Some(sum) = &mut self.short_turns {
            (sum.duration, sum.count) = (sum.duration + turn.duration, sum.count + 1);
        } else {
            self.short_turns = Some(turn);
        }
    }

    pub fn end_task(&mut self, now: u64) {
        self.task_start = now;
        let Some(Work { id, start, backlog, answered }) = self.work.take() else { return };
        let work =
            RequestWork::new(id, self.clock.timestamp(start), nanos(now.saturating_sub(start)));
        self.push(now, work.backlog(nanos(backlog)));
        if let Some(time) = answered {
            self.push(now, Response::new(id, self.clock.timestamp(time)));
        }
    }

    /// `age` asks the system how long ago the request came.
    pub fn begin_request(
        &mut self,
        id: u32,
        method: String,
        path: String,
        at: Moment,
        age: impl FnOnce() -> Option<u64>,
    ) {
        self.resume_request(Some(id), at);
        let Some(Work { start, backlog, .. }) = self.work else { return };
        let may_have_waited = backlog > 0 || at.now - self.last_long_turn_end < AFTERMATH;
        let age = may_have_waited.then(age).flatten().unwrap_or(0);
        let queued = Some(age.saturating_sub(at.now - start)).filter(|&it| it >= BACKLOG);
        let request = Request::new(id, self.clock.timestamp(start), "", "");
        if self.takes(at.now) {
            self.steps.push(Step::Request(
                request.queued(nanos(queued.unwrap_or(0))),
                method,
                path,
            ));
        }
    }

    /// With `None`, what follows is no request's.
    pub fn resume_request(&mut self, id: Option<u32>, at: Moment) {
        if id.is_none() || self.work.as_ref().is_some_and(|work| Some(work.id) != id) {
            self.end_task(at.now);
        }
        let Some(id) = id.filter(|_| self.work.is_none()) else { return };
        let turn_start = self.turn_start(at);
        let start = self.task_start.max(turn_start);
        let has_waited =
            self.polled.is_some_and(|it| at.idle.saturating_sub(it.idle) >= SHORT_TURN);
        let busy = start - turn_start + if has_waited { 0 } else { self.last_turn };
        self.work = Some(Work {
            id,
            start,
            backlog: if busy >= BACKLOG { busy } else { 0 },
            answered: None,
        });
    }

    pub fn end_request(&mut self, id: u32, at: Moment) {
        // What ran since another request was answered has led up to this answer.
        if let Some(answered) = self.work.as_ref().and_then(|work| work.answered) {
            self.end_task(answered);
        }
        self.resume_request(Some(id), at);
        self.work.iter_mut().for_each(|work| work.answered = Some(at.now));
    }

    /// A long turn that is still under way is reported too, since the process may not outlive it.
    pub fn take_steps(&mut self, at: Moment) -> Vec<Step> {
        self.report_short_turns(at.now);
        let start = self.turn_start(at);
        if at.now - start >= BACKLOG {
            if let Some(Work { id, start, backlog, .. }) =
                self.work.as_mut().filter(|it| it.start < at.now)
            {
                let so_far =
                    RequestWork::new(*id, self.clock.timestamp(*start), nanos(at.now - *start));
                let so_far = so_far.backlog(nanos(std::mem::take(backlog)));
                *start = at.now;
                self.push(at.now, so_far);
            }
            self.push(at.now, self.turn(start, at.now, 0));
        }
        std::mem::take(&mut self.steps)
    }

    fn watch(&mut self, at: Moment, is_starting: bool) {
        if self.polled.is_none() {
            self.polled = Some(at);
            let watch = LoopWatch::new(self.clock.timestamp(at.now)).is_starting(is_starting);
            self.steps.push(Step::Plain(watch.into()));
        }
    }

    fn turn_start(&self, at: Moment) -> u64 {
        self.polled.map_or(at.now, |it| it.now + at.idle.saturating_sub(it.idle)).min(at.now)
    }

    /// Only its part within the window counts.
    fn turn(&self, start: u64, end: u64, count: u32) -> Turn {
        let start = start.max(self.clock.window.start);
        Turn::new(self.clock.timestamp(start), nanos(end.saturating_sub(start)), count)
    }

    fn report_short_turns(&mut self, now: u64) {
        self.short_turns.take().into_iter().for_each(|sum| self.push(now, sum));
    }

    fn push(&mut self, now: u64, event: impl Into<Event<'static>>) {
        if self.takes(now) {
            self.steps.push(Step::Plain(event.into()));
        }
    }

    fn takes(&self, now: u64) -> bool {
        now >= self.clock.window.start && self.steps.len() < MOST_STEPS
    }
}

fn nanos(count: u64) -> Duration {
    Duration::from_nanos(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(now: u64, idle: u64) -> Moment {
        Moment { now: now * MILLISECOND, idle: idle * MILLISECOND }
    }

    fn in_words(steps: &[Step]) -> Vec<String> {
        let words = |step: &Step| match step.as_event() {
            Event::LoopTurned(it) => {
                format!("turn {} {:?} ×{}", it.start.0 / 1000, it.duration, it.count)
            }
            Event::RequestReceived(it) => format!("request {} after {:?}", it.id, it.queued),
            Event::RequestServed(it) => {
                format!("work {} {:?} after {:?}", it.id, it.duration, it.backlog)
            }
            Event::RequestAnswered(it) => format!("answer {}", it.id),
            _ => "start".into(),
        };
        steps.iter().map(words).collect()
    }

    #[test]
    fn a_task_is_of_the_request_that_begins_or_ends_in_it() {
        let mut turns = Turns::new(Clock { window: 0..u64::MAX, origin_nanos: 0 });
        turns.end_turn(at(1000, 0));
        turns.begin_request(1, "GET".into(), "/".into(), at(1101, 100), || {
            panic!("nothing was busy")
        });
        turns.end_task(1102 * MILLISECOND);
        // A task of nobody's, and then one that works before it answers.
        turns.end_task(1122 * MILLISECOND);
        turns.end_request(1, at(1172, 100));
        turns.end_turn(at(1173, 100));
        turns.begin_request(2, "GET".into(), "/".into(), at(1174, 100), || Some(41 * MILLISECOND));
        let expected = [
            "start",
            "request 1 after 0ns",
            "work 1 2ms after 0ns",
            "work 1 51ms after 22ms",
            "answer 1",
            "turn 1000 0ns ×1",
            "turn 1100 73ms ×1",
            "request 2 after 40ms",
            "work 2 27ms after 73ms",
            "turn 1173 27ms ×0",
        ];
        assert_eq!(in_words(&turns.take_steps(at(1200, 100))), expected);
    }
}
