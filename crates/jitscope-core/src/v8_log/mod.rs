//! Writes every event as a V8 log, which `node --prof-process` and jitscope both read.
//!
//! What V8's records cannot hold goes in records whose kind starts with `jitscope-`, which other
//! readers skip. `docs/log-format.md` lists them.

mod code;
mod host;
mod line;
mod records;

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use line::Records;

use crate::clock::origin_nanos;
use crate::event::ClockOrigin;
use crate::sync::lock;
use crate::{Event, Listener, ListenerError};

/// The version of the `jitscope-` records.
const HEADER: &[u8] = b"jitscope-log,1\n";

/// A listener that writes a V8 log.
///
/// ```
/// use std::sync::Arc;
/// use jitscope::event::{Code, CodeAddr, CodeTag, Description};
/// use jitscope::{Dispatcher, listeners::V8Log};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("v8.log");
/// let dispatcher = Dispatcher::new();
/// dispatcher.add(Arc::new(V8Log::create(&path)?));
/// dispatcher.emit(|| Code::new(CodeAddr(0x1000), 64, CodeTag::Stub, Description::Name("add")));
/// assert!(std::fs::read_to_string(path)?.ends_with(",0x1000,64,add\n"));
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct V8Log(Mutex<Output>);

struct Output {
    writer: Box<dyn Write + Send>,
    records: Records,
}

impl V8Log {
    /// Writes to a new file, one `write` for each event, so a process that is killed loses nothing.
    /// A symbolic link at `path` is not followed.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
        let start = |file| {
            let log = Self::new(file)?;
            log.write(&ClockOrigin::new(origin_nanos()).into())?;
            Ok(log)
        };
        (options.write(true).create(true).truncate(true).open(path).and_then(start))
            .map_err(|error: io::Error| io::Error::new(error.kind(), format!("{path:?}: {error}")))
    }

    /// Like [`create`](Self::create), with a name in V8's pattern that no other VM or process
    /// takes: `isolate-0x1-PID-v8.log`.
    pub fn in_folder(folder: impl AsRef<Path>) -> io::Result<Self> {
        static LOGS: AtomicU64 = AtomicU64::new(1);
        let (number, pid) = (LOGS.fetch_add(1, Ordering::Relaxed), std::process::id());
        Self::create(folder.as_ref().join(format!("isolate-{number:#x}-{pid}-v8.log")))
    }

    /// Writes to `writer`, which may buffer: it is flushed when the dispatcher is.
    pub fn new(mut writer: impl Write + Send + 'static) -> io::Result<Self> {
        writer.write_all(HEADER)?;
        Ok(Self(Mutex::new(Output { writer: Box::new(writer), records: Records::default() })))
    }

    fn write(&self, event: &Event<'_>) -> io::Result<()> {
        let Output { writer, records } = &mut *lock(&self.0);
        records.text.clear();
        records.add_event(event);
        writer.write_all(records.text.as_bytes())
    }
}

impl Listener for V8Log {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        Ok(self.write(event)?)
    }

    fn flush(&self) -> Result<(), ListenerError> {
        Ok(lock(&self.0).writer.flush()?)
    }

    fn name(&self) -> &str {
        "v8-log"
    }
}

impl fmt::Debug for V8Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("V8Log").finish_non_exhaustive()
    }
}
