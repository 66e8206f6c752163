//! Writes every event as a V8 log, which `node --prof-process` and jitscope both read.
//!
//! What V8's records cannot hold goes in records whose kind starts with `jitscope-`, which other
//! readers skip. `docs/log-format.md` lists them.

mod about;
mod code;
mod host;
mod line;
mod output;
mod records;

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::process_id::process_id;
use output::Output;

use crate::clock::origin_nanos;
use crate::event::ClockOrigin;
use crate::own_thread::spawn_unsignalled;
use crate::{Event, Listener, ListenerError};

/// The version of the `jitscope-` records.
const HEADER: &[u8] = b"jitscope-log,1\n";

/// A listener that writes a V8 log.
///
/// A log belongs to the process that made it. In a forked child it writes nothing, and fails.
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
pub struct V8Log {
    output: Arc<Output>,
    process: u32,
}

impl V8Log {
    /// Writes to a new file, one `write` for each event, so a process that is killed loses nothing.
    /// Only an event that comes while a tick is being written does not wait for its `write`. A
    /// symbolic link at `path` is not followed.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::create_with(path.as_ref(), Self::new)
    }

    /// Like [`create`](Self::create), but a thread of the log's own does the writing, so that a
    /// slow disk holds nobody up. A process that is killed loses what that thread had not yet
    /// written, and the log fails if it falls 256 MiB behind.
    pub fn create_in_background(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::create_with(path.as_ref(), |file| {
            let log = Self::with_header(Box::new(file), true)?;
            let output = log.output.clone();
            spawn_unsignalled("jitscope-log", move || output.run()).map(|_| log)
        })
    }

    /// Like [`create`](Self::create), with a name in V8's pattern that no other VM or process
    /// takes: `isolate-0x1-PID-v8.log`.
    pub fn in_folder(folder: impl AsRef<Path>) -> io::Result<Self> {
        static LOGS: AtomicU64 = AtomicU64::new(1);
        let (number, pid) = (LOGS.fetch_add(1, Ordering::Relaxed), std::process::id());
        Self::create(folder.as_ref().join(format!("isolate-{number:#x}-{pid}-v8.log")))
    }

    /// Writes to `writer`, which may buffer: it is flushed when the dispatcher is.
    pub fn new(writer: impl Write + Send + 'static) -> io::Result<Self> {
        Self::with_header(Box::new(writer), false)
    }

    fn with_header(mut writer: Box<dyn Write + Send>, has_own_thread: bool) -> io::Result<Self> {
        writer.write_all(HEADER)?;
        let output = Arc::new(Output::new(writer, has_own_thread));
        Ok(Self { output, process: process_id() })
    }

    fn create_with(path: &Path, make: fn(File) -> io::Result<Self>) -> io::Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
        let start = |file| {
            let log = make(file)?;
            log.output.add(&ClockOrigin::new(origin_nanos()).into())?;
            Ok(log)
        };
        (options.write(true).create(true).truncate(true).open(path).and_then(start))
            .map_err(|error: io::Error| io::Error::new(error.kind(), format!("{path:?}: {error}")))
    }

    /// In a forked child the locks may be held for ever, and the records would mix with the parent's.
    fn own_output(&self) -> Result<&Output, &'static str> {
        let is_own = self.process == process_id();
        is_own.then_some(&*self.output).ok_or("a forked child cannot write to its parent's log")
    }
}

impl Drop for V8Log {
    fn drop(&mut self) {
        match self.own_output() {
            Ok(output) => output.close(),
            // Dropping a buffered writer would write the parent's records a second time.
            Err(_) => std::mem::forget(self.output.clone()),
        }
    }
}

impl Listener for V8Log {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        Ok(self.own_output()?.add(event)?)
    }

    fn flush(&self) -> Result<(), ListenerError> {
        Ok(self.own_output()?.flush()?)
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
