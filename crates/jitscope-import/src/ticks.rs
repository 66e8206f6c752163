//! From one log to the layout of `node --prof-process`.

use std::path::Path;
use std::{io, slice};

use anyhow::{Result, bail};
use jitscope::Event;
use jitscope_recording::{LogFile, Recording};
use jitscope_report::prof_process::TickProcessor;

use crate::format::Format;
use crate::pipeline::{Consumer, Isolate, import};
use crate::source::Source;

/// Gives `processor` the events of a log, or of a recording's only log. Returns sentences on what
/// the input lacks.
pub fn process_ticks(path: &Path, processor: &mut TickProcessor<'_>) -> Result<Vec<String>> {
    let source = match path.is_dir() {
        true => Source::Recording(Recording::open(path)?),
        false => Source::Log(LogFile::at(path)),
    };
    match source.logs() {
        [_] => {}
        [] => bail!("{} holds no log", path.display()),
        logs @ [first, ..] => bail!(
            "{} holds {} logs, and this report is of one isolate: name one, such as {}",
            path.display(),
            logs.len(),
            first.path.display()
        ),
    }
    Ok(import(slice::from_ref(&source), processor)?.0.all_notes())
}

impl Consumer for TickProcessor<'_> {
    fn accept(&self, format: Format) -> Result<(), &'static str> {
        let refusal = "is not a V8 log: `jitscope report` reads profiles and traces";
        if format == Format::Log { Ok(()) } else { Err(refusal) }
    }

    fn start_isolate(&mut self, _: &Isolate<'_>) -> io::Result<()> {
        Ok(())
    }

    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        self.handle(event);
        Ok(())
    }
}
