//! When a thread stops recording. It looks for itself, so the limits also hold once jitscope has gone.

use std::fs::{self, File, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};

use jitscope::clock::monotonic_nanos;
use jitscope::reading::{LENGTHS_FILE, NOTES_FILE};
use jitscope_os::{free_bytes, is_held, was_removed};

use crate::napi::Call;

/// A warm-up is logged up to this length, since V8 tells a site's state and shapes only once.
const WARM_UP_BYTES: u64 = 64 << 20;
/// This much of the disk is left for the program.
const RESERVE_BYTES: u64 = 32 << 20;

pub(super) struct Limits {
    folder: PathBuf,
    from_nanos: u64,
    until_nanos: u64,
    max_bytes: u64,
    /// The path and mark of a file that is held for as long as whoever asked for the recording waits.
    hold: Option<(PathBuf, String)>,
    /// Whether to stop when that has gone.
    is_attached: bool,
    /// The length of this thread's files when the folder was last measured.
    counted_at: u64,
}

pub(super) enum Stop {
    AsAsked,
    /// Why the recording is not whole.
    Early(&'static str),
}

impl Limits {
    pub fn of(call: &Call) -> Self {
        Self {
            folder: call.field("folder").unwrap_or_default(),
            from_nanos: call.field("fromNanos").unwrap_or(0),
            until_nanos: call.field("untilNanos").unwrap_or(u64::MAX),
            max_bytes: call.field("maxBytes").unwrap_or(u64::MAX),
            hold: call.field("holdPath").zip(call.field("holdInode")),
            is_attached: call.field("isAttached").unwrap_or(false),
            counted_at: 0,
        }
    }

    pub fn have_ended(&self) -> bool {
        monotonic_nanos() >= self.until_nanos || self.folder.join(LENGTHS_FILE).exists()
    }

    /// How long a log may get before the delay is over. `None` once it is.
    pub fn room_while_delayed(&self) -> Option<u64> {
        (monotonic_nanos() < self.from_nanos).then(|| WARM_UP_BYTES.min(self.max_bytes / 4))
    }

    pub fn note(&self, sentence: &str) {
        let file = File::options().append(true).create(true).open(self.folder.join(NOTES_FILE));
        _ = file.and_then(|mut file| file.write_all(format!("{sentence}\n").as_bytes()));
    }

    /// `files` are those that this thread writes to.
    pub fn check(&mut self, files: &[Metadata]) -> Option<Stop> {
        let is_held = self.hold.as_ref().is_some_and(|(path, mark)| is_held(path, mark));
        let was_removed = files.iter().any(was_removed);
        if self.have_ended() || was_removed || (self.is_attached && !is_held) {
            return Some(Stop::AsAsked);
        }
        let length = files.iter().map(Metadata::len).sum();
        // While `run` lasts, it watches the size itself.
        if (is_held && !self.is_attached)
            || std::mem::replace(&mut self.counted_at, length) == length
        {
            None
        } else if size_of_folder(&self.folder) > self.max_bytes {
            Some(Stop::Early(
                "a process found it at its size limit, and stopped recording. --max-size raises the limit.",
            ))
        } else {
            let is_full = free_bytes(&self.folder).is_some_and(|free| free < RESERVE_BYTES);
            is_full.then_some(Stop::Early(
                "a process found the disk nearly full, and stopped recording.",
            ))
        }
    }
}

fn size_of_folder(folder: &Path) -> u64 {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter_map(|file| Some(file.metadata().ok()?.len())).sum()
}
