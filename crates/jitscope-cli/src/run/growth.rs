//! Keeps a recording from growing past its size limit, or past the end of `--duration`.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use jitscope_recording::{Lengths, RecordingError};

use super::session::Settings;

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// For the last samples to reach their files.
const GRACE: Duration = Duration::from_millis(200);

/// Watches until it is dropped.
pub struct Watch {
    stop: Option<Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Watch {
    pub fn start(settings: Settings, limit: ByteSize, end: Option<Duration>) -> Self {
        let (stop, stopped) = channel();
        let started = Instant::now();
        let watch = move || {
            let mut kept: Option<Lengths> = None;
            let mut is_running = true;
            while is_running {
                is_running = stopped.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout);
                empty(&settings.deopt_prints());
                let elapsed = started.elapsed();
                let lengths = Lengths::of(&settings.recording);
                let is_full = lengths.total() > limit.0;
                if kept.is_none() && (is_full || end.is_some_and(|end| elapsed > end + GRACE)) {
                    kept = freeze(lengths, &settings.recording).ok();
                    if is_full {
                        let (limit, seconds) = (limit.display().si(), elapsed.as_secs_f64());
                        settings.note(&format!(
                            "The recording reached its limit of {limit} after {seconds:.1} s, and holds nothing \
                             later. --max-size raises the limit."
                        ));
                    }
                }
                kept.iter().for_each(|kept| kept.enforce(&settings.recording));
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

fn freeze(lengths: Lengths, folder: &Path) -> Result<Lengths, RecordingError> {
    let kept = lengths.at_line_ends(folder);
    kept.save_in(folder).map(|()| kept)
}

/// V8 appends to this file, and nobody reads it.
fn empty(file: &Path) {
    let _ = File::options().write(true).open(file).and_then(|file| file.set_len(0));
}
