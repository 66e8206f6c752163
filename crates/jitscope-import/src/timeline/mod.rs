//! One timeline from every log and trace of the inputs.

mod names;
mod threads;

use std::io;

use anyhow::{Result, bail};
use jitscope::Event;
use jitscope::event::ClockOrigin;
use jitscope::ic_stats::{self, IcStatsReplay};
use jitscope::trace::{Arg, Filter, Phase, Sink, Sorter, Thread, Timeline, TraceEvent};
use jitscope_analysis::{Analyzer, TimeRange};
use jitscope_recording::Recording;
use jitscope_report::Report;
use names::{Frames, with_originals};
use rustc_hash::FxHashSet;
use threads::Threads;

use crate::format::Format;
use crate::pipeline::{Consumer, Isolate, import};
use crate::source::Source;

const NO_NODE_EVENTS: &str = "For spans of garbage collection and compilation, record with \
    `jitscope run --trace v8,disabled-by-default-v8.compile`.";
const TWO_CLOCKS: &str = "A log that `jitscope run` did not record starts at time zero, so it does \
    not line up with the trace events.";

/// What to put on a timeline.
pub struct Options {
    /// Whether to add `V8.ICStats` events, even if the run was not traced with them.
    pub ic_stats: bool,
    /// The categories to leave out.
    pub without: Filter,
    /// Whether to show the code that ran, and not the files that it was compiled from.
    pub no_source_maps: bool,
}

struct Merger<S> {
    options: Options,
    sorter: Sorter<S>,
    threads: Threads,
    /// It names the stacks, so that they are those of every other export.
    analyzer: Analyzer,
    frames: Frames,
    isolate: Option<IsolateTrack>,
    /// Node repeats all of its metadata whenever it flushes.
    metadata: FxHashSet<String>,
    has_trace_events: bool,
    has_own_clock: bool,
}

/// The part of the timeline that comes from the log that is being read.
struct IsolateTrack {
    thread: Thread,
    engine: String,
    /// Whether the log has named the thread itself.
    is_named: bool,
    timeline: Timeline<'static>,
    statistics: Option<IcStatsReplay>,
}

/// Takes the events that are made from a log.
struct LogSink<'m, S>(&'m mut Sorter<S>, &'m Filter);

/// Writes the timeline to `sink`. Returns sentences on what it lacks.
pub fn write(sources: &[Source], options: Options, sink: impl Sink) -> Result<Vec<String>> {
    let recordings = || sources.iter().filter_map(Source::recording);
    let has_only_types =
        |it: &&Recording| it.types_file.is_some() && it.logs.is_empty() && it.traces.is_empty();
    if let Some(recording) = recordings().find(has_only_types) {
        bail!("{} holds only types: record without --types", recording.folder.display());
    }
    let mut merger = Merger {
        options,
        sorter: Sorter::new(sink),
        threads: Threads::default(),
        analyzer: Analyzer::new(TimeRange::default(), jitscope_v8::knowledge_of),
        frames: Frames::default(),
        isolate: None,
        metadata: FxHashSet::default(),
        has_trace_events: false,
        has_own_clock: false,
    };
    let (input, _) = import(sources, &mut merger)?;
    merger.sorter.finish()?;

    let mut notes = Report::new(merger.analyzer.finish(), input).input_notes();
    let is_untraced = |Recording { manifest, .. }: &Recording| {
        manifest.pid.is_none() && manifest.trace_categories.is_empty()
    };
    match merger.has_trace_events {
        true if merger.has_own_clock => notes.push(TWO_CLOCKS.into()),
        false if recordings().any(is_untraced) => notes.push(NO_NODE_EVENTS.into()),
        _ => {}
    }
    Ok(notes)
}

