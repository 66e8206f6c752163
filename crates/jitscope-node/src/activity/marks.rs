//! Notes the stack when a module is compiled, or a job goes to the thread pool.
//!
//! V8 tells of each new script, so the module loader needs no hook that a program could notice.

use std::sync::{Arc, Mutex, Weak};

use jitscope::clock::monotonic_nanos;
use jitscope::event::{Description, Mark};
use jitscope::{Dispatcher, Event};
use jitscope_core::internal::lock;
use rustc_hash::FxHashMap;

use super::Clock;
use crate::engine_log::EngineLog;
use crate::isolate::Observer;
use crate::sampling::javascript_frames;
use crate::translate::{self, Named};
use crate::v8::{CodeEvent, CodeKind, IsolateId};

/// Jobs of one name are marked no more often than this.
const JOB_PAUSE_NANOS: u64 = 5_000_000;
/// How V8 starts the name of a script's top level.
const TOP_LEVEL_TAGS: [&[u8]; 2] = [b"Script:", b"Eval:"];

pub(super) struct Marks {
    isolate: IsolateId,
    sampler: Weak<Dispatcher>,
    engine_log: Option<Arc<EngineLog>>,
    clock: Clock,
    next_jobs: Mutex<FxHashMap<Box<str>, u64>>,
}

impl Marks {
    pub fn new(
        isolate: IsolateId,
        sampler: Weak<Dispatcher>,
        engine_log: Option<Arc<EngineLog>>,
        clock: Clock,
    ) -> Self {
        Self { isolate, sampler, engine_log, clock, next_jobs: Mutex::default() }
    }

    #[expect(clippy::redundant_closure, reason = "a variant takes only one lifetime")]
    pub fn job(&self, name: &str) {
        let (now, mut next_jobs) = (monotonic_nanos(), lock(&self.next_jobs));
        if next_jobs.get(name).is_none_or(|&next| now >= next) {
            next_jobs.insert(name.into(), now + JOB_PAUSE_NANOS);
            self.mark(name, |mark| Event::JobQueued(mark));
        }
    }

    fn mark(&self, name: &str, event: fn(Mark<'_>) -> Event<'_>) {
        let now = monotonic_nanos();
        let Some(sampler) = self.sampler.upgrade().filter(|_| self.clock.window.contains(&now))
        else {
            return;
        };
        // A reader gives the loader's ticks to the module that follows them.
        sampler.tick_sources().report();
        if let Some(length) = self.engine_log.as_ref().and_then(|log| log.length()) {
            sampler.emit(|| Event::LogPosition(length));
        }
        let frames = javascript_frames(self.isolate);
        sampler.emit(|| event(Mark::new(name, self.clock.timestamp(now), &frames)));
    }
}

impl Observer for Marks {
    #[expect(clippy::redundant_closure, reason = "a variant takes only one lifetime")]
    fn observe(&self, event: &CodeEvent<'_>) {
        let CodeEvent::Added(code) = event else { return };
        if code.kind != CodeKind::Bytecode
            || !TOP_LEVEL_TAGS.iter().any(|tag| code.name.starts_with(tag))
        {
            return;
        }
        let script = code.script.map(|script| (script.id(), None));
        let named = Named { kind: code.kind, size: 0, name: code.name, script };
        translate::with_code(code.addr, &named, |code| {
            if let Description::Function(function) = code.description
                && !function.script.is_empty()
                && !function.script.starts_with("node:")
            {
                self.mark(function.script, |mark| Event::ModuleCompiled(mark));
            }
        });
    }
}
