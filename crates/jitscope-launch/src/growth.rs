//! Keeps a recording from growing past its size limit or the end of `--duration`, and from filling
//! the disk.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use jitscope_recording::Lengths;

use crate::settings::Settings;

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// For the last samples to reach their files.
const GRACE: Duration = Duration::from_millis(200);
/// Left free for the program, and for the files that finish a recording.
const RESERVE_BYTES: u64 = 32 << 20;

/// Watches until it is dropped.
pub struct Watch {
    stop: Option<Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

struct Bounds {
    settings: Settings,
    limit: ByteSize,
    end: Option<Duration>,
    started: Instant,
    reserve: u64,
    /// At the last look that found room. No write before it can have failed.
    sound: Lengths,
}

impl Watch {
    pub fn start(settings: Settings, max_bytes: u64, end: Option<Duration>) -> Self {
        let limit = ByteSize(max_bytes);
        let (stop, stopped) = channel();
        let reserve = RESERVE_BYTES.min(free_bytes(&settings.recording).unwrap_or(0) / 4);
        let (started, sound) = (Instant::now(), Lengths::default());
        let mut bounds = Bounds { settings, limit, end, started, reserve, sound };
        let watch = move || {
            let mut kept = None;
            let mut is_running = true;
            while is_running {
                is_running = stopped.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout);
                empty(&bounds.settings.deopt_prints());
                kept = kept.or_else(|| bounds.freeze_if_passed());
                kept.iter().for_each(|kept| kept.enforce(&bounds.settings.recording));
            }
        };
        Self { stop: Some(stop), thread: thread::Builder::new().spawn(watch).ok() }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.stop = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Bounds {
    fn freeze_if_passed(&mut self) -> Option<Lengths> {
        let folder = &self.settings.recording;
        let (elapsed, lengths) = (self.started.elapsed(), Lengths::of(folder));
        let seconds = elapsed.as_secs_f64();
        let note = if free_bytes(folder).is_some_and(|free| free < self.reserve) {
            Some(format!(
                "The disk was nearly full after {seconds:.1} s, and the recording holds nothing \
                 later. -o records somewhere else."
            ))
        } else {
            self.sound = lengths;
            let is_full = self.sound.total() > self.limit.0;
            if !is_full && self.end.is_none_or(|end| elapsed <= end + GRACE) {
                return None;
            }
            is_full.then(|| {
                format!(
                    "The recording reached its limit of {} after {seconds:.1} s, and holds nothing \
                     later. --max-size raises the limit.",
                    self.limit.display().si()
                )
            })
        };
        let kept = self.sound.clone().at_line_ends(folder);
        // On a full disk, this makes room for what follows.
        kept.enforce(folder);
        kept.save_in(folder).ok()?;
        note.iter().for_each(|note| self.settings.notes.add(note));
        Some(kept)
    }
}

fn free_bytes(folder: &Path) -> Option<u64> {
    rustix::fs::statvfs(folder).ok().map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// V8 appends to this file, and nobody reads it.
fn empty(file: &Path) {
    let _ = File::options().write(true).open(file).and_then(|file| file.set_len(0));
}
