//! From the inputs on the command line to an analysis.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use jitscope_analysis::{Analysis, Analyzer, IsolateStart, TimeRange};
use jitscope_recording::{LogFile, NativeSymbols, Recording};
use jitscope_report::{Input, Skipped};
use jitscope_v8log::{ReadError, Records};

use crate::progress::Progress;

const STANDARD_INPUT: &str = "-";

/// One input.
pub enum Source {
    Recording(Recording),
    Log(LogFile),
}

impl Source {
    /// With no paths, the newest recording.
    pub fn all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        if paths.is_empty() {
            return Ok(vec![Self::Recording(Recording::newest(&std::env::current_dir()?)?)]);
        }
        let open = |path: &PathBuf| match path.is_dir() {
            true => Ok(Self::Recording(Recording::open(path)?)),
            false => Ok(Self::Log(LogFile::at(path))),
        };
        paths.iter().map(open).collect()
    }

    fn logs(&self) -> &[LogFile] {
        match self {
            Self::Recording(recording) => &recording.logs,
            Self::Log(log) => std::slice::from_ref(log),
        }
    }

    pub fn has_types(&self) -> bool {
        self.recording().is_some_and(Recording::has_types)
    }

    pub fn recording(&self) -> Option<&Recording> {
        if let Self::Recording(recording) = self { Some(recording) } else { None }
    }

    fn title(&self) -> String {
        match self {
            Self::Recording(recording) if recording.manifest.command.is_empty() => {
                name_of(&recording.folder)
            }
            Self::Recording(recording) => recording.manifest.command.join(" "),
            Self::Log(log) => name_of(&log.path),
        }
    }
}

pub fn analyse(sources: &[Source], range: TimeRange) -> Result<(Analysis, Input)> {
    analyse_with(sources, range, |_, _| ())
}

/// `use_symbols` is given each recording with the native names that its logs needed.
pub fn analyse_with(
    sources: &[Source],
    range: TimeRange,
    mut use_symbols: impl FnMut(&Recording, &NativeSymbols),
) -> Result<(Analysis, Input)> {
    let logs = sources.iter().flat_map(Source::logs);
    let progress = Progress::new(logs.flat_map(|log| log.samples.iter().chain([&log.path])));
    let mut analyzer = Analyzer::new(range);
    let mut input = describe(sources)?;
    let loose_symbols = Arc::new(NativeSymbols::default());
    let mut unreadable = Vec::new();
    for source in sources {
        let symbols = match source.recording() {
            Some(recording) => Arc::new(NativeSymbols::saved_in(&recording.folder)?),
            None => loose_symbols.clone(),
        };
        let records_before = input.records;
        for log in source.logs() {
            let run_start = source.recording().and_then(|recording| recording.manifest.started_at);
            let start =
                log.opened_at.zip(run_start).map_or(0, |(opened, run)| opened.saturating_sub(run));
            let isolate = IsolateStart {
                pid: log.pid,
                start: Duration::from_millis(start),
                symbols: Some(symbols.clone()),
            };
            analyzer.start_isolate(isolate);
            match (read(log, &progress, &mut analyzer), source) {
                (Ok(records), _) => add_records(&mut input, &records, &name_of(&log.path)),
                // A process can be killed before it has written anything.
                (Err(error), Source::Recording(_)) => {
                    input.notes.push(format!("Left out: {error}."))
                }
                (Err(error), Source::Log(_)) => return Err(error),
            }
        }
        if let Some(recording) = source.recording() {
            if input.records == records_before && !recording.has_types() {
                let reasons =
                    input.notes.iter().fold(String::new(), |text, note| text + " " + note);
                bail!("{} holds no log that can be read.{reasons}", recording.folder.display());
            }
            use_symbols(recording, &symbols);
        }
        unreadable.extend(symbols.unreadable());
    }
    progress.clear();
    unreadable.sort();
    unreadable.dedup();
    if let [first, others @ ..] = &unreadable[..] {
        let others =
            if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        input.notes.push(format!(
            "No native names for {first}{others}: not on this machine, or another build."
        ));
    }
    Ok((analyzer.finish(), input))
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
        all_flags: recordings().count() == sources.len(),
        notes: recordings().flat_map(|recording| recording.notes.clone()).collect(),
        types: crate::types::merged(sources)?,
        ..Input::default()
    })
}

fn read(log: &LogFile, progress: &Progress, analyzer: &mut Analyzer) -> Result<Records> {
    let sink = |event: &jitscope::Event<'_>| analyzer.handle(event);
    let open = |path: &Path| -> io::Result<_> {
        let is_stdin = path == Path::new(STANDARD_INPUT);
        let file: Box<dyn Read + Send> =
            if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        Ok(progress.watch(file))
    };
    let read = || -> Result<Records, ReadError> {
        match &log.samples {
            Some(samples) => {
                jitscope_v8log::read_with_samples(open(&log.path)?, open(samples)?, sink)
            }
            None => jitscope_v8log::read(open(&log.path)?, sink),
        }
    };
    read().map_err(|error| anyhow!("{} {error}", name_of(&log.path)))
}

fn add_records(input: &mut Input, records: &Records, file: &str) {
    let file = file.rsplit('/').next().unwrap_or(file);
    input.records += records.total;
    for (reason, skipped) in &records.skipped {
        let first = || Skipped { count: 0, first: format!("{file}:{}", skipped.first_line) };
        input.skipped.entry(reason.to_string()).or_insert_with(first).count += skipped.count;
    }
    if let Some(error) = &records.interrupted {
        input
            .notes
            .push(format!("{file} could not be read to its end ({error}); was it cut short?"));
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new(STANDARD_INPUT) {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}
