//! Watches one thread's recording from the sampler's own thread, and ends it at a limit.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jitscope::reading::GAP_PREFIX;
use jitscope::sampler::Demand;
use jitscope::{Event, Listener, ListenerError};

use super::jobs::Jobs;
use super::limits::{Limits, Stop};
use super::throttle::Throttle;
use crate::activity::Activity;
use crate::engine_log::EngineLog;
use crate::light::LightLog;

const CHECK_LIMITS_EVERY: Duration = Duration::from_millis(90);

pub(super) struct Output {
    pub engine_log: Option<Arc<EngineLog>>,
    pub own_log: Arc<LightLog>,
    pub activity: Arc<Activity>,
}

pub(super) struct Warden {
    pub output: Output,
    jobs: Jobs,
    has_stopped: AtomicBool,
    watching: Mutex<Watching>,
}

struct Watching {
    demand: Option<Demand>,
    limits: Limits,
    last_check: Instant,
    throttle: Option<Throttle>,
}

impl Warden {
    pub fn new(output: Output, limits: Limits, demand: Demand, jobs: Jobs) -> Self {
        let (demand, last_check) = (Some(demand), Instant::now());
        let throttle = output.engine_log.clone().map(Throttle::new);
        let watching = Mutex::new(Watching { demand, limits, last_check, throttle });
        Self { output, jobs, has_stopped: AtomicBool::new(false), watching }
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
            watching.limits.note(&format!("{GAP_PREFIX}{reason}"));
        }
        self.output.activity.finish();
        watching.demand = None;
        self.retire();
        self.output.own_log.close();
        self.jobs.interrupter.request(self.jobs.after_stop);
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
        let Watching { throttle, limits, .. } = &mut *watching;
        throttle.iter_mut().for_each(|throttle| throttle.look(limits, &self.jobs));
        if watching.last_check.elapsed() >= CHECK_LIMITS_EVERY {
            watching.last_check = Instant::now();
            let Output { engine_log, own_log, .. } = &self.output;
            let files =
                engine_log.iter().filter_map(|log| log.metadata()).chain(own_log.metadata());
            if let Some(stop) = watching.limits.check(&Vec::from_iter(files)) {
                self.stop(&mut watching, stop);
            }
        }
        Ok(())
    }
}
