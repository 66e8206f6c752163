//! Writes a recording of a running VM: the folder that `jitscope report` explains.
//!
//! ```
//! use std::sync::Arc;
//! use jitscope::event::Engine;
//! use jitscope::recording::{Options, Recording};
//!
//! # let folder = tempfile::tempdir()?;
//! let dispatcher = Arc::new(jitscope::Dispatcher::new());
//! let recording = Recording::start(&dispatcher, &folder, Options::new())?;
//! dispatcher.emit(|| Engine::new("toy", "1.0"));
//! // … run the program …
//! recording.finish()?;
//! assert!(folder.path().join("v8.log").exists());
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Ticks come from the dispatcher's sampler. If it has none, the calling thread is sampled by its
//! frame pointers, on platforms that have the sampler. Start before the VM has made code and shapes:
//! of the past, a recording hears only what the dispatcher tells any late listener.

#[doc(hidden)]
pub mod format;
mod log;
mod manifest;
#[cfg(has_sampler)]
mod own_sampler;
mod symbols;

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt, io, process};

use jitscope_core::internal::TickDemand;
use jitscope_trace::internal::SharedTrace;

use format::{Folder, GAP_PREFIX, Manifest, NOTES_FILE, SYMBOLS_FILE, naming, replace_file};
use log::Log;

use crate::trace::JsonWriter;
use crate::type_profile::TypeCollector;
use crate::{Dispatcher, clock};

/// A recording that starts later than this after the clock does says so, and reports start there.
const LATE_MILLIS: u64 = 100;

/// What to record besides the dispatcher's events.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    interval: Option<Duration>,
    types: Option<Arc<TypeCollector>>,
    trace: Option<String>,
    own_ticks: bool,
}

/// A recording that is being written. Dropping it finishes it.
#[must_use = "the recording ends when this is dropped"]
pub struct Recording {
    dispatcher: Arc<Dispatcher>,
    folder: Folder,
    manifest: Manifest,
    log: Arc<Log>,
    demands: Vec<TickDemand>,
    trace: Option<SharedTrace>,
    /// The flag says whether this recording started the collector, and so must stop it.
    types: Option<(Arc<TypeCollector>, bool)>,
}

impl Options {
    /// Events and ticks, and nothing else.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time between samples, unless the sampler is already running.
    pub fn interval(self, interval: impl Into<Option<Duration>>) -> Self {
        Self { interval: interval.into(), ..self }
    }

    /// Says that the VM has a profiler of its own, so that no thread is sampled for it. It reports
    /// [`Sampling`](crate::event::Sampling), and then its ticks.
    pub fn own_ticks(self, own_ticks: bool) -> Self {
        Self { own_ticks, ..self }
    }

    /// Starts this collector, and saves its type profile at the end.
    pub fn types(self, collector: impl Into<Option<Arc<TypeCollector>>>) -> Self {
        Self { types: collector.into(), ..self }
    }

    /// Records the trace events that this [`Filter`](crate::trace::Filter) chooses. The process has
    /// one tracer, which recordings share, so this fails if anything else is tracing.
    pub fn trace(self, filter: impl Into<String>) -> Self {
        Self { trace: Some(filter.into()).filter(|filter| !filter.trim().is_empty()), ..self }
    }
}

impl Recording {
    /// Starts recording into `folder`, which is created. An earlier recording there is replaced; a
    /// folder that holds anything else, or that is being recorded into, is refused.
    pub fn start(
        dispatcher: &Arc<Dispatcher>,
        folder: impl AsRef<Path>,
        options: Options,
    ) -> io::Result<Self> {
        let folder = Folder::claim(folder.as_ref())?;
        let command = env::args_os().map(|word| word.to_string_lossy().into()).collect();
        let mut manifest = Manifest::new(command, clock::origin_nanos());
        manifest.pid = Some(process::id());
        manifest.from_millis = manifest.elapsed_millis().filter(|&millis| millis > LATE_MILLIS);
        manifest.trace_categories =
            options.trace.iter().flat_map(|it| it.split(',')).map(String::from).collect();
        folder.save_manifest(&manifest)?;

        let log = Arc::new(Log::create(&folder.path().join("v8.log"))?);
        dispatcher.add(log.clone());
        let dispatcher = dispatcher.clone();
        let mut recording = Self {
            dispatcher,
            folder,
            manifest,
            log,
            demands: Vec::new(),
            trace: None,
            types: None,
        };
        if let Some(filter) = &options.trace {
            recording.start_trace(filter)?;
        }
        if !options.own_ticks {
            recording.start_ticks(options.interval)?;
        }
        recording.types = options.types.map(|types| {
            let was_started = types.is_started();
            types.start();
            (types, !was_started)
        });
        Ok(recording)
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Ends the recording. After an error, such as a full disk, what was written can still be read.
    pub fn finish(mut self) -> io::Result<()> {
        self.end()
    }

    fn start_trace(&mut self, filter: &str) -> io::Result<()> {
        let started_at = self.manifest.started_at.unwrap_or_default();
        let path = self.folder().join(format!("trace-{}-{started_at}-1.json", process::id()));
        let writer = JsonWriter::new(File::create(&path).map_err(naming(&path))?);
        // An export makes a timeline's own categories from the log.
        let filter = format!("{filter},-jitscope.*");
        self.trace = Some(SharedTrace::join(writer, &filter)?);
        Ok(())
    }

    fn start_ticks(&mut self, interval: Option<Duration>) -> io::Result<()> {
        self.demands = self.dispatcher.tick_sources().demand(interval)?;
        #[cfg(has_sampler)]
        if self.demands.is_empty() {
            self.demands
                .push(Box::new(own_sampler::OwnSampler::start(&self.dispatcher, interval)?));
        }
        Ok(())
    }

    fn end(&mut self) -> io::Result<()> {
        // The files of a forked child are its parent's.
        if self.manifest.wall_millis.is_some() || self.manifest.pid != Some(process::id()) {
            return Ok(());
        }
        self.manifest.wall_millis = self.manifest.elapsed_millis().or(Some(0));
        self.demands.clear();
        self.dispatcher.tick_sources().report();
        self.dispatcher.remove(&self.log);
        let outcomes = [
            self.log.status(),
            self.trace.take().map_or(Ok(()), |trace| trace.leave()),
            self.save_types(),
            replace_file(
                &self.folder().join(SYMBOLS_FILE),
                serde_json::to_vec(&self.log.native_names()),
            ),
            self.folder.line_counts(|_| u64::MAX).map(|it| self.manifest.line_counts = Some(it)),
        ];
        let written = outcomes.into_iter().collect::<io::Result<()>>();
        self.manifest.gaps.extend(written.as_ref().err().map(|error| format!("{error}.")));
        written.and(self.folder.save_manifest(&self.manifest)).inspect_err(|error| {
            let note = format!("{GAP_PREFIX}{error}.\n");
            let _ = fs::write(self.folder().join(NOTES_FILE), note);
        })
    }

    fn save_types(&self) -> io::Result<()> {
        let Some((types, started_here)) = &self.types else { return Ok(()) };
        let profile = types.take().map_err(io::Error::other)?;
        if *started_here {
            types.stop();
        }
        self.folder.save_types(&profile)
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // A destructor cannot return the error. A caller who wants it calls `finish`.
        let _ = self.end();
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("folder", &self.folder()).finish_non_exhaustive()
    }
}
