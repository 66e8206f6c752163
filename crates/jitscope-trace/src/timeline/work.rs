//! Collections, timers and compiler steps, as spans.

use std::io;

use jitscope_core::clock::monotonic_nanos;
use jitscope_core::event::{FunctionStep, Span, SpanPhase};

use super::track::{Topic, Track};
use crate::{Arg, Phase};

/// Past this many spans that never ended, the oldest is written as unfinished.
const MAX_OPEN: usize = 1024;

#[derive(Default)]
pub(super) struct Work {
    open: Vec<OpenSpan>,
    steps: u32,
}

struct OpenSpan {
    topic: Topic,
    name: String,
    start: u64,
}

impl Work {
    pub(super) fn add_span(
        &mut self,
        topic: Topic,
        span: &Span<'_>,
        time: Option<u64>,
        track: &mut Track<'_>,
    ) -> io::Result<()> {
        let phase = match (span.phase, time) {
            (SpanPhase::End, _) if let Some(open) = self.take(topic, span.name) => {
                return open.write(Some(time.unwrap_or_else(monotonic_nanos)), track);
            }
            _ if !track.wants(topic) => return Ok(()),
            (SpanPhase::Begin, Some(start)) => {
                self.open.push(OpenSpan { topic, name: span.name.into(), start });
                let overflow = (self.open.len() > MAX_OPEN).then(|| self.open.remove(0));
                return overflow.map_or(Ok(()), |oldest| oldest.write(None, track));
            }
            // The tracer reads its own clock, so these nest exactly with the VM's other spans.
            (SpanPhase::Begin, None) => Phase::Begin,
            (SpanPhase::End, None) => Phase::End,
            _ => Phase::Instant,
        };
        track.write(track.event(topic, phase, span.name, time))
    }

    /// A step may have run on a background thread, so it is an async span.
    pub(super) fn add_step(
        &mut self,
        step: &FunctionStep<'_>,
        end: Option<u64>,
        track: &mut Track<'_>,
    ) -> io::Result<()> {
        if !track.wants(Topic::Work) {
            return Ok(());
        }
        let args = [Arg::new("name", step.name)];
        if step.duration.is_zero() {
            return track
                .write(track.event(Topic::Work, Phase::Instant, step.step, end).args(&args));
        }
        self.steps = self.steps.wrapping_add(1);
        let id = u64::from(track.thread.tid) << 32 | u64::from(self.steps);
        let end = end.unwrap_or_else(monotonic_nanos);
        let start = end.saturating_sub(step.duration.as_nanos() as u64);
        let begin = track.event(Topic::Work, Phase::AsyncBegin, step.step, start);
        track.write(begin.id(id).args(&args))?;
        track.write(track.event(Topic::Work, Phase::AsyncEnd, step.step, end).id(id))
    }

    pub(super) fn finish(&mut self, track: &mut Track<'_>) -> io::Result<()> {
        self.open.drain(..).try_for_each(|open| open.write(None, track))
    }

    fn take(&mut self, topic: Topic, name: &str) -> Option<OpenSpan> {
        let index = self.open.iter().rposition(|open| open.topic == topic && open.name == name)?;
        Some(self.open.remove(index))
    }
}

impl OpenSpan {
    fn write(&self, end: Option<u64>, track: &mut Track<'_>) -> io::Result<()> {
        let phase = if end.is_some() { Phase::Complete } else { Phase::Begin };
        let event = track.event(self.topic, phase, &self.name, self.start);
        track.write(event.duration_nanos(end.map(|end| end.saturating_sub(self.start))))
    }
}
