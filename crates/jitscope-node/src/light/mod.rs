//! A log without V8's: the addon follows V8's code events itself, and writes only the code that a
//! sample touches, just before that sample.

mod code;
mod script;

use std::fs::{File, Metadata};
use std::io::{self, BufWriter};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{SystemTime, UNIX_EPOCH};

use jitscope::event::{ClockOrigin, Engine, Tick};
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
    code: LiveCode,
}

/// What a light log is of.
pub(crate) struct Subject<'s> {
    pub isolate: IsolateId,
    pub ranges: CodeRanges,
    pub v8_version: &'s str,
    pub origin_nanos: u64,
    pub strings: Strings,
}

impl LightLog {
    /// The file is named as V8 would name it.
    pub fn create_file(folder: &Path, isolate: IsolateId) -> io::Result<File> {
        let millis = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let name =
            format!("isolate-{:#x}-{}-{millis}-v8.log", isolate.address(), std::process::id());
        File::create_new(folder.join(name))
    }

    pub fn new(file: File, subject: &Subject<'_>, sampler: &Arc<Dispatcher>) -> io::Result<Self> {
        let file = Arc::new(file);
        let log = V8Log::new(BufWriter::with_capacity(BUFFER_BYTES, file.clone()))?;
        let header: [Event<'_>; 2] = [
            Engine::new("V8", subject.v8_version).into(),
            ClockOrigin::new(subject.origin_nanos).into(),
        ];
        header.iter().try_for_each(|event| log.on_event(event)).map_err(io::Error::other)?;
        log.flush().map_err(io::Error::other)?;
        let code = LiveCode::new(
            subject.strings,
            subject.origin_nanos,
            subject.isolate,
            subject.ranges.clone(),
        );
        Ok(Self {
            sampler: Arc::downgrade(sampler),
            open: Mutex::new(Some(Open { file, log, code })),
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
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for LightLog {
    fn observe(&self, event: &CodeEvent<'_>) {
        // The samples so far refer to the code as it was.
        if self.lock().as_ref().is_some_and(|open| open.code.is_disturbed_by(event)) {
            self.sampler.upgrade().inspect(|sampler| sampler.tick_sources().report());
        }
        let Some(Open { log, code, .. }) = &mut *self.lock() else { return };
        // If this fails, so does the next sample, which ends the log.
        _ = code.follow(event, log);
    }
}

impl Listener for LightLog {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        let Some(Open { log, code, .. }) = &mut *self.lock() else { return Ok(()) };
        let tick: Option<&Tick<'_>> = match event {
            Event::Tick(tick) => Some(tick),
            Event::WaitSampled(sample) => Some(&sample.tick),
            _ => None,
        };
        tick.map_or(Ok(()), |tick| code.write_those_in(tick, log))?;
        log.on_event(event)
    }

    fn flush(&self) -> Result<(), ListenerError> {
        self.lock().as_ref().map_or(Ok(()), |open| open.log.flush())
    }
}
