//! A log without V8's: the addon follows V8's code events itself, and writes only the code that a
//! sample touches, just before that sample.
//!
//! Beside V8's log it holds only the samples, unless a storm of new code ends that log.

mod code;
mod script;

use std::fs::{File, Metadata};
use std::io::{self, BufWriter};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{SystemTime, UNIX_EPOCH};

use jitscope::event::WaitSample;
use jitscope::listeners::V8Log;
use jitscope::{Dispatcher, Event, Listener, ListenerError};

use crate::code_ranges::CodeRanges;
use crate::isolate::Observer;
use crate::napi::Strings;
use crate::v8::{CodeEvent, IsolateId};
use code::LiveCode;

const BUFFER_BYTES: usize = 128 << 10;

/// Listens to the sampler, and observes the isolate.
pub(crate) struct LightLog {
    sampler: Weak<Dispatcher>,
    /// `None` once it has been closed.
    open: Mutex<Option<Open>>,
}

struct Open {
    file: Arc<File>,
    log: V8Log,
    follows_code: bool,
    code: LiveCode,
}

/// What a light log is of.
pub(crate) struct Subject {
    pub isolate: IsolateId,
    pub ranges: CodeRanges,
    pub origin_nanos: u64,
    pub strings: Strings,
}

impl LightLog {
    /// The file is named as V8 would name it.
    pub fn create_file(folder: &Path, isolate: IsolateId) -> io::Result<File> {
        let millis = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let name =
            format!("isolate-{:#x}-{}-{millis}-v8.log", isolate.address(), std::process::id());
        let file = File::create_new(folder.join(name))?;
        // There, `attach` tells by the lock that the file is still being written.
        _ = cfg!(target_os = "macos") && file.try_lock().is_ok();
        Ok(file)
    }

    pub fn new(file: File, subject: &Subject, sampler: &Arc<Dispatcher>) -> io::Result<Self> {
        let file = Arc::new(file);
        let log = V8Log::new(BufWriter::with_capacity(BUFFER_BYTES, file.clone()))?;
        let code = LiveCode::new(
            subject.strings,
            subject.origin_nanos,
            subject.isolate,
            subject.ranges.clone(),
        );
        Ok(Self {
            sampler: Arc::downgrade(sampler),
            open: Mutex::new(Some(Open { file, log, follows_code: false, code })),
        })
    }

    pub fn metadata(&self) -> Option<Metadata> {
        self.lock().as_ref()?.file.metadata().ok()
    }

    /// Closes the file, and frees all that is known of the code.
    pub fn close(&self) {
        *self.lock() = None;
    }

    fn lock(&self) -> MutexGuard<'_, Option<Open>> {
        jitscope_core::internal::lock(&self.open)
    }
}

impl Observer for LightLog {
    fn observe(&self, event: &CodeEvent<'_>) {
        // The samples so far refer to the code as it was.
        if self.lock().as_ref().is_some_and(|open| open.code.is_disturbed_by(event)) {
            self.sampler.upgrade().inspect(|sampler| sampler.tick_sources().report());
        }
        let Some(Open { log, follows_code, code, .. }) = &mut *self.lock() else { return };
        *follows_code = true;
        // If this fails, so does the next sample, which ends the log.
        _ = code.follow(event, log);
    }
}

impl Listener for LightLog {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        let Some(Open { log, follows_code, code, .. }) = &mut *self.lock() else { return Ok(()) };
        match event {
            _ if !*follows_code => {}
            Event::Tick(tick) | Event::WaitSampled(WaitSample { tick, .. }) => {
                code.write_those_in(tick.frames, tick.top_of_stack, Some(tick.pc), log)?;
            }
            Event::ModuleCompiled(mark) => {
                code.write_those_in(mark.frames, None, None, log)?;
                code.write_latest_script_if_it_imports(mark.frames, log)?;
            }
            Event::JobQueued(mark) => code.write_those_in(mark.frames, None, None, log)?,
            _ => {}
        }
        log.on_event(event)
    }

    fn flush(&self) -> Result<(), ListenerError> {
        self.lock().as_ref().map_or(Ok(()), |open| open.log.flush())
    }
}
