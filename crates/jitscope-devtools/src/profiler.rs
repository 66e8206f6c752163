//! The `Profiler` domain. Refusals that V8 also makes are in its words.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jitscope_core::clock::Timestamp;
use jitscope_core::internal::TickDemand;
use jitscope_core::internal::lock;
use jitscope_feedback::type_profile::{NotStarted, TypeCollector};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Target;
use super::cpu_profile::CpuProfile;
use super::message::{Answer, Refusal, done, parameters};

#[derive(Default)]
pub(super) struct Profiler {
    is_enabled: bool,
    interval: Option<Duration>,
    running: Option<Running>,
    types: Option<StartedTypes>,
}

struct Running {
    profile: Arc<Mutex<CpuProfile>>,
    demands: Vec<TickDemand>,
}

struct StartedTypes(Arc<TypeCollector>);

impl Profiler {
    pub fn enable(&mut self) -> Answer {
        self.is_enabled = true;
        done()
    }

    pub fn disable(&mut self) -> Answer {
        *self = Self::default();
        done()
    }

    pub fn set_interval(&mut self, params: Value) -> Answer {
        #[derive(Deserialize)]
        struct Params {
            interval: u64,
        }

        let Params { interval } = parameters(params)?;
        if self.running.is_some() {
            return Err(Refusal::because("Cannot change sampling interval when profiling."));
        }
        self.interval = Some(Duration::from_micros(interval));
        done()
    }

    pub fn start(&mut self, target: &Target) -> Answer {
        if !self.is_enabled {
            return Err(Refusal::because("Profiler is not enabled"));
        }
        if self.running.is_none() {
            let profile = target.observed.start_profile();
            let demands = target.dispatcher.tick_sources().demand(self.interval);
            self.running = Some(Running { profile, demands: demands.map_err(Refusal::because)? });
        }
        done()
    }

    pub fn stop(&mut self, target: &Target) -> Answer {
        let Running { profile, demands } =
            self.running.take().ok_or_else(|| Refusal::because("No recording profiles found"))?;
        target.dispatcher.tick_sources().report();
        // The profile is taken out of its lock, so that no sampler has to wait while it is written.
        let end = Timestamp::now();
        let profile = std::mem::replace(&mut *lock(&profile), CpuProfile::starting_at(end));
        if demands.is_empty() && profile.is_empty() {
            return Err(Refusal::because("This VM has no sampler, and reported no ticks"));
        }
        drop(demands);
        Ok(Value::from_iter([("profile", profile.describe(end).map_err(Refusal::because)?)]))
    }

    pub fn start_types(&mut self, target: &Target) -> Answer {
        match &target.options.types {
            None => return Err(Refusal::because("This VM collects no types")),
            Some(_) if self.types.is_some() => {}
            // Someone else started the collector, and taking the profile would empty it for them.
            Some(types) if types.is_started() => {
                return Err(Refusal::because("Types are being collected for someone else"));
            }
            Some(types) => {
                types.start();
                self.types = Some(StartedTypes(types.clone()));
            }
        }
        done()
    }

    pub fn take_types(&mut self) -> Answer {
        let profile = self.types.as_ref().ok_or(NotStarted::ERROR).and_then(|it| it.0.take());
        Ok(json!(profile.map_err(Refusal::because)?.to_protocol()))
    }

    pub fn stop_types(&mut self) -> Answer {
        self.types = None;
        done()
    }
}

impl Drop for StartedTypes {
    fn drop(&mut self) {
        self.0.stop();
    }
}
