use std::io;
use std::sync::Arc;

use super::{Recorder, RecorderBuilder, control};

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
}

impl Drop for OwnTrace {
    fn drop(&mut self) {
        control::stop_own(&*self.0);
    }
}
