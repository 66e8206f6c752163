//! The log that V8 is writing for an isolate. Its length and its clock place samples within it.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::fs::{self, File, Metadata};
use std::io::Write;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use jitscope::clock::monotonic_nanos;

use crate::napi::Call;
use crate::v8::IsolateId;

/// The thread may be put off the CPU during one reading of the clocks, but hardly during all.
const CLOCK_READINGS: usize = 4;

pub(crate) struct EngineLog {
    pub path: PathBuf,
    /// V8's own, open until the isolate ends.
    pub descriptor: RawFd,
    file: ManuallyDrop<File>,
}

impl EngineLog {
    pub fn find(folder: &Path, isolate: IsolateId) -> Result<Self, String> {
        let prefix = format!("isolate-{:#x}-{}-", isolate.address(), std::process::id());
        let folder = folder.canonicalize().map_err(|error| format!("{folder:?}: {error}"))?;
        let is_the_log = |path: &PathBuf| {
            let name = path.strip_prefix(&folder).ok().and_then(Path::to_str);
            name.is_some_and(|name| name.starts_with(&prefix) && name.ends_with(".log"))
        };
        let open = fs::read_dir("/proc/self/fd").map_err(|error| format!("/proc: {error}"))?;
        let mut logs = open.flatten().filter_map(|entry| {
            let path = fs::read_link(entry.path()).ok().filter(is_the_log)?;
            let descriptor = entry.file_name().to_str()?.parse().ok()?;
            // SAFETY: V8 opened it for reading too, and it is never closed from here.
            let file = ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) });
            Some(Self { file, path, descriptor })
        });
        logs.next().ok_or_else(|| "V8 has opened no log for this thread".into())
    }

    pub fn metadata(&self) -> Option<Metadata> {
        self.file.metadata().ok()
    }

    pub fn length(&self) -> Option<u64> {
        Some(self.metadata()?.len())
    }

    pub fn text(&self, part: Range<u64>) -> Option<String> {
        let mut text = vec![0; part.end.checked_sub(part.start)? as usize];
        self.file.read_exact_at(&mut text, part.start).ok()?;
        Some(String::from_utf8_lossy(&text).into())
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
