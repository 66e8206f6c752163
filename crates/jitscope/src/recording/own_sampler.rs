use std::cell::RefCell;
use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

use crate::Dispatcher;
use crate::sampler::{Options, SampledThread, Sampler};

thread_local! {
    /// These cannot leave their thread, and a recording can. They are idle once their sampler has
    /// gone.
    static ATTACHED: RefCell<Vec<(Weak<Sampler>, SampledThread)>> = const { RefCell::new(Vec::new()) };
}

/// Samples the thread that started a recording, for a VM that has no sampler.
pub(super) struct OwnSampler(Option<Arc<Sampler>>);

impl OwnSampler {
    pub fn start(dispatcher: &Arc<Dispatcher>, interval: Option<Duration>) -> io::Result<Self> {
        let sampler = Sampler::start(dispatcher.clone(), Options::new().interval(interval))?;
        let sampler = Arc::new(sampler);
        let attached = (Arc::downgrade(&sampler), sampler.sample_this_thread()?);
        forget_idle();
        ATTACHED.try_with(|all| all.borrow_mut().push(attached)).map_err(io::Error::other)?;
        Ok(Self(Some(sampler)))
    }
}

impl Drop for OwnSampler {
    fn drop(&mut self) {
        self.0 = None;
        forget_idle();
    }
}

fn forget_idle() {
    let _ =
        ATTACHED.try_with(|all| all.borrow_mut().retain(|(sampler, _)| sampler.strong_count() > 0));
}
