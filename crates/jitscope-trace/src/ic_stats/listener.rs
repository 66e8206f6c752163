use std::fmt;
use std::sync::{Arc, Mutex};

use jitscope_core::internal::lock;
use jitscope_core::{Event, Listener, ListenerError};

use super::live;
use super::resolver::Resolver;

/// Makes IC statistics from a running VM's [`Event::Ic`]s, for the installed tracer.
///
/// It follows the VM's code and shapes even while the statistics are off, so that a trace that
/// starts later has their names. Use one for each dispatcher.
pub struct IcStatsListener {
    resolver: Mutex<Resolver>,
}

impl IcStatsListener {
    /// Add the result to the VM's dispatcher.
    pub fn new() -> Arc<Self> {
        Arc::new(Self { resolver: Mutex::default() })
    }
}

impl Listener for IcStatsListener {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        match event {
            Event::Ic(ic) if live::category().is_on() => {
                // The tracer may call back into the VM, so it is called without the lock.
                let full = live::add(&lock(&self.resolver).resolve(ic));
                live::send(full);
            }
            Event::Ic(_) | Event::Tick(_) => {}
            _ => lock(&self.resolver).apply(event),
        }
        Ok(())
    }

    fn flush(&self) -> Result<(), ListenerError> {
        crate::flush();
        Ok(())
    }
}

impl fmt::Debug for IcStatsListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IcStatsListener").finish_non_exhaustive()
    }
}
