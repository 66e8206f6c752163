//! The log that V8 is writing for an isolate. Its length and its clock place samples within it.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::fs::{File, Metadata};
use std::io::Write;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use jitscope::clock::monotonic_nanos;

use crate::napi::Call;
use crate::system::{self, Descriptor};
use crate::v8::{self, IsolateId};

/// The thread may be put off the CPU during one reading of the clocks, but hardly during all.
const CLOCK_READINGS: usize = 4;

/// V8's flags are the whole process's, so a worker that starts later has no log either.
static IS_OFF: AtomicBool = AtomicBool::new(false);

pub(crate) struct EngineLog {
    pub path: PathBuf,
    /// V8's own, open until the isolate ends.
    pub descriptor: Descriptor,
    file: ManuallyDrop<File>,
}

impl EngineLog {
    pub fn find(folder: &Path, isolate: IsolateId) -> Result<Self, String> {
        let folder = folder.canonicalize().map_err(|error| format!("{folder:?}: {error}"))?;
        let owner = |path: &Path| {
            let name = path.strip_prefix(&folder).ok()?.to_str()?.strip_suffix(".log")?;
            let mut parts = name.strip_prefix("isolate-")?.split('-');
            // Each C library writes an address in its own way.
            let address = usize::from_str_radix(parts.next()?.trim_start_matches("0x"), 16).ok()?;
            Some((address, parts.next()?.parse().ok()?))
        };
        let this = Some((isolate.address(), std::process::id()));
        let log = system::open_files().find(|(_, path)| owner(path) == this);
        let (descriptor, path) = log.ok_or("V8 has opened no log for this thread")?;
        // SAFETY: V8 opened it for reading too, and closes it only when the isolate ends.
        Ok(Self { file: unsafe { system::borrow_file(descriptor) }, path, descriptor })
    }

    /// Has V8 stop logging on every thread, for good.
    pub fn turn_off(stop_flags: &str) {
        if !IS_OFF.swap(true, Ordering::Relaxed) {
            v8::set_flags(stop_flags);
        }
    }

    pub fn is_off() -> bool {
        IS_OFF.load(Ordering::Relaxed)
    }

    pub fn metadata(&self) -> Option<Metadata> {
        self.file.metadata().ok()
    }

    pub fn length(&self) -> Option<u64> {
        Some(self.metadata()?.len())
    }

    pub fn text(&self, part: Range<u64>) -> Option<String> {
        Some(String::from_utf8_lossy(&system::read_part(&self.file, part)?).into())
    }

    /// V8 too ignores a failure to write.
    pub fn append(&self, record: &[u8]) {
        _ = (&*self.file).write_all(record);
    }

    /// The system clock's reading at the log's time zero. V8 does not tell it, so this has V8 log a
    /// new shape and reads both clocks.
    pub fn clock_origin(&self, call: &Call) -> Option<u64> {
        let readings = (0..CLOCK_READINGS).filter_map(|reading| {
            let start = self.length()?;
            call.make_object_with(&CString::new(format!("jitscope clock {reading}")).ok()?).ok()?;
            let now = monotonic_nanos();
            now.checked_sub(self.last_shape_time(start)? * 1000)
        });
        readings.min()
    }

    fn last_shape_time(&self, start: u64) -> Option<u64> {
        let text = self.text(start..self.length()?)?;
        let record = text.lines().rev().find(|line| line.starts_with("map,"))?;
        record.split(',').nth(2)?.parse().ok()
    }
}
