//! Tells from the reading of a log whether all of it is there.
//!
//! A recording that has ended is sealed with the line count of each file. Earlier recordings and
//! loose logs have no seal, so their own content must tell.

use std::io::{self, Read};
use std::path::Path;

use jitscope::Event;
use jitscope_recording::{Exit, Extent, LogFile, Recording};
use jitscope_v8log::{Records, SkipReason};

/// The addon has V8 log a shape with this property just before it starts to sample.
const SAMPLER_MARK: &str = "jitscope clock 0";

/// What the events of one log say of how it was sampled.
#[derive(Default)]
pub(crate) struct SamplingSigns {
    has_mark: bool,
    has_started: bool,
    has_stopped: bool,
}

/// Ends a text after a number of lines.
struct FirstLines<R>(R, u64);

impl SamplingSigns {
    #[inline]
    pub fn follow(&mut self, event: &Event<'_>) {
        match event {
            Event::ShapeChanged(change) => self.has_mark |= change.name == SAMPLER_MARK,
            Event::SamplingStarted(_) => (self.has_started, self.has_stopped) = (true, false),
            Event::SamplingStopped => self.has_stopped = true,
            _ => {}
        }
    }
}

/// The part of a file's text that belongs to its recording.
pub(crate) fn within(extent: Extent, text: Box<dyn Read + Send>) -> Box<dyn Read + Send> {
    match (extent.bytes, extent.lines) {
        (None, _) => text,
        // Unlike a length in bytes, a count of lines survives conversion to CRLF.
        (Some(_), Some(lines)) => Box::new(FirstLines(text, lines)),
        (Some(bytes), None) => Box::new(text.take(bytes)),
    }
}

/// Whether a log that cannot be read never held a line, as when its process was killed at once.
pub(crate) fn was_always_empty(log: &LogFile) -> bool {
    let is_empty = || log.samples.is_none() && log.path.metadata().is_ok_and(|it| it.len() == 0);
    log.extents[0].lines.map_or_else(is_empty, |lines| lines == 0)
}

/// The reasons why a log that has been read is not whole.
pub(crate) fn in_log(
    log: &LogFile,
    recording: Option<&Recording>,
    records: &Records,
    sampling: &SamplingSigns,
) -> Vec<String> {
    let name = file_name(&log.path);
    let mut gaps = Vec::new();
    let files = [(Some(&log.path), records.lines), (log.samples.as_ref(), records.sample_lines)];
    for ((path, found), extent) in files.into_iter().zip(log.extents) {
        if let Some((path, sealed)) = path.zip(extent.lines).filter(|it| found < it.1) {
            gaps.push(format!("{} has only {found} of its {sealed} lines.", file_name(path)));
        }
    }
    // A file that jitscope stopped, or that is still growing, may end anywhere.
    if gaps.is_empty() && log.extents[0].bytes.is_none() && records.interrupted.is_none() {
        gaps.extend(early_end(log, recording, records, sampling).map(|it| format!("{name} {it}.")));
    }
    // A log from elsewhere may have other output mixed in, and any may have a new kind of record.
    let is_damage = |reason: &SkipReason| match reason {
        SkipReason::Broken(_) | SkipReason::NulBytes => true,
        SkipReason::NotARecord => recording.is_some(),
        _ => false,
    };
    let damaged = records.skipped.iter().filter(|(reason, _)| is_damage(reason));
    match damaged.map(|(_, skipped)| skipped.count).sum() {
        0_u64 => {}
        1 => gaps.push(format!("{name} has a damaged line.")),
        count => gaps.push(format!("{name} has {count} damaged lines.")),
    }
    gaps
}

fn early_end(
    log: &LogFile,
    recording: Option<&Recording>,
    records: &Records,
    sampling: &SamplingSigns,
) -> Option<&'static str> {
    let is_sealed = recording.is_some_and(|it| it.manifest.line_counts.is_some());
    let has_exited = recording.is_some_and(|recording| has_exited(log, recording));
    // A process that is killed may be in the middle of a line, and is whole up to that moment.
    let was_not_killed = has_exited || sampling.has_stopped || recording.is_none();
    if records.skipped.contains_key(&SkipReason::CutOff) && was_not_killed {
        Some("is cut short in the middle of a line")
    } else if is_sealed {
        None
    } else if records.samples_past_end {
        Some("is shorter than it was when its last samples were taken")
    } else if recording.is_some() && sampling.has_mark && log.samples.is_none() {
        Some("was sampled, but its samples file is missing")
    } else {
        let lacks_end = log.samples.is_some() || sampling.has_started;
        (has_exited && lacks_end && !sampling.has_stopped).then_some("has lost its last samples")
    }
}

/// Whether this is the log of a recorded Node's own main thread, and that exited by itself.
fn has_exited(log: &LogFile, Recording { manifest, logs, .. }: &Recording) -> bool {
    let program = manifest.command.first().map(|word| file_name(word.as_ref()));
    matches!(manifest.exit, Some(Exit::Code(_)))
        && program.is_some_and(|name| name == "node")
        && logs.first().is_some_and(|first| first.path == log.path)
}

/// What a sentence about one of several files calls it.
pub(crate) fn file_name(path: &Path) -> String {
    crate::source::name_of(path.file_name().map_or(path, Path::new))
}

impl<R: Read> Read for FirstLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(text, lines_left) = self;
        let count = if *lines_left == 0 { 0 } else { text.read(buffer)? };
        let last = memchr::memchr_iter(b'\n', &buffer[..count]).find(|_| {
            *lines_left -= 1;
            *lines_left == 0
        });
        Ok(last.map_or(count, |end| end + 1))
    }
}
