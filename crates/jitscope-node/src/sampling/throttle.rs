//! Turns off the part of V8's log that a storm floods, or that a long `--delay` would fill.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::jobs::Jobs;
use super::limits::Limits;
use super::storms::{self, Kind, Storms};
use crate::engine_log::EngineLog;
use crate::v8;

const WARM_UP_NOTE: &str = "A process logged so much before --delay was over that it stopped logging \
    shapes, and left out misses until then. Some slow sites may be known only by their time.";

/// For each kind. V8's flags are the whole process's, so each thread's log must say so.
static IS_OFF: [AtomicBool; Kind::ALL.len()] = [const { AtomicBool::new(false) }; Kind::ALL.len()];

/// One thread's.
pub(super) struct Throttle {
    log: Arc<EngineLog>,
    length: u64,
    storms: Storms,
    /// The kinds of which the log does not say that they are off.
    logged: Vec<Kind>,
    /// Whether misses are off only until the delay is over.
    is_pausing: bool,
}

/// Whether a storm of code has left this process without V8's log.
pub(super) fn has_ended_the_log() -> bool {
    IS_OFF[Kind::Code as usize].load(Relaxed)
}

impl Throttle {
    pub fn new(log: Arc<EngineLog>) -> Self {
        let (length, logged) = (log.length().unwrap_or(0), Kind::ALL.into());
        Self { log, length, storms: Storms::default(), logged, is_pausing: false }
    }

    pub fn look(&mut self, limits: &Limits, jobs: &Jobs) {
        let Some(length) = self.log.length() else { return };
        let growth = length.saturating_sub(std::mem::replace(&mut self.length, length));
        let tail = (growth >= storms::TAIL_BYTES)
            .then(|| self.log.text(length - storms::TAIL_BYTES..length));
        let mut kinds = self.storms.look(growth, &tail.flatten().unwrap_or_default());
        kinds.iter().for_each(|kind| limits.note(kind.note()));
        match limits.room_while_delayed() {
            Some(room) if length > room && self.logged.contains(&Kind::Misses) => {
                limits.note(WARM_UP_NOTE);
                kinds.extend([Kind::Shapes, Kind::Misses]);
                self.is_pausing = true;
            }
            Some(_) => self.is_pausing |= kinds.contains(&Kind::Misses),
            None if std::mem::take(&mut self.is_pausing) => self.resume_misses(jobs),
            None => {}
        }
        for kind in kinds {
            IS_OFF[kind as usize].store(true, Relaxed);
        }
        // Only the isolate's own thread can be sure not to write into the middle of a record.
        for kind in self.logged.extract_if(.., |&mut kind| IS_OFF[kind as usize].load(Relaxed)) {
            let (log, go_on_light) = (self.log.clone(), jobs.go_on_light);
            jobs.interrupter.request(move || {
                log.append(kind.record().as_bytes());
                kind.off_flag().map_or_else(go_on_light, v8::set_flags);
            });
        }
    }

    /// Shapes stay off, since an address may have come to mean another meanwhile.
    fn resume_misses(&mut self, jobs: &Jobs) {
        if !has_ended_the_log() {
            IS_OFF[Kind::Misses as usize].store(false, Relaxed);
            self.logged.push(Kind::Misses);
            self.storms.rearm(Kind::Misses);
            jobs.interrupter.request(|| v8::set_flags("--log-ic"));
        }
    }
}
