//! Samples in the form of V8's CPU profiler, which DevTools draws as a flame chart.
//!
//! One `Profile` event is followed by `ProfileChunk` events. Each holds the nodes that are new to
//! the call tree, the node of each sample, and the microseconds since the sample before.

use std::io;
use std::sync::Arc;

use super::track::{Topic, Track};
use crate::code_index::Frame;
use crate::cpu_profile::CpuProfile;
use crate::{Arg, Phase, Value, dict};

const SAMPLES_PER_CHUNK: usize = 128;

/// It starts with its first sample.
#[derive(Default)]
pub(super) struct Profile(Option<CpuProfile>);

impl Profile {
    /// `stack` is outermost first.
    pub(super) fn add(
        &mut self,
        stack: &[Arc<Frame>],
        time: u64,
        track: &mut Track<'_>,
    ) -> io::Result<()> {
        let micros = time / 1000;
        if self.0.is_none() {
            // DevTools leaves out a process that has nothing but samples.
            let mark =
                track.event(Topic::Profile, Phase::Instant, "profile started", micros * 1000);
            track.write(mark)?;
            write_part("Profile", micros, dict! { "startTime" => micros }, track)?;
        }
        let profile = self.0.get_or_insert_with(|| CpuProfile::starting_at(micros));
        let node = profile.node_of(stack);
        profile.add_sample(node, micros);
        if profile.sample_count() < SAMPLES_PER_CHUNK { Ok(()) } else { self.flush(track) }
    }

    pub(super) fn flush(&mut self, track: &mut Track<'_>) -> io::Result<()> {
        let Some(profile) = self.0.as_mut().filter(|it| it.sample_count() > 0) else {
            return Ok(());
        };
        let micros = profile.latest;
        profile.take_chunk(|data| write_part("ProfileChunk", micros, data, track))
    }
}

fn write_part(name: &str, micros: u64, data: Value<'_>, track: &mut Track<'_>) -> io::Result<()> {
    let event = track.event(Topic::Profile, Phase::Sample, name, micros * 1000);
    track.write(event.id(u64::from(track.thread.tid)).args(&[Arg::new("data", data)]))
}
