//! Passes every file of the inputs through its format's reader, and keeps the account.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use jitscope::Event;
use jitscope::event::Engine;
use jitscope::reading::Tally;
use jitscope::trace::{Thread, TraceEvent};
use jitscope::type_profile::TypeProfile;
use jitscope_analysis::IsolateStart;
use jitscope_cpuprofile::TraceProfiles;
use jitscope_perfdata::PerfData;
use jitscope_recording::{Extent, LogFile};
use jitscope_report::{Input, SampleFormat};
use jitscope_tracejson::IcStats;

use crate::format::{Format, Text, look_ahead};
use crate::gaps::{self, SamplingSigns};
use crate::lookups::{Lookups, unreadable_note};
use crate::progress::Progress;
use crate::source::{STANDARD_INPUT, Source, name_of};

/// This much of a file of ticks holds the first one.
const HEAD_BYTES: u64 = 128 << 10;

/// Takes the events of the inputs, one isolate after another. An error ends the import.
pub(crate) trait Consumer {
    /// Refuses a file that it has no use for, with words that read well after the file's name.
    fn accept(&self, _: Format) -> Result<(), &'static str> {
        Ok(())
    }

    /// Whether to read the traces that a recording has beside its logs.
    fn wants_traces(&self) -> bool {
        false
    }

    /// Whether a trace that was named as an input is read for its IC statistics and CPU profiles alone.
    fn wants_only_ic_stats(&self) -> bool {
        false
    }

    fn start_isolate(&mut self, isolate: &Isolate<'_>) -> io::Result<()>;

    fn event(&mut self, event: &Event<'_>) -> io::Result<()>;

    fn end_isolate(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn trace_event(&mut self, _: &TraceEvent<'_>, _: &Source) -> io::Result<()> {
        Ok(())
    }
}

/// Where the events that follow come from.
#[derive(Clone, Copy)]
pub(crate) struct Isolate<'a> {
    pub source: &'a Source,
    pub lookups: &'a Lookups,
    pub file: &'a LogFile,
    pub pid: Option<u32>,
    /// The start of the file that holds the sampler's ticks, if one does.
    pub samples_head: &'a [u8],
}

impl Isolate<'_> {
    pub fn for_analysis(&self, no_source_maps: bool) -> IsolateStart {
        let Lookups { symbols, source_maps } = self.lookups.clone();
        let run_start = self.source.recording().and_then(|it| it.manifest.started_at);
        let since_run_start = |(opened, run): (u64, u64)| opened.saturating_sub(run);
        let millis = self.file.opened_at.zip(run_start).map_or(0, since_run_start);
        IsolateStart {
            pid: self.pid,
            start: Duration::from_millis(millis),
            symbols: Some(symbols),
            source_maps: (!no_source_maps).then_some(source_maps as _),
        }
    }
}

struct Pipeline<'c, C> {
    consumer: &'c mut C,
    progress: Progress,
    /// The account so far.
    input: Input,
    /// Each that has been met, once.
    formats: Vec<Format>,
}

/// What the inputs say of themselves, without their logs.
pub fn describe(sources: &[Source]) -> Result<Input> {
    // A run with probes has no logs, and its times are no part of what the other inputs show.
    let timed: Vec<_> = sources.iter().filter(|source| !source.logs().is_empty()).collect();
    let only_manifest = match (sources, &timed[..]) {
        ([only], _) | (_, &[only]) => only.recording().map(|recording| &recording.manifest),
        _ => None,
    };
    let here = || std::env::current_dir().ok().map(|cwd| cwd.to_string_lossy().into());
    let recordings = || sources.iter().filter_map(Source::recording);
    let mut types: Option<TypeProfile> = None;
    let mut gaps: Vec<_> = recordings().flat_map(|recording| recording.gaps.clone()).collect();
    for recording in recordings() {
        match recording.types() {
            Ok(None) => {}
            Ok(Some(profile)) => types.get_or_insert_default().merge(profile),
            Err(error) if recording.logs.is_empty() => return Err(error.into()),
            Err(error) => gaps.push(format!("{error}.")),
        }
    }
    Ok(Input {
        title: sources.iter().map(Source::title).collect::<Vec<_>>().join(", "),
        cwd: recordings().find_map(|recording| recording.manifest.cwd.clone()).or_else(here),
        wall_time: only_manifest
            .and_then(|manifest| manifest.wall_millis)
            .map(Duration::from_millis),
        cpu_time: (timed.iter())
            .map(|source| source.recording()?.manifest.cpu_millis.map(Duration::from_millis))
            .reduce(|sum, time| sum?.checked_add(time?))
            .flatten(),
        exit: only_manifest.and_then(|manifest| manifest.exit),
        light: recordings().any(|recording| recording.manifest.light),
        all_flags: recordings().count() == sources.len(),
        notes: recordings().flat_map(|recording| recording.notes.clone()).collect(),
        gaps,
        types,
        ..Input::default()
    })
}

