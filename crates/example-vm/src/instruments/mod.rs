//! All that the VM does in order to be seen. While nobody looks, each call here is a load and a
//! branch, or a store.

mod events;
mod sampling;
mod types;

use std::io;
use std::sync::Arc;

pub use events::point_of;
use jitscope::sampler::{self, SampledThread, Sampler};
use jitscope::type_profile::TypeCollector;
use jitscope::{Dispatcher, Event};

/// A real VM would not need this. It is there to measure what the instruments cost.
pub const COMPILED_IN: bool = cfg!(feature = "instruments");

pub struct Instruments {
    pub dispatcher: Arc<Dispatcher>,
    pub types: Arc<TypeCollector>,
    pub script: String,
    thread: Option<SampledThread>,
    /// The sampler is idle until a recording or a client wants samples.
    pub sampler: Sampler,
}

impl Instruments {
    pub fn new(script: String) -> io::Result<Self> {
        // Every tool joins before the program is loaded. If one could join later, this would be
        // `Dispatcher::with_retained_code` or `with_enumerator`.
        let dispatcher = Arc::new(Dispatcher::new());
        let sampler = Sampler::start(dispatcher.clone(), sampler::Options::new().on_demand(true))?;
        Ok(Self { dispatcher, types: Arc::default(), script, thread: None, sampler })
    }

    fn is_active(&self) -> bool {
        COMPILED_IN && self.dispatcher.is_active()
    }

    fn emit<'a, E: Into<Event<'a>>>(&self, build: impl FnOnce() -> E) {
        if COMPILED_IN {
            self.dispatcher.emit(build);
        }
    }
}

/// `jitscope::trace::span!`, if the instruments are compiled in.
macro_rules! span {
    ($($event:tt)*) => {
        let _span = $crate::instruments::COMPILED_IN.then(|| jitscope::trace::complete!($($event)*));
    };
}

/// The same for `jitscope::trace::counter!`.
macro_rules! counter {
    ($($event:tt)*) => {
        if $crate::instruments::COMPILED_IN {
            jitscope::trace::counter!($($event)*);
        }
    };
}

pub(crate) use {counter, span};
