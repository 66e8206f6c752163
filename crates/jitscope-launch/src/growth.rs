//! Keeps a recording from growing past its size limit or the end of `--duration`, and from filling
//! the disk. It also notices when a file could not be written.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use jitscope_os::free_bytes;
use jitscope_recording::{GAP_PREFIX, Lengths, Recorder};

use crate::notes::Notes;
use crate::options::Options;
use crate::size_limits;

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// The last samples need this long to reach their files.
const GRACE: Duration = Duration::from_millis(200);
/// This much is left free for the program, and for the files that finish a recording.
const RESERVE_BYTES: u64 = 32 << 20;

/// Watches a recording from a thread of its own.
pub struct Watch {
    stop: Sender<()>,
    thread: std::io::Result<JoinHandle<Vec<String>>>,
}

struct Watcher {
    recording: PathBuf,
    session: PathBuf,
    limit: ByteSize,
    end: Option<Duration>,
    started: Instant,
    reserve: u64,
    /// The lengths at the last look that found room. No write before it can have failed.
    sound: Lengths,
    /// Whether the recording takes no more than those.
    is_frozen: bool,
    gaps: Vec<String>,
}

impl Watch {
    pub fn start(recorder: &mut Recorder, session: &Path, options: &Options) -> Self {
        recorder.set_max_bytes(options.max_bytes);
        let mut watcher = Watcher {
            recording: recorder.folder().into(),
            session: session.into(),
            limit: ByteSize(options.max_bytes),
            end: options.end,
            started: Instant::now(),
            reserve: RESERVE_BYTES.min(free_bytes(recorder.folder()).unwrap_or(0) / 4),
            sound: Lengths::default(),
            is_frozen: false,
            gaps: Vec::new(),
        };
        let (stop, stopped) = channel();
        let watch = move || {
            let mut is_running = true;
            while is_running {
                is_running = stopped.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout);
                watcher.look();
            }
            watcher.gaps
        };
        Self { stop, thread: thread::Builder::new().spawn(watch) }
    }

    /// Takes a last look, and tells the recorder why the recording is not whole, if it is not. The
    /// notes may lack that, since a full disk takes no note.
    pub fn stop(self, recorder: &mut Recorder) {
        drop(self.stop);
        let gaps = self.thread.ok().and_then(|thread| thread.join().ok());
        let unwatched = || vec!["its size and the disk could not be watched.".into()];
        gaps.unwrap_or_else(unwatched).into_iter().for_each(|reason| recorder.add_gap(reason));
    }
}

impl Watcher {
    fn look(&mut self) {
        if !self.is_frozen {
            self.freeze_if_due();
        }
        if self.is_frozen {
            self.sound.enforce(&self.recording);
            // A save that failed is tried again, since the files now have holes past these lengths.
            if !Lengths::are_saved_in(&self.recording) {
                let _ = self.sound.save_in(&self.recording);
            }
        }
    }

    fn freeze_if_due(&mut self) {
        let (elapsed, lengths) = (self.started.elapsed(), Lengths::of(&self.recording));
        let seconds = elapsed.as_secs_f64();
        let cut = size_limits::gap(&self.session, &lengths);
        let stop = if self.is_out_of_room() {
            Some(format!(
                "the disk was nearly full after {seconds:.1} s, and nothing later was kept. \
                 -o records somewhere else."
            ))
        } else {
            self.sound = lengths;
            (self.sound.total() > self.limit.0).then(|| {
                format!(
                    "it reached its limit of {} after {seconds:.1} s, and holds nothing later. \
                     --max-size raises the limit.",
                    self.limit.display().si()
                )
            })
        };
        self.is_frozen = stop.is_some() || self.end.is_some_and(|end| elapsed > end + GRACE);
        if self.is_frozen {
            self.sound = self.sound.clone().at_line_ends(&self.recording);
            // On a full disk, this makes room for the note.
            self.sound.enforce(&self.recording);
        }
        for reason in cut.into_iter().chain(stop) {
            if !self.gaps.contains(&reason) {
                Notes::of(&self.recording).add(&format!("{GAP_PREFIX}{reason}"));
                self.gaps.push(reason);
            }
        }
    }

    /// A quota does not show in the disk's free space, so this also tries to write.
    fn is_out_of_room(&self) -> bool {
        let trial = || tempfile::tempfile_in(&self.recording)?.write_all(b"\n");
        let is_full = |kind| matches!(kind, ErrorKind::StorageFull | ErrorKind::QuotaExceeded);
        free_bytes(&self.recording).is_some_and(|free| free < self.reserve)
            || trial().is_err_and(|error| is_full(error.kind()))
    }
}
