//! Follows one thread after another, and holds only the samples of the turn that is under way.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use jitscope::event::Request;

use super::routes::Routes;
use super::sampled::Sampled;
use super::stalls::{Draft, Work};
use super::{EventLoops, MAX_STALLS};
use crate::profile::Activity;

/// The news that a loop is watched comes a little after its first samples.
const SAMPLES_BEFORE_WATCH: usize = 1024;
/// ES modules load over many turns. After this long without one, the program has loaded.
const LOADING_PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct LoopTable {
    loops: EventLoops,
    drafts: Vec<Draft>,
    routes: Routes,
    thread: Thread,
}

#[derive(Default)]
struct Thread {
    is_watched: bool,
    is_serving: bool,
    samples: VecDeque<Sampled>,
    work: VecDeque<Work>,
    unfinished: Option<Range<Duration>>,
    /// When the program had loaded, as far as is known. It had before an attached recording.
    loaded_at: Option<Duration>,
    has_es_modules: bool,
}

impl LoopTable {
    pub fn new(least_stall: Duration) -> Self {
        let loops = EventLoops { least_stall, ..EventLoops::default() };
        Self { loops, drafts: Vec::new(), routes: Routes::default(), thread: Thread::default() }
    }

    #[inline]
    pub fn add_sample(&mut self, sample: Sampled) {
        let Thread { samples, is_watched, is_serving, .. } = &mut self.thread;
        if !*is_watched && samples.len() == SAMPLES_BEFORE_WATCH {
            samples.pop_front();
        }
        samples.push_back(sample);
        self.loops.serving_ticks += u64::from(*is_serving && sample.activity.is_program_time());
    }

    pub fn watch(&mut self, now: Duration, is_starting: bool) {
        (self.loops.are_watched, self.thread.is_watched) = (true, true);
        self.thread.loaded_at = self.thread.loaded_at.max(Some(now)).filter(|_| is_starting);
    }

    pub fn add_es_module(&mut self, now: Duration) {
        if !self.thread.is_watched || self.thread.may_be_loading(now) {
            self.thread.loaded_at = self.thread.loaded_at.max(Some(now));
            self.thread.has_es_modules = true;
        }
    }

    /// `counted` is the part of the run that is looked at.
    pub fn add_turn(
        &mut self,
        turn: Range<Duration>,
        count: u32,
        counted: &Range<Duration>,
        isolate: usize,
    ) {
        let thread = &mut self.thread;
        thread.unfinished = (count == 0).then(|| turn.clone());
        thread.forget_before(turn.start);
        if count == 0 {
            return;
        }
        let Some(turn) = thread.after_start_up(turn).filter(|it| counted.contains(&it.start))
        else {
            return;
        };
        thread.forget_before(turn.start);
        let length = turn.end - turn.start;
        self.loops.count_turns(count, length);
        if count > 1 {
            return;
        }
        let samples = thread.samples.iter().take_while(|it| it.at <= turn.end);
        let busy = samples.clone().filter(|it| it.activity != Activity::Logging).map(|it| it.time);
        self.loops.longest_busy_turn = self.loops.longest_busy_turn.max(length.min(busy.sum()));
        if length >= self.loops.least_stall {
            let work = thread.work.iter().take_while(|it| it.start < turn.end);
            self.loops.stall_count += 1;
            self.drafts.push(Draft::new(isolate, turn.clone(), samples, work));
            if self.drafts.len() == 2 * MAX_STALLS {
                self.drop_shortest();
            }
        }
    }

    pub fn add_request(&mut self, request: &Request<'_>, now: Duration) {
        if !std::mem::replace(&mut self.thread.is_serving, true) {
            let since = self.thread.samples.iter().filter(|it| it.at >= now);
            self.loops.serving_ticks +=
                since.filter(|it| it.activity.is_program_time()).count() as u64;
        }
        self.routes.receive(request, now);
    }

    pub fn add_work(&mut self, id: u32, time: Range<Duration>, backlog: Duration) {
        let samples = &self.thread.samples;
        let during = samples.range(samples.partition_point(|it| it.at < time.start)..);
        let during = during.take_while(|it| it.at < time.end);
        let ticks = during.filter(|it| it.activity.is_program_time()).count() as u64;
        let request: Option<Arc<str>> = self.routes.serve(id, &time, backlog, ticks);
        let (start, duration) = (time.start, time.end - time.start);
        self.thread.work.extend(request.map(|request| Work { id, request, start, duration }));
    }

    pub fn add_response(&mut self, id: u32, now: Duration, is_counted: bool) {
        self.routes.answer(id, now, is_counted);
    }

    /// Returns when the thread's program had loaded, if its loop started within the recording.
    pub fn end_thread(&mut self, counted: &Range<Duration>, isolate: usize) -> Option<Duration> {
        if let Some(turn) = self.thread.unfinished.take() {
            self.add_turn(turn, 1, counted, isolate);
        }
        self.routes.give_up_on_all();
        let thread = std::mem::take(&mut self.thread);
        thread.loaded_at.filter(|_| thread.is_watched)
    }

    /// The stalls are left for the caller to explain. `interval` is the time that a tick stands for.
    pub fn finish(mut self, interval: Duration) -> (EventLoops, Vec<Draft>) {
        self.drop_shortest();
        (self.loops.routes, self.loops.unanswered) = self.routes.finish(interval);
        (self.loops, self.drafts)
    }

    fn drop_shortest(&mut self) {
        self.drafts.sort_by_key(|draft| std::cmp::Reverse(draft.duration()));
        self.drafts.truncate(MAX_STALLS);
    }
}

impl Thread {
    fn may_be_loading(&self, now: Duration) -> bool {
        !self.is_serving && self.loaded_at.is_some_and(|it| now < it.saturating_add(LOADING_PAUSE))
    }

    /// What is left of a turn once ES modules have loaded. A timer that is due runs in that same turn.
    fn after_start_up(&mut self, turn: Range<Duration>) -> Option<Range<Duration>> {
        let Some(mut loaded_at) = self.loaded_at.filter(|_| self.has_es_modules) else {
            return Some(turn);
        };
        if self.may_be_loading(turn.start) {
            loaded_at = loaded_at.max(self.end_of_loading(&turn).unwrap_or_default());
            self.loaded_at = Some(loaded_at);
        }
        (loaded_at <= turn.start || loaded_at < turn.end)
            .then(|| loaded_at.max(turn.start)..turn.end)
    }

    /// The first sample after the turn's last one under a loader, if loading is most of what came before.
    fn end_of_loading(&self, turn: &Range<Duration>) -> Option<Duration> {
        let in_turn = self.samples.partition_point(|it| it.at <= turn.end);
        let count = 1 + self.samples.range(..in_turn).rposition(|it| it.is_under_loader)?;
        let loading = self.samples.range(..count).filter(|it| it.is_under_loader).count();
        let next = self.samples.range(count..in_turn).next();
        (loading * 2 > count).then(|| next.map_or(turn.end, |it| it.at))
    }

    fn forget_before(&mut self, time: Duration) {
        self.samples.drain(..self.samples.partition_point(|it| it.at < time));
        while self.work.pop_front_if(|it| it.start + it.duration <= time).is_some() {}
    }
}
