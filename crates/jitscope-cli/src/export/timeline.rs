//! One timeline from every log and trace of the inputs.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow, bail};
use clap::Args;
use jitscope::Event;
use jitscope::event::ClockOrigin;
use jitscope::ic_stats::{self, IcStatsReplay};
use jitscope::trace::{Arg, Filter, Phase, Sink, Sorter, Thread, Timeline, TraceEvent};
use jitscope_analysis::NativeNames;
use jitscope_recording::{LogFile, NativeSymbols, Recording};
use jitscope_report::Input;
use rustc_hash::FxHashSet;

use super::isolate::{Isolate, Isolates};
use super::originals::OriginalEvents;
use crate::content::{Content, Text};
use crate::load::{self, Reading};
use crate::progress::Progress;
use crate::source::{Source, name_of};
use crate::trace_input;

const NO_NODE_EVENTS: &str = "For spans of garbage collection and compilation, record with \
    `jitscope run --trace v8,disabled-by-default-v8.compile`.";
const TWO_CLOCKS: &str = "A log that `jitscope run` did not record starts at time zero, so it does \
    not line up with the trace events.";

#[derive(Args, Clone)]
pub struct TimelineArgs {
    /// Add V8.ICStats events, as if disabled-by-default-v8.ic_stats had been traced
    #[arg(long)]
    ic_stats: bool,
    /// Leave out these categories, such as jitscope.code,node.*
    #[arg(long, value_name = "CATEGORIES", value_delimiter = ',')]
    without: Vec<String>,
}

struct Merger<S> {
    sorter: Sorter<S>,
    left_out: Filter,
    progress: Progress,
    isolates: Isolates,
    /// Node repeats all of its metadata whenever it flushes.
    metadata: FxHashSet<String>,
    account: Input,
    has_trace_events: bool,
    has_own_clock: bool,
    no_source_maps: bool,
}

/// Takes the events that are made from a log.
struct LogSink<'m, S>(&'m mut Sorter<S>, &'m Filter);

impl TimelineArgs {
    pub fn is_empty(&self) -> bool {
        !self.ic_stats && self.without.is_empty()
    }

    pub fn without(&self, category: &str) -> Self {
        Self { without: [&self.without[..], &[category.into()]].concat(), ..*self }
    }
}

/// Returns sentences on what the timeline lacks.
pub fn write(
    sources: &[Source],
    args: &TimelineArgs,
    reading: Reading,
    sink: impl Sink,
) -> Result<Vec<String>> {
    let mut merger = Merger {
        sorter: Sorter::new(sink),
        left_out: Filter::new(&args.without.join(",")),
        progress: Progress::new(sources.iter().flat_map(Source::files)),
        isolates: Isolates::default(),
        metadata: FxHashSet::default(),
        account: Input::default(),
        has_trace_events: false,
        has_own_clock: false,
        no_source_maps: reading.no_source_maps,
    };
    let merged = sources.iter().try_for_each(|source| merger.add(source, args));
    merger.progress.clear();
    merged?;
    merger.sorter.finish()?;

    let mut notes = merger.account.notes.clone();
    notes.extend(merger.account.what_was_skipped());
    let is_untraced = |Recording { manifest, .. }: &Recording| {
        manifest.pid.is_none() && manifest.trace_categories.is_empty()
    };
    match merger.has_trace_events {
        true if merger.has_own_clock => notes.push(TWO_CLOCKS.into()),
        false if sources.iter().filter_map(Source::recording).any(is_untraced) => {
            notes.push(NO_NODE_EVENTS.into())
        }
        _ => {}
    }
    Ok(notes)
}

