//! Analyses a VM's events as they happen.

use std::sync::{Mutex, PoisonError};

use jitscope::clock::Timestamp;
use jitscope::{Event, Listener, ListenerError};

use super::Analyzer;
use crate::Analysis;

/// An [`Analyzer`] that can join a [`Dispatcher`](jitscope::Dispatcher).
pub struct LiveAnalyzer(Mutex<Analyzer>);

impl LiveAnalyzer {
    /// Wraps an analyzer, so that any thread can feed it.
    pub fn new(analyzer: Analyzer) -> Self {
        Self(Mutex::new(analyzer))
    }

    /// Ends the analysis, and starts an empty one.
    pub fn finish(&self) -> Analysis {
        std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)).finish()
    }
}

impl Listener for LiveAnalyzer {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        let mut analyzer = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if event.time().is_none() {
            analyzer.handle(&Event::ClockRead(Timestamp::now()));
        }
        analyzer.handle(event);
        Ok(())
    }

    fn name(&self) -> &str {
        "analysis"
    }
}
