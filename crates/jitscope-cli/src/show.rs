//! `report`, `ics` and `deopts`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use jitscope_analysis::Charge;
use jitscope_import::{Reading, Source, analyse};
use jitscope_report::terminal::{self, View};
use jitscope_report::{Direction, Filter, Report, json};

use crate::args::{IcsArgs, ReportArgs, ShowArgs, ViewName};
use crate::{output, page};

pub fn report(args: &ReportArgs) -> Result<ExitCode> {
    if args.page.is_wanted() {
        let sources = Source::all(&args.show.inputs)?;
        let report = analyse(
            &sources,
            Reading { history: true, spans: true, ..args.show.range.checked()? },
        )?;
        page::write(&report, &sources, &args.page)?;
        return Ok(leave(report));
    }
    let view = match args.view {
        ViewName::Summary => View::Summary,
        ViewName::Findings => View::Findings,
        ViewName::Functions => View::Functions,
        ViewName::Lines => View::Lines,
        ViewName::Scripts => View::Scripts,
        ViewName::Packages => View::Packages,
        ViewName::Causes => View::Causes,
        ViewName::States => View::States,
        ViewName::TopDown => View::Tree(Direction::TopDown, args.min_percent / 100.0),
        ViewName::BottomUp => View::Tree(Direction::BottomUp, args.min_percent / 100.0),
    };
    show(&args.show, view, charge(args.charge_callers), args.all_frames)
}

pub fn charge(to_callers: bool) -> Charge {
    if to_callers { Charge::Caller } else { Charge::Itself }
}

pub fn ics(args: &IcsArgs) -> Result<ExitCode> {
    show(&args.show, View::Ics { all: args.all }, Charge::Itself, false)
}

pub fn deopts(args: &ShowArgs) -> Result<ExitCode> {
    show(args, View::Deopts, Charge::Itself, false)
}

fn show(args: &ShowArgs, view: View, charge: Charge, all_frames: bool) -> Result<ExitCode> {
    let sources = Source::all(&args.inputs)?;
    let filter = Filter {
        script: args.script.clone(),
        function: args.function.clone(),
        top: args.top,
        all_frames,
    };
    let report = Report { filter, charge, ..analyse(&sources, args.range.checked()?)? };
    output::unless_closed(if args.json {
        let tree = if let View::Tree(direction, min_share) = view {
            Some((direction, min_share))
        } else {
            None
        };
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        json::write(&report, tree, &mut out).and_then(|()| out.flush())
    } else {
        let text = terminal::render(
            &report,
            view,
            output::screen(terminal_size::terminal_size_of(io::stdout())),
        );
        anstream::stdout().write_all(text.as_bytes())
    })?;
    Ok(leave(report))
}

/// Freeing a report piece by piece would take a tenth of the run.
fn leave(report: Report) -> ExitCode {
    if !cfg!(fuzzing) {
        std::mem::forget(report);
    }
    ExitCode::SUCCESS
}