impl<S: Sink> Merger<S> {
    fn add(&mut self, source: &Source, args: &TimelineArgs) -> Result<()> {
        let recording = source.recording();
        let symbols = Arc::new(match recording {
            Some(recording) => NativeSymbols::saved_in(&recording.folder)?,
            None => NativeSymbols::default(),
        });
        let source_maps = source.source_maps()?;
        let mut originals = OriginalEvents::new((!self.no_source_maps).then_some(&source_maps));
        let manifest = recording.map(|recording| &recording.manifest);
        let with_ic_stats = args.ic_stats
            // A VM that records itself has written its own.
            || manifest.is_some_and(|it| {
                it.pid.is_none() && it.trace_categories.iter().any(|name| name == ic_stats::CATEGORY)
            });
        self.account.notes.extend(recording.iter().flat_map(|it| it.notes.clone()));

        // Node's names for its threads come last, so that they replace ours.
        let traces =
            recording.iter().flat_map(|it| &it.traces).map(|trace| LogFile::at(&trace.path));
        let (mut any_read, mut problems) = (false, Vec::new());
        for file in source.logs().iter().cloned().chain(traces) {
            let result = Content::of_log(&file, &self.progress).and_then(|content| match content {
                Content::Trace(text) => self.add_trace(text, &name_of(&file.path)),
                Content::CpuProfile(_) => {
                    bail!("{} is a .cpuprofile, which DevTools opens as it is", name_of(&file.path))
                }
                Content::Log(text) => {
                    let isolate = self.isolates.place(&file, manifest);
                    self.add_log(
                        text,
                        &file,
                        &isolate,
                        NativeNames::new(symbols.clone(), &jitscope_v8::V8),
                        &mut originals,
                        with_ic_stats,
                    )
                }
            });
            match result {
                Ok(()) => any_read = true,
                // A process can be killed before it has written anything.
                Err(error) if recording.is_some() && !error.is::<io::Error>() => {
                    problems.push(format!("Left out: {error}."))
                }
                Err(error) => return Err(error),
            }
        }
        if let Some(recording) = recording.filter(|_| !any_read) {
            if recording.types_file.is_some() {
                bail!("{} holds only types: record without --types", recording.folder.display());
            }
            bail!(
                "{} holds no log that can be read. {}",
                recording.folder.display(),
                problems.join(" ")
            );
        }
        self.account.notes.extend(problems);
        self.account.notes.extend(jitscope_report::source_map_note(&originals.problems));
        self.account.notes.extend(load::unreadable_note(&symbols.unreadable()));
        Ok(())
    }

    fn add_log(
        &mut self,
        text: Text,
        log: &LogFile,
        isolate: &Isolate,
        names: NativeNames,
        originals: &mut OriginalEvents<'_>,
        with_ic_stats: bool,
    ) -> Result<()> {
        let names = Mutex::new(names);
        let names = || names.lock().unwrap_or_else(PoisonError::into_inner);
        let mut timeline = Timeline::new(isolate.thread).native_names(|addr| names().name(addr));
        let mut statistics = with_ic_stats.then(|| IcStatsReplay::new(isolate.thread));
        let sink = &mut LogSink(&mut self.sorter, &self.left_out);

        let (mut written, mut engine) = (Ok(()), String::from("V8"));
        let mut add = |event: &Event<'_>| {
            match event {
                Event::Library(library) => names().add(library),
                Event::Engine(named) => engine = named.name.into(),
                _ => {}
            }
            if written.is_ok() {
                written = timeline
                    .add(event, sink)
                    .and_then(|()| statistics.as_mut().map_or(Ok(()), |it| it.add(event, sink)));
            }
        };
        add(&ClockOrigin::new(isolate.origin_nanos).into());
        let records =
            load::read_log(text, log, &self.progress, |event| originals.pass_on(event, &mut add))?;
        written?;
        timeline.finish(sink)?;
        statistics.map_or(Ok(()), |mut it| it.finish(sink))?;
        introduce(isolate.thread, &engine, &mut self.sorter)?;
        load::add_records(&mut self.account, &records, &name_of(&log.path));
        self.has_own_clock |= !isolate.is_on_system_clock;
        Ok(())
    }

    fn add_trace(&mut self, text: Text, name: &str) -> Result<()> {
        let tally = jitscope_tracejson::read(text, |event| {
            let is_wanted = match event.phase {
                Phase::Metadata => self.metadata.insert(format!("{event:?}")),
                _ => !self.left_out.matches(event.category),
            };
            if is_wanted { self.sorter.write(event) } else { Ok(()) }
        });
        trace_input::add_tally(
            &mut self.account,
            &tally.map_err(|error| anyhow!("{name} {error}"))?,
            name,
        );
        self.has_trace_events = true;
        Ok(())
    }
}

impl<S: Sink> Sink for LogSink<'_, S> {
    fn write(&mut self, event: &TraceEvent<'_>) -> io::Result<()> {
        let Self(sorter, left_out) = self;
        match event.phase {
            _ if left_out.matches(event.category) => Ok(()),
            Phase::Begin | Phase::End | Phase::Complete => sorter.write(event),
            // These are nearly all, and cannot clash with Node's spans, so they need not be held.
            _ => sorter.get_mut().write(event),
        }
    }
}

fn introduce(thread: Thread, engine: &str, sink: &mut impl Sink) -> io::Result<()> {
    let role = if thread.tid == thread.pid { "main thread" } else { "worker" };
    [("process_name", engine), ("thread_name", role)].into_iter().try_for_each(|(what, name)| {
        let args = [Arg::new("name", name)];
        sink.write(
            &TraceEvent::new(Phase::Metadata, "__metadata", what)
                .thread(thread)
                .time_nanos(0)
                .args(&args),
        )
    })
}
