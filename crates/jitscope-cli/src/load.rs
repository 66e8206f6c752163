//! From the inputs on the command line to an analysis.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use jitscope::Event;
use jitscope_analysis::{Analyzer, Charge, IsolateStart, TimeRange};
use jitscope_recording::{LogFile, NativeSymbols, Recording, SourceMapFiles};
use jitscope_report::{Filter, Input, Report, Skipped};
use jitscope_v8log::{ReadError, Records};

use crate::content::{Content, Text, open_raw};
use crate::progress::Progress;
use crate::source::{Source, name_of};
use crate::{cpuprofile_input, trace_input};

/// How to read the inputs.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub range: TimeRange,
    pub no_source_maps: bool,
    /// Whether to keep each tick.
    pub history: bool,
}

pub fn analyse(sources: &[Source], reading: Reading) -> Result<Report> {
    analyse_with(sources, reading, |_, _, _| ())
}

/// `save` is given each recording with the native names and source maps that it needed.
pub fn analyse_with(
    sources: &[Source],
    reading: Reading,
    mut save: impl FnMut(&Recording, &NativeSymbols, &SourceMapFiles),
) -> Result<Report> {
    let range = range_for(sources, reading.range);
    let mut analyzer =
        Analyzer::new(range, jitscope_v8::knowledge_of).with_history(reading.history);
    let mut needed = Vec::new();
    let logs = sources.iter().flat_map(Source::logs);
    let progress = Progress::new(logs.flat_map(|log| log.samples.iter().chain([&log.path])));
    let mut input = describe(sources)?;
    if range != reading.range {
        let [from, to] = [(range.from, "the start"), (range.to, "the end")]
            .map(|(time, otherwise)| time.map_or(otherwise.into(), |it| format!("{it:?}")));
        input.note(&format!("This covers the run from {from} to {to}, as it was recorded."));
    }
    let loose_symbols = Arc::new(NativeSymbols::default());
    let mut unreadable = Vec::new();
    for source in sources {
        let symbols = match source.recording() {
            Some(recording) => Arc::new(NativeSymbols::saved_in(&recording.folder)?),
            None => loose_symbols.clone(),
        };
        let source_maps = Arc::new(source.source_maps()?);
        let records_before = input.records;
        for log in source.logs() {
            let run_start = source.recording().and_then(|recording| recording.manifest.started_at);
            let start =
                log.opened_at.zip(run_start).map_or(0, |(opened, run)| opened.saturating_sub(run));
            let isolate = IsolateStart {
                pid: log.pid,
                start: Duration::from_millis(start),
                symbols: Some(symbols.clone()),
                source_maps: (!reading.no_source_maps).then(|| source_maps.clone() as _),
            };
            match (read(log, isolate, &progress, &mut analyzer, &mut input), source) {
                (Ok(()), _) => {}
                // A process can be killed before it has written anything.
                (Err(error), Source::Recording(_)) => {
                    input.notes.push(format!("Left out: {error}."))
                }
                (Err(error), Source::Log(_)) => return Err(error),
            }
        }
        if let Some(recording) = source.recording() {
            if input.records == records_before && recording.types_file.is_none() {
                let reasons =
                    input.notes.iter().fold(String::new(), |text, note| text + " " + note);
                bail!("{} holds no log that can be read.{reasons}", recording.folder.display());
            }
            needed.push((recording, symbols.clone(), source_maps));
        }
        unreadable.extend(symbols.unreadable());
    }
    progress.clear();
    unreadable.sort();
    unreadable.dedup();
    input.notes.extend(unreadable_note(&unreadable));
    let analysis = analyzer.finish();
    needed
        .iter()
        .for_each(|(recording, symbols, source_maps)| save(recording, symbols, source_maps));
    Ok(Report { analysis, input, filter: Filter::default(), charge: Charge::Itself })
}

/// Each end that the reader has not given is that of `run --delay` or `--duration`.
fn range_for(sources: &[Source], asked: TimeRange) -> TimeRange {
    let [Source::Recording(Recording { manifest, .. })] = sources else { return asked };
    let [from, to] =
        [manifest.from_millis, manifest.to_millis].map(|it| it.map(Duration::from_millis));
    TimeRange { from: asked.from.or(from), to: asked.to.or(to) }
}

pub fn unreadable_note(libraries: &[Arc<str>]) -> Option<String> {
    let (first, others) = libraries.split_first()?;
    let others =
        if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    Some(format!("No native names for {first}{others}: not on this machine, or another build."))
}

pub fn describe(sources: &[Source]) -> Result<Input> {
    let only_manifest =
        if let [Source::Recording(only)] = sources { Some(&only.manifest) } else { None };
    let here = || std::env::current_dir().ok().map(|cwd| cwd.to_string_lossy().into());
    let recordings = || sources.iter().filter_map(Source::recording);
    Ok(Input {
        title: sources.iter().map(Source::title).collect::<Vec<_>>().join(", "),
        cwd: recordings().find_map(|recording| recording.manifest.cwd.clone()).or_else(here),
        wall_time: only_manifest
            .and_then(|manifest| manifest.wall_millis)
            .map(Duration::from_millis),
        only_traces: true,
        all_flags: recordings().count() == sources.len(),
        notes: recordings().flat_map(|recording| recording.notes.clone()).collect(),
        types: crate::types::merged(sources)?,
        ..Input::default()
    })
}

fn read(
    log: &LogFile,
    isolate: IsolateStart,
    progress: &Progress,
    analyzer: &mut Analyzer,
    input: &mut Input,
) -> Result<()> {
    let name = name_of(&log.path);
    match Content::of_log(log, progress)? {
        Content::Trace(text) => trace_input::analyse(text, &name, analyzer, input),
        Content::CpuProfile(text) => {
            input.only_traces = false;
            analyzer.start_isolate(isolate);
            cpuprofile_input::analyse(text, &name, analyzer, input)
        }
        Content::Log(text) => {
            input.only_traces = false;
            analyzer.start_isolate(isolate);
            let records = read_log(text, log, progress, |event| analyzer.handle(event))?;
            add_records(input, &records, &name);
            Ok(())
        }
    }
}

/// `text` is the log's own, to which its samples are added.
pub fn read_log(
    text: Text,
    log: &LogFile,
    progress: &Progress,
    sink: impl FnMut(&Event<'_>),
) -> Result<Records> {
    let read = || -> Result<Records, ReadError> {
        match &log.samples {
            Some(samples) => jitscope_v8log::read_with_samples(
                text,
                open_raw(samples, progress)?.take(log.lengths[1]),
                sink,
            ),
            None => jitscope_v8log::read(text, sink),
        }
    };
    read().map_err(|error| anyhow!("{} {error}", name_of(&log.path)))
}

pub fn add_records(input: &mut Input, records: &Records, file: &str) {
    let file = file.rsplit('/').next().unwrap_or(file);
    input.records += records.total;
    for (reason, skipped) in &records.skipped {
        let first = || Skipped { count: 0, first: format!("{file}:{}", skipped.first_line) };
        input.skipped.entry(reason.to_string()).or_insert_with(first).count += skipped.count;
    }
    input.notes.extend(records.interrupted.as_ref().map(|error| cut_short_note(file, error)));
}

pub fn cut_short_note(file: &str, error: &str) -> String {
    format!("{file} could not be read to its end ({error}); was it cut short?")
}
