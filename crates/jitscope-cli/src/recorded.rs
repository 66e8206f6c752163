//! What `run` and `attach` both do: choose a folder before, and sum the recording up after.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use jitscope_import::{Reading, Source, analyse_with};
use jitscope_recording::{DEFAULT_FOLDER, Recorder, Recording};
use jitscope_report::terminal::{self, View};

use crate::output::{self, complain};
use crate::page::PageArgs;

pub fn start_recording(output: Option<&Path>, command: &[String]) -> Result<Recorder> {
    if let Some(folder) = output {
        return Ok(Recorder::at(folder, command.into())?);
    }
    Recorder::under(Path::new(DEFAULT_FOLDER), command.into()).or_else(|error| {
        let folder = tempfile::Builder::new().prefix("jitscope-recording-").tempdir()?.keep();
        complain(&format!("{error}; recording into {} instead", folder.display()));
        Ok(Recorder::at(&folder, command.into())?)
    })
}

/// Prints on standard error, and saves the names and sources that the summary needed.
pub fn sum_up(recording: Recording, recorder: &Recorder, page: &PageArgs) -> Result<()> {
    let sources = [Source::Recording(recording)];
    let for_page = page.is_wanted();
    let reading = Reading { history: for_page, spans: for_page, ..Reading::default() };
    let (mut report, lookups) = analyse_with(&sources, reading)?;
    let saved = lookups.iter().try_for_each(|lookups| {
        report.input.notes.extend(lookups.save_in(recorder)?.map(String::from));
        Ok(())
    });
    let mut screen = output::screen(terminal_size::terminal_size_of(io::stderr()));
    screen.height = screen.height.saturating_sub(2);
    let summary = terminal::render(&report, View::Summary, screen);
    let folder = recorder.folder().to_string_lossy();
    let _ = writeln!(anstream::stderr(), "\n{summary}Recorded in {}", terminal::printable(&folder));
    if page.is_wanted() {
        crate::page::write(&mut report, &sources, page)?;
    }
    saved
}
