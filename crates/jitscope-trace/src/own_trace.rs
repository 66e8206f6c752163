use std::io;
use std::sync::Arc;

use super::{Filter, Recorder, RecorderBuilder, control};

/// Tracing that a recording or a DevTools session has started. It takes no trace away from anyone
/// else, and stops none but its own.
#[derive(Debug)]
pub struct OwnTrace(Arc<Recorder>);

impl OwnTrace {
    pub fn start(recorder: RecorderBuilder, filter: &str) -> io::Result<Self> {
        let recorder = recorder.build()?;
        if control::start_alone(recorder.clone(), &filter.into()) {
            Ok(Self(recorder))
        } else {
            Err(io::Error::new(io::ErrorKind::ResourceBusy, "Tracing has already been started"))
        }
    }

    pub fn stop(self) -> Arc<Recorder> {
        self.0.clone()
    }

    pub(crate) fn recorder(&self) -> &Recorder {
        &self.0
    }

    pub(crate) fn is_installed(&self) -> bool {
        control::is_installed(&*self.0)
    }

    pub(crate) fn set_filter(&self, filter: &Filter) {
        control::set_own_filter(&*self.0, filter);
    }

    pub(crate) fn end(&self) {
        control::stop_own(&*self.0);
    }
}

impl Drop for OwnTrace {
    fn drop(&mut self) {
        self.end();
    }
}
