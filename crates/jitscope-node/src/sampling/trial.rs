//! Takes real samples of a stack whose content is known, to see that the sampler works in this Node.

#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use jitscope::Dispatcher;
use jitscope::sampler::{Hook, Options, Sample, Sampler, Stack};

use super::hook::V8Stack;
use crate::v8::IsolateId;

const INTERVAL: Duration = Duration::from_micros(200);
const MOST_SAMPLES: u32 = 500;
const TIME_LIMIT: Duration = Duration::from_secs(3);
const NO_LOG: crate::system::Descriptor = -1;

#[derive(Default)]
struct Counts {
    taken: AtomicU32,
    right: AtomicU32,
}

struct Trial(V8Stack, Arc<Counts>);

// SAFETY: it calls only what the real hook does, and changes atomics.
unsafe impl Hook for Trial {
    fn fill(&self, stack: &Stack, _: &mut Sample<'_>) {
        self.1.right.fetch_add(self.0.reads_a_callback_right(stack).into(), Relaxed);
        self.1.taken.fetch_add(1, Relaxed);
    }
}

/// The caller must be JavaScript that runs in the interpreter.
pub(super) fn run() -> Result<(), String> {
    crate::loader::stay_loaded();
    let counts = Arc::new(Counts::default());
    let hook = Trial(V8Stack::new(IsolateId::current()?, NO_LOG, false)?, counts.clone());
    let start = || {
        let sampler =
            Sampler::start(Arc::new(Dispatcher::new()), Options::new().interval(INTERVAL))?;
        std::io::Result::Ok((sampler.sample_this_thread_with(hook)?, sampler))
    };
    let _sampling = start().map_err(|error| error.to_string())?;
    let started = Instant::now();
    while counts.right.load(Relaxed) == 0 {
        if counts.taken.load(Relaxed) >= MOST_SAMPLES {
            return Err("this Node's stack is not laid out as expected".into());
        }
        if started.elapsed() > TIME_LIMIT {
            return Err("this system's timers interrupt no thread".into());
        }
    }
    Ok(())
}
