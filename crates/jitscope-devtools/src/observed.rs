//! What a target has heard of its VM.

use std::sync::{Arc, Mutex, Weak};

use jitscope_core::clock::Timestamp;
use jitscope_core::event::ScriptId;
use jitscope_core::internal::lock;
use jitscope_core::{Event, Listener, ListenerError};
use jitscope_trace::internal::CodeIndex;

use super::cpu_profile::CpuProfile;

#[derive(Default)]
pub(super) struct Observed {
    /// In the order of their arrival.
    pub scripts: Mutex<Vec<Arc<KnownScript>>>,
    code: Mutex<CodeIndex>,
    profiles: Mutex<Vec<Weak<Mutex<CpuProfile>>>>,
}

pub(super) struct KnownScript {
    pub id: ScriptId,
    pub name: String,
    pub source: String,
}

impl Observed {
    /// The profile gets every sample for as long as it lives.
    pub fn start_profile(&self) -> Arc<Mutex<CpuProfile>> {
        let profile = Arc::new(Mutex::new(CpuProfile::starting_at(Timestamp::now())));
        lock(&self.profiles).push(Arc::downgrade(&profile));
        profile
    }

    fn each_profile(&self, add: impl Fn(&mut CpuProfile)) {
        lock(&self.profiles)
            .retain(|profile| profile.upgrade().map(|profile| add(&mut lock(&profile))).is_some());
    }
}

impl Listener for Observed {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        match event {
            Event::Script(script) => {
                let (name, source) = (script.name.into(), script.source.into());
                lock(&self.scripts).push(Arc::new(KnownScript { id: script.id, name, source }));
            }
            Event::Tick(tick) => self.each_profile(|it| it.add_tick(tick, &lock(&self.code))),
            Event::Waited(wait) => self.each_profile(|profile| profile.add_wait(wait)),
            Event::TicksLost(_) => self.each_profile(CpuProfile::add_loss),
            Event::Ic(_) => {}
            _ => lock(&self.code).apply(event),
        }
        Ok(())
    }

    fn name(&self) -> &str {
        "devtools"
    }
}
