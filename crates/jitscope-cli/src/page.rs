//! `--html` and `--open`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{ArgGroup, Args};
use jitscope_analysis::{SpanCollector, Spans};
use jitscope_recording::PAGE_FILE;
use jitscope_report::html::{self, Sources};
use jitscope_report::{Input, Report};

use crate::content::Content;
use crate::destination::Destination;
use crate::output::complain;
use crate::progress::Progress;
use crate::source::{Source, name_of};
use crate::trace_input;

#[derive(Args)]
#[command(next_help_heading = "HTML page", group(ArgGroup::new("page").multiple(true)))]
pub struct PageArgs {
    /// Write one page that explains the run, and works offline
    #[arg(long, value_name = "FILE", group = "page")]
    html: Option<PathBuf>,
    /// Open that page in a browser. Without --html, it goes into the recording
    #[arg(long, group = "page")]
    open: bool,
    /// Leave the scripts' text out of the page, for sharing
    #[arg(long, requires = "page")]
    no_source: bool,
}

impl PageArgs {
    pub fn is_wanted(&self) -> bool {
        self.html.is_some() || self.open
    }
}

pub fn write(report: &mut Report, sources: &[Source], args: &PageArgs) -> Result<()> {
    report.input.spans = spans(sources, &mut report.input);
    let path = match (&args.html, sources) {
        (Some(path), _) => path.clone(),
        (None, [Source::Recording(recording)]) => recording.folder.join(PAGE_FILE),
        (None, _) => {
            tempfile::Builder::new().prefix("jitscope-").suffix(".html").tempfile()?.keep()?.1
        }
    };
    let texts = if args.no_source { Sources::LeftOut } else { Sources::Included };
    Destination::fill(&path, sources, |out: &mut dyn Write| Ok(html::write(report, texts, out)?))?;
    if args.open {
        complain(&format!("opening {}", path.display()));
        opener::open_browser(std::path::absolute(&path)?).map_err(|error| {
            anyhow!("cannot start a browser ({error}): open {} in one", path.display())
        })?;
    }
    Ok(())
}

fn spans(sources: &[Source], input: &mut Input) -> Option<Spans> {
    let mut collector = None;
    for recording in sources.iter().filter_map(Source::recording) {
        let progress = Progress::new(recording.traces.iter().map(|trace| &trace.path));
        let origin = recording.manifest.started_at_monotonic.unwrap_or(0);
        for trace in &recording.traces {
            let (name, collector) =
                (name_of(&trace.path), collector.get_or_insert_with(SpanCollector::default));
            let tally = Content::open(&trace.path, &progress).and_then(|content| {
                let add = |event: &jitscope::trace::TraceEvent<'_>| {
                    collector.add(event, origin);
                    Ok(())
                };
                jitscope_tracejson::read(content.into_text(), add)
                    .map_err(|error| anyhow!("{name} {error}"))
            });
            match tally {
                Ok(tally) => trace_input::add_tally(input, &tally, &name),
                Err(error) => input.note(&format!("Left out: {error}.")),
            }
        }
        progress.clear();
    }
    collector.map(SpanCollector::finish)
}
