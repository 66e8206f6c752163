//! Gathers the samples between `Profiler.start` and `Profiler.stop`.

use std::io;
use std::sync::Arc;

use jitscope_core::clock::{Timestamp, origin_nanos};
use jitscope_core::event::{Tick, Wait};
use jitscope_core::internal::AddrKind;
use jitscope_trace::internal::{self, CodeIndex, Frame, NodeId};
use serde_json::Value;

/// This is over half an hour at the usual rate. The rest of a longer profile is one sample that
/// says so.
const MAX_SAMPLES: usize = 1 << 21;

pub(super) struct CpuProfile(internal::CpuProfile);

impl CpuProfile {
    pub fn starting_at(start: Timestamp) -> Self {
        Self(internal::CpuProfile::starting_at(micros(start)))
    }

    pub fn add_tick(&mut self, tick: &Tick<'_>, code: &CodeIndex) {
        let time = micros(tick.time.unwrap_or_else(Timestamp::now));
        // A sampler that was already running may still hold older ticks.
        if time < self.0.start {
            return;
        }
        let stack = code.stack_of(tick, &mut |_| None);
        let caller = || code.find(*tick.frames.first()?, AddrKind::Return);
        let place = code.find(tick.pc, AddrKind::Running).or_else(caller);
        let own = place.filter(|it| it.point().line != 0 && it.frames().next() == stack.last());
        if let Some((node, place)) = self.add(&stack, time).zip(own) {
            self.0.add_line_tick(node, place.point().line);
        }
    }

    pub fn add_wait(&mut self, wait: &Wait) {
        self.add(&[Frame::idle()], micros(wait.start));
    }

    pub fn add_loss(&mut self) {
        self.add(&[Frame::named("(samples lost)")], self.0.latest);
    }

    pub fn is_empty(&self) -> bool {
        self.0.sample_count() == 0
    }

    /// The protocol's `Profiler.Profile`.
    pub fn describe(&self, end: Timestamp) -> io::Result<Value> {
        let mut json = Vec::new();
        self.0.write(micros(end), &mut json)?;
        Ok(serde_json::from_slice(&json)?)
    }

    /// Returns the sample's node, unless the profile is full.
    fn add(&mut self, stack: &[Arc<Frame>], time: u64) -> Option<NodeId> {
        let node = match self.0.sample_count() {
            ..MAX_SAMPLES => self.0.node_of(stack),
            MAX_SAMPLES => self.0.node_of(&[Frame::named("(the profile is full)")]),
            _ => return None,
        };
        self.0.add_sample(node, time);
        (self.0.sample_count() <= MAX_SAMPLES).then_some(node)
    }
}

/// A profile's times are on the monotonic clock, as those of a trace are.
fn micros(time: Timestamp) -> u64 {
    (origin_nanos() / 1000).saturating_add(time.0)
}
