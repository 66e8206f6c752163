use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use jitscope_core::internal::lock;

use super::format::naming;
use super::symbols::{SampledCode, SavedLibrary};
use crate::listeners::V8Log;
use crate::{Event, Listener, ListenerError};

/// A recording's log. It keeps its failure, and the native code that was sampled, for `finish`.
pub(super) struct Log {
    log: V8Log,
    path: PathBuf,
    failure: OnceLock<String>,
    sampled: Mutex<SampledCode>,
}

impl Log {
    pub fn create(path: &Path) -> io::Result<Self> {
        let log = V8Log::create_in_background(path)?;
        Ok(Self { log, path: path.into(), failure: OnceLock::new(), sampled: Mutex::default() })
    }

    pub fn status(&self) -> io::Result<()> {
        let failure = self.failure.get().map(|message| io::Error::other(&**message));
        failure.map(naming(&self.path)).map_or(Ok(()), Err)
    }

    pub fn native_names(&self) -> Vec<SavedLibrary> {
        lock(&self.sampled).names()
    }

    fn keep(&self, outcome: Result<(), ListenerError>) -> Result<(), ListenerError> {
        outcome.inspect_err(|error| drop(self.failure.set(error.to_string())))
    }
}

impl Listener for Log {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        // This comes first because it fails in a forked child, where the lock may be held for ever.
        self.keep(self.log.on_event(event))?;
        if SampledCode::wants(event) {
            lock(&self.sampled).add(event);
        }
        Ok(())
    }

    fn flush(&self) -> Result<(), ListenerError> {
        self.keep(self.log.flush())
    }

    fn name(&self) -> &str {
        "recording"
    }
}
