//! From ticks to named stacks, and on to both forms of flame chart.

use std::io;
use std::sync::Arc;

use super::profile::Profile;
use super::stacks::Stacks;
use super::track::{Topic, Track};
use crate::event::{CodeAddr, Tick, VmState};
use crate::trace::code_index::{CodeIndex, Frame};
use crate::trace::{Arg, Phase};

pub(super) type NativeNames<'h> = dyn FnMut(CodeAddr) -> Option<String> + Send + 'h;

/// After this many intervals without a tick, the thread is taken to have been idle.
const GAP_INTERVALS: u64 = 20;
// DevTools knows these names.
const IDLE: &str = "(idle)";
const GARBAGE_COLLECTOR: &str = "(garbage collector)";
const PROGRAM: &str = "(program)";

#[derive(Default)]
pub(super) struct Samples {
    profile: Profile,
    stacks: Stacks,
    /// The time of the sample that is still taken to be running.
    running_since: Option<u64>,
}

impl Samples {
    pub(super) fn add(
        &mut self,
        stack: &[Arc<Frame>],
        time: u64,
        interval: u64,
        track: &mut Track<'_>,
    ) -> io::Result<()> {
        let is_gap = |last| time.saturating_sub(last) / GAP_INTERVALS > interval;
        if self.running_since.is_some_and(is_gap) {
            self.pause(interval, track)?;
        }
        self.running_since = Some(time);
        if track.wants(Topic::Profile) {
            self.profile.add(stack, time, track)?;
        }
        if track.wants(Topic::Stacks) { self.stacks.add(stack, time, track) } else { Ok(()) }
    }

    /// Lets the latest sample last one interval, and not until the next tick.
    pub(super) fn pause(&mut self, interval: u64, track: &mut Track<'_>) -> io::Result<()> {
        let Some(end) = self.running_since.take().map(|last| last.saturating_add(interval)) else {
            return Ok(());
        };
        if track.wants(Topic::Profile) {
            self.profile.add(&[Frame::named(IDLE)], end, track)?;
        }
        self.stacks.end_all(end, track)
    }

    pub(super) fn flush(&mut self, interval: u64, track: &mut Track<'_>) -> io::Result<()> {
        self.pause(interval, track)?;
        self.profile.flush(track)
    }
}

pub(super) fn report_lost(count: u64, time: Option<u64>, track: &mut Track<'_>) -> io::Result<()> {
    let topic = [Topic::Profile, Topic::Stacks].into_iter().find(|&topic| track.wants(topic));
    let Some(topic) = topic else { return Ok(()) };
    let event = track.event(topic, Phase::Instant, "samples lost", time);
    track.write(event.args(&[Arg::new("count", count)]))
}

/// Outermost first. Addresses that have no name are left out.
pub(super) fn stack_of(
    tick: &Tick<'_>,
    index: &CodeIndex,
    native_names: &mut NativeNames<'_>,
) -> Vec<Arc<Frame>> {
    if matches!(tick.state, VmState::Idle | VmState::IdleExternal) {
        return vec![Frame::named(IDLE)];
    }
    // The pc of a callback lies somewhere in the embedder, and its entry point says more.
    let pc = tick.callback.unwrap_or(tick.pc);
    let running = index.find(pc);
    let callers = tick.frames.iter().map(|&addr| (addr, index.find_call(addr)));

    // A function that called frameless code is found only at the top of the stack.
    let first_caller = callers.clone().next().and_then(|(_, place)| Some(place?.start));
    let skipped_caller = (tick.top_of_stack)
        .filter(|_| running.is_none_or(|place| !place.code.frame.is_function))
        .and_then(|addr| index.find_call(addr))
        .filter(|place| place.code.frame.is_function && Some(place.start) != first_caller)
        .map(|place| (place.start, Some(place)));

    let mut stack = Vec::new();
    for (addr, place) in [(pc, running)].into_iter().chain(skipped_caller).chain(callers) {
        match place {
            Some(place) => stack.extend(place.frames().cloned()),
            None => stack.extend(native_names(addr).map(Frame::named)),
        }
    }
    if tick.state == VmState::Gc {
        let callees = stack.iter().take_while(|frame| !frame.is_function).count();
        stack.insert(callees, Frame::named(GARBAGE_COLLECTOR));
    }
    if stack.is_empty() {
        stack.push(Frame::named(PROGRAM));
    }
    stack.reverse();
    stack
}