impl<S: Sink> Consumer for Merger<S> {
    fn accept(&self, format: Format) -> Result<(), &'static str> {
        let refusal = "is a .cpuprofile, which DevTools opens as it is";
        if format == Format::CpuProfile { Err(refusal) } else { Ok(()) }
    }

    fn wants_traces(&self) -> bool {
        true
    }

    fn start_isolate(&mut self, isolate: &Isolate<'_>) -> io::Result<()> {
        // A VM that records itself has written its own IC statistics.
        let was_traced =
            isolate.source.recording().is_some_and(|Recording { manifest, .. }| {
                manifest.pid.is_none()
                    && manifest.trace_categories.iter().any(|name| name == ic_stats::CATEGORY)
            });
        let placement = self.threads.place(isolate);
        let thread = placement.thread;
        self.isolate = Some(IsolateTrack {
            thread,
            engine: "V8".into(),
            is_named: false,
            timeline: Timeline::new(thread),
            statistics: (self.options.ic_stats || was_traced).then(|| IcStatsReplay::new(thread)),
        });
        self.analyzer.start_isolate(isolate.for_analysis(self.options.no_source_maps));
        self.has_own_clock |= !placement.is_on_system_clock;
        self.event(&ClockOrigin::new(placement.origin_nanos).into())
    }

    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        let Some(track) = &mut self.isolate else { return Ok(()) };
        let sink = &mut LogSink(&mut self.sorter, &self.options.without);
        match event {
            Event::Tick(tick) => {
                let stack = self.frames.stack_of(tick, &mut self.analyzer);
                track.timeline.add_sample(tick, &stack, sink)?;
                return track.statistics.as_mut().map_or(Ok(()), |it| it.add(event, sink));
            }
            Event::Engine(engine) => {
                track.engine = engine.name.into();
                self.analyzer.handle(event);
            }
            Event::ThreadNamed(named) => {
                track.is_named |= named.thread.is_none_or(|id| id == track.thread.tid);
            }
            // These are the commonest events, and no stack depends on them.
            Event::Ic(_) | Event::ShapeCreated(_) | Event::ShapeChanged(_) => {}
            _ => self.analyzer.handle(event),
        }
        with_originals(event, &mut self.analyzer, |event| {
            track.timeline.add(event, sink)?;
            track.statistics.as_mut().map_or(Ok(()), |it| it.add(event, sink))
        })
    }

    fn end_isolate(&mut self) -> io::Result<()> {
        let Some(mut track) = self.isolate.take() else { return Ok(()) };
        let sink = &mut LogSink(&mut self.sorter, &self.options.without);
        track.timeline.finish(sink)?;
        track.statistics.map_or(Ok(()), |mut it| it.finish(sink))?;
        introduce(track.thread, &track.engine, track.is_named, &mut self.sorter)
    }

    fn trace_event(&mut self, event: &TraceEvent<'_>, _: &Source) -> io::Result<()> {
        self.has_trace_events = true;
        let is_wanted = match event.phase {
            Phase::Metadata => self.metadata.insert(format!("{event:?}")),
            _ => !self.options.without.matches(event.category),
        };
        if is_wanted { self.sorter.write(event) } else { Ok(()) }
    }
}

impl<S: Sink> Sink for LogSink<'_, S> {
    fn write(&mut self, event: &TraceEvent<'_>) -> io::Result<()> {
        let Self(sorter, left_out) = self;
        match event.phase {
            _ if left_out.matches(event.category) => Ok(()),
            Phase::Begin | Phase::End | Phase::Complete => sorter.write(event),
            // Nearly all events are of other phases. They cannot overlap with Node's spans, so they
            // need no sorting.
            _ => sorter.get_mut().write(event),
        }
    }
}

fn introduce(thread: Thread, engine: &str, is_named: bool, sink: &mut impl Sink) -> io::Result<()> {
    let role = if thread.tid == thread.pid { "main thread" } else { "worker" };
    let names = [("process_name", engine), ("thread_name", role)];
    names.into_iter().take(if is_named { 1 } else { 2 }).try_for_each(|(what, name)| {
        let args = [Arg::new("name", name)];
        sink.write(
            &TraceEvent::new(Phase::Metadata, "__metadata", what)
                .thread(thread)
                .time_nanos(0)
                .args(&args),
        )
    })
}
