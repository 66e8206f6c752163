//! `--html` and `--open`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{ArgGroup, Args};
use jitscope_import::Source;
use jitscope_recording::PAGE_FILE;
use jitscope_report::Report;
use jitscope_report::html::{self, Sources};

use crate::destination::Destination;
use crate::output::complain;

#[derive(Args)]
#[command(next_help_heading = "HTML page", group(ArgGroup::new("page").multiple(true)))]
pub struct PageArgs {
    /// Write one page that explains the run, and works offline
    #[arg(long, value_name = "FILE", group = "page")]
    html: Option<PathBuf>,
    /// Open that page in a browser. Without --html, it goes into the recording
    #[arg(long, group = "page")]
    open: bool,
    /// Let no source, literal or data into the page, for sharing. Names of files, functions and properties remain
    #[arg(long, requires = "page")]
    no_source: bool,
}

impl PageArgs {
    pub fn is_wanted(&self) -> bool {
        self.html.is_some() || self.open
    }
}

pub fn write(report: &mut Report, sources: &[Source], args: &PageArgs) -> Result<()> {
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
