//! One thread's samples, in both forms of flame chart.

use std::io;
use std::sync::Arc;

use super::profile::Profile;
use super::stacks::Stacks;
use super::track::{Topic, Track};
use crate::code_index::Frame;
use crate::{Arg, Phase};

/// After this many intervals without a tick, the thread is taken to have been idle.
const GAP_INTERVALS: u64 = 20;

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
            self.profile.add(&[Frame::idle()], end, track)?;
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
