//! Charges ticks, waits and the collector's pauses to their stacks and costs.

use std::time::Duration;

use jitscope::event::{Tick, VmState, WaitSample};

use super::{Analyzer, Isolate};
use crate::costs::Thread;
use crate::event_loop::Sampled;
use crate::findings::USUAL_INTERVAL;
use crate::profile::Activity;
use crate::storm_kind::StormKind;

impl Analyzer {
    pub(super) fn tick(&mut self, tick: &Tick<'_>, thread: usize, now: Duration) {
        let Isolate { info, space, threads, pauses, .. } = self.isolate.get_or_insert_default();
        threads.get(thread).ticks += 1;
        let tick = &mut { *tick };
        tick.state = pauses.state_of(tick.state, now);
        info.lost_ticks = info.lost_ticks.saturating_add(tick.overflow.into());
        let charged = self.profile.add(tick, info.call_sites, space, &mut self.tables);
        let site = self.ics.time.charge(&charged, info.call_sites);
        let setback = self.deopts.charge(&charged);
        let (stack, activity) = (self.profile.stack(charged.top), charged.activity);
        let cost = self.costs.add_tick(&charged, stack, site, setback, &self.tables);
        let time = info.interval.unwrap_or(USUAL_INTERVAL);
        let sample =
            Sampled { at: now, time, cost, stack: charged.stack, activity, is_under_loader: false };
        self.host.add_sample(sample, stack.loading());
        if activity == Activity::Compiling {
            self.storms.note(StormKind::Code, charged.owner, 0);
        }
        if let Some(history) = &mut self.history {
            history.add_tick(&charged, cost.as_usize(), thread, now);
        }
    }

    /// The engine's own waits, as for its collector's threads, are not the program's doing.
    pub(super) fn wait(&mut self, sample: &WaitSample<'_>, thread: usize, now: Duration) {
        let Isolate { space, .. } = self.isolate.get_or_insert_default();
        if [VmState::Js, VmState::External, VmState::AtomicsWait].contains(&sample.tick.state) {
            let top = self.profile.locate(&sample.tick, space, &mut self.tables);
            let thread = Thread(self.finished_isolates.len() + thread);
            let (stack, time, activity) =
                (self.profile.stack(top), sample.duration, Activity::Idle);
            let cost = self.costs.add_wait(stack, time, thread, &self.tables);
            let sample = Sampled {
                at: now,
                time,
                cost,
                stack: stack.callers(),
                activity,
                is_under_loader: false,
            };
            self.host.add_sample(sample, stack.loading());
        }
    }

    /// A pause stops every thread but counts once, for the one that ran last before it.
    pub(super) fn add_pauses(&mut self, Isolate { info, threads, pauses, .. }: &mut Isolate) {
        let range = self.range.from.unwrap_or_default()..self.range.to.unwrap_or(Duration::MAX);
        let mut ticks = pauses.missing_ticks(info.interval.unwrap_or_default(), range);
        ticks.retain(|&(_, thread)| threads.counts(Some(thread)));
        info.pause_ticks = ticks.len() as u64;
        for (time, thread) in ticks {
            let stopped = threads.get(thread);
            (stopped.ticks, stopped.last_seen) = (stopped.ticks + 1, stopped.last_seen.max(time));
            let charged = self.profile.add_pause(&mut self.tables);
            let cost = self.costs.add_tick(
                &charged,
                self.profile.stack(charged.top),
                None,
                None,
                &self.tables,
            );
            self.history
                .iter_mut()
                .for_each(|history| history.add_tick(&charged, cost.as_usize(), thread, time));
        }
    }
}
