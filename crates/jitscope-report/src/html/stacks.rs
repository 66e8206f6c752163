//! The stacks, and their ticks in each slice of time, as the LEB128 numbers that `page/data/tree.js`
//! reads:
//!
//! ```text
//! stack count, then for each stack: how far back its parent is, frame
//! for each isolate: entry count, then for each entry: slice, stack, activity, tier, ticks
//! for each isolate: entry count, then for each entry: slice, cause, finding from 1 or 0, ticks
//! ```
//!
//! An entry's slice counts from the entry before, and so does its stack within one slice.

use integer_encoding::VarInt;
use jitscope_analysis::{Analysis, Blame, Sample};

use crate::Report;

const MOST_SLICES: u64 = 1000;

pub struct Stacks {
    pub bytes: Vec<u8>,
    pub slice_micros: u64,
    pub slices: u64,
    /// For each frame, whether any stack has it.
    pub sampled_frames: Vec<bool>,
}

impl Stacks {
    pub fn of(report: &Report) -> Self {
        let Analysis { profile, history, .. } = &report.analysis;
        let timelines = history.as_ref().map_or(&[][..], |history| &history.timelines);
        let end = report.duration().as_micros() as u64;
        let slice_micros = round_width(end / MOST_SLICES + 1);
        let mut stacks = Self {
            bytes: Vec::new(),
            slice_micros,
            slices: end / slice_micros + 1,
            sampled_frames: vec![false; profile.frames().count()],
        };
        stacks.push([profile.stacks().len() as u64]);
        for (index, (parent, frame)) in (1..).zip(profile.stacks()) {
            stacks.push([index - u64::from(parent.0), frame as u64]);
            stacks.sampled_frames[frame] = true;
        }
        timelines.iter().for_each(|timeline| stacks.add_samples(&timeline.samples));
        let blames = history.as_ref().map_or(&[][..], |history| &history.blames);
        timelines.iter().for_each(|timeline| stacks.add_blames(&timeline.samples, blames));
        stacks
    }

    fn add_blames(&mut self, samples: &[Sample], blames: &[Blame]) {
        let key = |it: &Sample| (it.micros / self.slice_micros, blames[it.blame as usize]);
        let mut keys: Vec<_> =
            samples.iter().filter(|it| it.activity.is_program_time()).map(key).collect();
        keys.sort_unstable();
        self.push([keys.chunk_by(PartialEq::eq).count() as u64]);
        let mut last_slice = 0;
        for alike in keys.chunk_by(PartialEq::eq) {
            let (slice, Blame { cause, finding }) = alike[0];
            let finding = finding.map_or(0, |it| it as u64 + 1);
            self.push([slice - last_slice, cause as u64, finding, alike.len() as u64]);
            last_slice = slice;
        }
    }

    fn add_samples(&mut self, samples: &[Sample]) {
        let key = |it: &Sample| (it.micros / self.slice_micros, it.stack.0, it.activity, it.tier);
        let mut keys: Vec<_> = samples.iter().map(key).collect();
        keys.sort_unstable();
        self.push([keys.chunk_by(PartialEq::eq).count() as u64]);
        let (mut last_slice, mut last_stack) = (0, 0);
        for alike in keys.chunk_by(PartialEq::eq) {
            let (slice, stack, activity, tier) = alike[0];
            let step = if slice == last_slice { stack - last_stack } else { stack };
            self.push([
                slice - last_slice,
                step.into(),
                activity as u64,
                tier as u64,
                alike.len() as u64,
            ]);
            (last_slice, last_stack) = (slice, stack);
        }
    }

    fn push<const N: usize>(&mut self, numbers: [u64; N]) {
        for number in numbers {
            let mut encoded = [0; 10];
            let length = number.encode_var(&mut encoded);
            self.bytes.extend_from_slice(&encoded[..length]);
        }
    }
}

/// The next of 1, 2, 5, 10, 20… milliseconds.
fn round_width(micros: u64) -> u64 {
    let mut widths = (3..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    widths.find(|&width| width >= micros).unwrap_or(micros)
}
