//! `jit-<pid>.dump`, from which `perf inject --jit` makes one ELF file for each piece of code.
//!
//! The format is in `tools/perf/Documentation/jitdump-specification.txt` of the Linux sources.
//! Where perf itself disagrees with that, these modules follow perf and say so.

mod dump;
mod history;
mod marker;
mod records;
mod unwind;

use std::io;
use std::path::Path;

use jitscope_core::{Event, Listener, ListenerError};

use crate::common::is_machine_code;
use crate::common::process::ForkSafe;
use crate::common::shared_file::with_path;
use dump::Dump;

/// One for each folder, for the life of the process: perf would inject a file again for each time
/// that it was opened.
static DUMPS: ForkSafe<Vec<Dump>> = ForkSafe::new(Vec::new());

/// Gives perf the name, instructions, lines and unwind data of code, also where it moves or its
/// address is reused.
///
/// Each record is in the file when the event returns. Instructions that the event does not carry
/// are read from the process's memory.
///
/// ```no_run
/// let dispatcher = jitscope::Dispatcher::new();
/// dispatcher.add(std::sync::Arc::new(jitscope::listeners::JitDump::in_folder(".")?));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct JitDump {
    dump: usize,
}

impl JitDump {
    /// Opens this process's dump in `folder`, keeping what other engines in the process have
    /// written. The folder must exist, on a file system that allows execution.
    pub fn in_folder(folder: impl AsRef<Path>) -> io::Result<Self> {
        let folder = folder.as_ref();
        let folder = folder.canonicalize().map_err(|error| with_path(folder, error))?;
        DUMPS.with(|dumps| {
            if let Some(dump) = dumps.iter().position(|dump| dump.is_in(&folder)) {
                return Ok(Self { dump });
            }
            dumps.push(Dump::open(folder)?);
            Ok(Self { dump: dumps.len() - 1 })
        })
    }

    #[inline]
    fn write(&self, write: impl FnOnce(&mut Dump) -> io::Result<()>) -> Result<(), ListenerError> {
        Ok(DUMPS.with(|dumps| {
            let dump = &mut dumps[self.dump];
            dump.follow_fork()?;
            write(dump)
        })?)
    }
}

impl Listener for JitDump {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        match event {
            Event::CodeCreated(code) if is_machine_code(code) => self.write(|dump| dump.load(code)),
            Event::CodeMoved(moved) => self.write(|dump| dump.relocate(moved.from, moved.to)),
            // The format has no deletion: a later load takes over the addresses.
            _ => Ok(()),
        }
    }

    fn flush(&self) -> Result<(), ListenerError> {
        self.write(|_| Ok(()))
    }

    fn name(&self) -> &str {
        "jitdump"
    }
}