/// Gives all of `sources` to `consumer`. Returns the account, and the lookups of each source.
pub(crate) fn import(
    sources: &[Source],
    consumer: &mut impl Consumer,
) -> Result<(Input, Vec<Lookups>)> {
    let files: Vec<_> = sources.iter().map(|it| files_of(it, consumer.wants_traces())).collect();
    let paths = files.iter().flatten().flat_map(|file| file.samples.iter().chain([&file.path]));
    let progress = Progress::new(paths);
    let mut pipeline =
        Pipeline { consumer, progress, input: describe(sources)?, formats: Vec::new() };
    let for_loose_files = Lookups::default();
    let lookups: Result<Vec<_>> = (sources.iter().zip(&files))
        .map(|(source, files)| pipeline.read_source(source, files, &for_loose_files))
        .collect();
    pipeline.progress.clear();
    let (lookups, mut input) = (lookups?, pipeline.input);
    input.only = match pipeline.formats[..] {
        [Format::Trace] => Some(SampleFormat::Trace),
        [Format::CpuProfile] => Some(SampleFormat::CpuProfile),
        [Format::Perf] => Some(SampleFormat::Perf),
        _ => None,
    };
    let mut unreadable: Vec<_> = lookups.iter().flat_map(|it| it.symbols.unreadable()).collect();
    unreadable.sort();
    unreadable.dedup();
    input.notes.extend(unreadable_note(&unreadable));
    Ok((input, lookups))
}

/// Traces come last, so that Node's names for its threads replace those made up for its logs.
fn files_of(source: &Source, with_traces: bool) -> Vec<LogFile> {
    let traces = source.recording().filter(|_| with_traces).into_iter().flat_map(|it| &it.traces);
    source.logs().iter().cloned().chain(traces.map(|trace| LogFile::at(&trace.path))).collect()
}

