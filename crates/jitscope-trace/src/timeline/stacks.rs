//! Samples as nested async spans, which Perfetto draws as a flame chart beside the thread.
//!
//! A function's span lasts while consecutive samples have it in the same place in the stack.

use std::io;
use std::sync::Arc;

use super::track::{Topic, Track};
use crate::code_index::Frame;
use crate::{Arg, Phase};

#[derive(Default)]
pub(super) struct Stacks {
    /// Outermost first, after a root that gives the row its name.
    open: Vec<Arc<Frame>>,
    last_time: u64,
}

impl Stacks {
    /// `stack` is outermost first.
    pub(super) fn add(
        &mut self,
        stack: &[Arc<Frame>],
        time: u64,
        track: &mut Track<'_>,
    ) -> io::Result<()> {
        self.last_time = self.last_time.max(time);
        if self.open.is_empty() {
            self.begin(&Frame::named(format!("samples of thread {}", track.thread.tid)), track)?;
        }
        let shared = self.open[1..].iter().zip(stack).take_while(|(old, new)| old == new).count();
        self.end_down_to(1 + shared, track)?;
        stack[shared..].iter().try_for_each(|frame| self.begin(frame, track))
    }

    pub(super) fn end_all(&mut self, time: u64, track: &mut Track<'_>) -> io::Result<()> {
        self.last_time = self.last_time.max(time);
        self.end_down_to(0, track)
    }

    fn begin(&mut self, frame: &Arc<Frame>, track: &mut Track<'_>) -> io::Result<()> {
        self.open.push(frame.clone());
        let place = [Arg::new("script", &frame.script), Arg::new("line", frame.line)];
        self.write(Phase::AsyncBegin, frame, if frame.is_function { &place } else { &[] }, track)
    }

    fn end_down_to(&mut self, depth: usize, track: &mut Track<'_>) -> io::Result<()> {
        let ended = self.open.split_off(depth);
        ended.iter().rev().try_for_each(|frame| self.write(Phase::AsyncEnd, frame, &[], track))
    }

    fn write(
        &self,
        phase: Phase,
        frame: &Frame,
        args: &[Arg<'_>],
        track: &mut Track<'_>,
    ) -> io::Result<()> {
        let name = if frame.name.is_empty() { "(anonymous)" } else { &frame.name };
        let event = track.event(Topic::Stacks, phase, name, self.last_time);
        track.write(event.id(u64::from(track.thread.tid)).args(args))
    }
}
