use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::format::naming;
use crate::listeners::V8Log;
use crate::{Event, Listener, ListenerError};

/// A recording's log. It keeps its failure for `finish`.
pub(super) struct Log {
    log: V8Log,
    path: PathBuf,
    failure: OnceLock<String>,
}

impl Log {
    pub fn create(path: &Path) -> io::Result<Self> {
        Ok(Self { log: V8Log::create(path)?, path: path.into(), failure: OnceLock::new() })
    }

    pub fn status(&self) -> io::Result<()> {
        let failure = self.failure.get().map(|message| io::Error::other(&**message));
        failure.map(naming(&self.path)).map_or(Ok(()), Err)
    }
}

impl Listener for Log {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        self.log.on_event(event).inspect_err(|error| drop(self.failure.set(error.to_string())))
    }

    fn name(&self) -> &str {
        "recording"
    }
}