impl<C: Consumer> Pipeline<'_, C> {
    fn read_source(
        &mut self,
        source: &Source,
        files: &[LogFile],
        loose: &Lookups,
    ) -> Result<Lookups> {
        let lookups = match source.recording() {
            Some(recording) => Lookups::saved_in(&recording.folder, &mut self.input),
            None => loose.clone(),
        };
        let mut any_read = false;
        for file in files {
            let isolate =
                Isolate { source, lookups: &lookups, file, pid: file.pid, samples_head: &[] };
            match self.read_file(isolate) {
                Ok(()) => any_read = true,
                Err(error) if source.recording().is_some() && !error.is::<io::Error>() => {
                    // A process can be killed before it has written a log or a trace.
                    let is_log = source.logs().iter().any(|log| log.path == file.path);
                    match is_log && !gaps::was_always_empty(file) {
                        true => self.input.gaps.push(format!("{error}.")),
                        false => self.input.notes.push(format!("Left out: {error}.")),
                    }
                }
                Err(error) => return Err(error),
            }
        }
        if let Some(recording) =
            source.recording().filter(|it| !any_read && it.types_file.is_none())
        {
            let reasons =
                self.input.all_notes().iter().fold(String::new(), |text, note| text + " " + note);
            bail!("{} holds no log that can be read.{reasons}", recording.folder.display());
        }
        Ok(lookups)
    }

    /// Only the consumer's own failure is returned as an [`io::Error`].
    fn read_file(&mut self, isolate: Isolate<'_>) -> Result<()> {
        let name = name_of(&isolate.file.path);
        let mut text = self.open(&isolate.file.path, isolate.file.extents[0])?;
        let format = Format::of(&mut text);
        self.consumer.accept(format).map_err(|reason| anyhow!("{name} {reason}"))?;
        if !self.formats.contains(&format) {
            self.formats.push(format);
        }
        let is_loose = isolate.source.recording().is_none();
        let tally = match format {
            Format::Log => self.read_log(text, isolate, &name)?,
            Format::CpuProfile => self.read_profile(text, isolate, &name)?,
            Format::Trace if is_loose && self.consumer.wants_only_ic_stats() => {
                self.read_vm_events(text, isolate, &name)?
            }
            Format::Trace => self.read_trace(text, isolate.source, &name)?,
            Format::Perf => self.read_perf(text, isolate, &name)?,
            Format::Baseline => bail!("{name} is a baseline, which only `diff` and `check` read"),
        };
        let file = gaps::file_name(&isolate.file.path);
        self.input.records.merge(&tally, &file);
        // Node is often killed in the middle of a trace event, and the recording has a note on that.
        let is_gap = is_loose || format == Format::Log;
        let sentences = if is_gap { &mut self.input.gaps } else { &mut self.input.notes };
        sentences.extend(tally.cut_short.map(|why| format!("{file} is cut short ({why}).")));
        Ok(())
    }

    fn open(&self, path: &Path, extent: Extent) -> Result<Text> {
        let open = || {
            let is_stdin = path == Path::new(STANDARD_INPUT);
            let raw: Text =
                if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
            jitscope_v8log::decode(self.progress.watch(raw)).map(|text| gaps::within(extent, text))
        };
        open().map_err(|error| anyhow!("{} cannot be read: {error}", name_of(path)))
    }

    fn read_log(&mut self, mut text: Text, isolate: Isolate<'_>, name: &str) -> Result<Tally> {
        let LogFile { samples, extents, .. } = isolate.file;
        let mut samples = samples.as_ref().map(|path| self.open(path, extents[1])).transpose()?;
        // A light log holds its own ticks, and so does that of a VM that records itself.
        let has_own_ticks = isolate
            .source
            .recording()
            .is_some_and(|it| it.manifest.pid.is_some() || it.manifest.light);
        let mut head = Vec::new();
        if let Some(ticks) = samples.as_mut().or(has_own_ticks.then_some(&mut text)) {
            look_ahead(ticks, |ticks| ticks.take(HEAD_BYTES).read_to_end(&mut head))?;
        }
        self.consumer.start_isolate(&Isolate { samples_head: &head, ..isolate })?;
        // A log that names no engine is taken for V8's, which that of a VM's own recording is not.
        if let Some(manifest) = isolate.source.recording().map(|it| &it.manifest)
            && manifest.pid.is_some()
            && !manifest.light
        {
            let program = manifest.command.first().map(|it| gaps::file_name(it.as_ref()));
            self.consumer.event(&Engine::new(&program.unwrap_or_default(), "").into())?;
        }
        let mut sampling = SamplingSigns::default();
        let outcome = jitscope_v8log::try_read(text, samples, |event| {
            sampling.follow(event);
            self.consumer.event(event).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        if let Ok(ControlFlow::Break(error)) = outcome {
            return Err(error.into());
        }
        let records = outcome.map_err(|error| match isolate.file.path.extension() {
            Some(it) if it == "pftrace" => anyhow!("{name} is for Perfetto. jitscope reads only traces in JSON, as from `export --format trace-json`"),
            _ => anyhow!("{name} {error}"),
        })?;
        self.consumer.end_isolate()?;
        let records = records.continue_value().unwrap_or_default();
        let recording = isolate.source.recording();
        self.input.gaps.extend(gaps::in_log(isolate.file, recording, &records, &sampling));
        Ok(Tally::from(&records))
    }

    fn read_profile(&mut self, text: Text, isolate: Isolate<'_>, name: &str) -> Result<Tally> {
        let outcome = self
            .replay(&isolate, |sink| jitscope_cpuprofile::read(text, sink))?
            .map_err(|error| anyhow!("{name} {error}"))?;
        self.input.note("A .cpuprofile has no inline caches, deopts, tiers or source text. `jitscope run` records them.");
        if outcome.untimed {
            self.input.note(&format!(
                "{name} lacks its list of samples, so their order and times are made up."
            ));
        }
        Ok(outcome.samples)
    }

    /// Each process becomes one isolate.
    fn read_perf(&mut self, text: Text, isolate: Isolate<'_>, name: &str) -> Result<Tally> {
        let data = PerfData::read(text).map_err(|error| anyhow!("{name} {error}"))?;
        let folder = isolate.file.path.parent().unwrap_or(Path::new(""));
        data.notes.iter().for_each(|note| self.input.note(note));
        for process in &data.processes {
            let isolate = Isolate { pid: Some(process.pid), ..isolate };
            let notes = self.replay(&isolate, |sink| data.replay(process, folder, sink))?;
            notes.iter().for_each(|note| self.input.note(note));
        }
        Ok(data.records)
    }

    /// Each CPU profile of a trace becomes one isolate. A thread's IC statistics join its profile, if it has one.
    fn read_vm_events(&mut self, text: Text, isolate: Isolate<'_>, name: &str) -> Result<Tally> {
        let mut profiles = TraceProfiles::default();
        let stats = IcStats::read_with_profiles(text, |piece| {
            profiles.add(
                (piece.thread.pid, piece.id),
                piece.starts_on,
                piece.time_nanos,
                piece.data,
            )
        });
        let stats = stats.map_err(|error| anyhow!("{name} {error}"))?;
        let (profiles, mut tally) = (profiles.finish(), stats.records().clone());
        let mut by_thread: Vec<_> = stats.threads().collect();
        for profile in &profiles {
            let isolate = Isolate { pid: Some(profile.pid), ..isolate };
            let thread = profile.thread.map(|tid| Thread::new(profile.pid, tid));
            let thread_name = thread.and_then(|thread| stats.thread_name(thread));
            let samples = match profile.repeats_another {
                true => profile.all_skipped(),
                false => self
                    .replay(&isolate, |sink| {
                        let samples = profile.replay(thread_name, &mut *sink);
                        let own = by_thread.extract_if(.., |it| Some(it.thread()) == thread);
                        own.for_each(|it| it.replay(&mut *sink));
                        samples
                    })?
                    .map_err(|error| anyhow!("{name} {error}"))?,
            };
            tally.merge(&samples, "");
        }
        for thread in by_thread {
            let isolate = Isolate { pid: Some(thread.thread().pid), ..isolate };
            self.replay(&isolate, |sink| thread.replay(sink))?;
        }
        self.input.note(match stats.threads().next() {
            Some(_) => "Of a trace, only the CPU profiles and IC statistics are read. The latter name no property, and are timed by batch.",
            None => "A trace's CPU profile has no inline caches, deopts, tiers or source text. `jitscope run` records them.",
        });
        if stats.is_by_v8() {
            self.input.note("V8 never writes its last batch, so up to 4,095 records are missing.");
        }
        Ok(tally)
    }

    fn read_trace(&mut self, text: Text, source: &Source, name: &str) -> Result<Tally> {
        let tally =
            jitscope_tracejson::read(text, |event| self.consumer.trace_event(event, source));
        tally.map_err(|error| match error {
            jitscope_tracejson::ReadError::Sink(error) => error.into(),
            error => anyhow!("{name} {error}"),
        })
    }

    /// Passes on one isolate from a reader that holds its whole file, and so has no need to stop.
    fn replay<T>(
        &mut self,
        isolate: &Isolate<'_>,
        read: impl FnOnce(&mut dyn FnMut(&Event<'_>)) -> T,
    ) -> io::Result<T> {
        self.consumer.start_isolate(isolate)?;
        let mut taken = Ok(());
        let outcome = read(&mut |event| {
            if taken.is_ok() {
                taken = self.consumer.event(event);
            }
        });
        taken.and_then(|()| self.consumer.end_isolate()).map(|()| outcome)
    }
}
