//! Watches one thread's recording from the sampler's own thread. It ends the recording at a limit,
//! and turns off the part of V8's log that a storm floods.

use std::fs::{File, Metadata};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jitscope::reading::GAP_PREFIX;
use jitscope::sampler::Demand;
use jitscope::{Event, Listener, ListenerError};

use super::limits::{Limits, Stop};
use super::storms::{self, Kind, Storms};
use crate::engine_log::EngineLog;
use crate::interrupt::Interrupter;
use crate::light::LightLog;
use crate::v8;

const CHECK_LIMITS_EVERY: Duration = Duration::from_millis(90);
/// As `NOTES_FILE` in `jitscope-recording`.
const NOTES_FILE: &str = "notes.txt";

/// For each kind of storm. V8's flags are the whole process's, so each thread's log must say so.
static IS_OFF: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

pub(super) enum Output {
    Full { log: Arc<EngineLog>, samples: Arc<File> },
    Light(Arc<LightLog>),
}

pub(super) struct Warden {
    pub output: Output,
    interrupter: Interrupter,
    /// Runs on the isolate's thread, once the samples have ended.
    after_stop: fn(),
    has_stopped: AtomicBool,
    watching: Mutex<Watching>,
}

struct Watching {
    demand: Option<Demand>,
    limits: Limits,
    last_check: Instant,
    storms: Storms,
    /// The kinds of which the log does not say that they are off.
    logged: Vec<Kind>,
    log_length: u64,
}

impl Output {
    pub fn engine_log(&self) -> Option<&Arc<EngineLog>> {
        if let Self::Full { log, .. } = self { Some(log) } else { None }
    }

    fn files(&self) -> Vec<Metadata> {
        match self {
            Self::Full { log, samples } => {
                log.metadata().into_iter().chain(samples.metadata()).collect()
            }
            Self::Light(log) => log.metadata().into_iter().collect(),
        }
    }
}

impl Warden {
    pub fn new(
        output: Output,
        limits: Limits,
        demand: Demand,
        interrupter: Interrupter,
        after_stop: fn(),
    ) -> Self {
        let (demand, last_check, storms) = (Some(demand), Instant::now(), Storms::default());
        let log_length = output.engine_log().and_then(|log| log.length()).unwrap_or(0);
        let watching = Mutex::new(Watching {
            demand,
            limits,
            last_check,
            storms,
            logged: Kind::ALL.into(),
            log_length,
        });
        Self { output, interrupter, after_stop, has_stopped: AtomicBool::new(false), watching }
    }

    pub fn has_stopped(&self) -> bool {
        self.has_stopped.load(Ordering::Acquire)
    }

    /// From now on it asks nothing of the isolate's thread, which is ending.
    pub fn retire(&self) {
        self.has_stopped.store(true, Ordering::Release);
    }

    /// The isolate's thread may be blocked for long, so all that can be is ended from here.
    fn stop(&self, watching: &mut Watching, stop: Stop) {
        if let Stop::Early(reason) = stop {
            watching.note(&format!("{GAP_PREFIX}{reason}"));
        }
        watching.demand = None;
        self.retire();
        if let Output::Light(log) = &self.output {
            log.close();
        }
        self.interrupter.request(self.after_stop);
    }

    fn calm_storms(&self, watching: &mut Watching, log: &Arc<EngineLog>) {
        let Some(length) = log.length() else { return };
        let growth = length.saturating_sub(std::mem::replace(&mut watching.log_length, length));
        let tail =
            (growth >= storms::TAIL_BYTES).then(|| log.text(length - storms::TAIL_BYTES..length));
        for kind in watching.storms.look(growth, &tail.flatten().unwrap_or_default()) {
            watching.note(kind.note());
            self.interrupter.request(move || {
                v8::set_flags(kind.off_flag());
                IS_OFF[kind as usize].store(true, Ordering::Relaxed);
            });
        }
        // Only the isolate's own thread can be sure not to write into the middle of a record.
        for kind in watching
            .logged
            .extract_if(.., |&mut kind| IS_OFF[kind as usize].load(Ordering::Relaxed))
        {
            let log = log.clone();
            self.interrupter.request(move || log.append(kind.record().as_bytes()));
        }
    }
}

impl Watching {
    fn note(&self, sentence: &str) {
        let file =
            File::options().append(true).create(true).open(self.limits.folder.join(NOTES_FILE));
        _ = file.and_then(|mut file| file.write_all(format!("{sentence}\n").as_bytes()));
    }
}

impl Listener for Warden {
    fn on_event(&self, _: &Event<'_>) -> Result<(), ListenerError> {
        Ok(())
    }

    /// The sampler calls this about 40 times a second.
    fn flush(&self) -> Result<(), ListenerError> {
        let watching = self.watching.try_lock().ok().filter(|_| !self.has_stopped());
        let Some(mut watching) = watching else { return Ok(()) };
        if let Some(log) = self.output.engine_log() {
            self.calm_storms(&mut watching, log);
        }
        if watching.last_check.elapsed() >= CHECK_LIMITS_EVERY {
            watching.last_check = Instant::now();
            if let Some(stop) = watching.limits.check(&self.output.files()) {
                self.stop(&mut watching, stop);
            }
        }
        Ok(())
    }
}
