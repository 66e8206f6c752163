//! `report`, `ics` and `deopts`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use jitscope_analysis::{Charge, TimeRange};
use jitscope_report::terminal::{self, View};
use jitscope_report::{Direction, Filter, Report, json};

use crate::args::{IcsArgs, ReportArgs, ShowArgs, ViewName};
use crate::load::{Source, analyse};
use crate::output;

pub fn report(args: &ReportArgs) -> Result<ExitCode> {
    let view = match args.view {
        ViewName::Summary => View::Summary,
        ViewName::Findings => View::Findings,
        ViewName::Functions => View::Functions,
        ViewName::Lines => View::Lines,
        ViewName::Scripts => View::Scripts,
        ViewName::Packages => View::Packages,
        ViewName::States => View::States,
        ViewName::TopDown => View::Tree(Direction::TopDown, args.min_percent / 100.0),
        ViewName::BottomUp => View::Tree(Direction::BottomUp, args.min_percent / 100.0),
    };
    show(&args.show, view, if args.charge_callers { Charge::Caller } else { Charge::Itself })
}

pub fn ics(args: &IcsArgs) -> Result<ExitCode> {
    show(&args.show, View::Ics { all: args.all }, Charge::Itself)
}

pub fn deopts(args: &ShowArgs) -> Result<ExitCode> {
    show(args, View::Deopts, Charge::Itself)
}

fn show(args: &ShowArgs, view: View, charge: Charge) -> Result<ExitCode> {
    ensure!(
        args.from.zip(args.to).is_none_or(|(from, to)| from <= to),
        "--from is later than --to"
    );
    let sources = Source::all(&args.inputs)?;
    let (analysis, input) = analyse(&sources, TimeRange { from: args.from, to: args.to })?;
    let filter =
        Filter { script: args.script.clone(), function: args.function.clone(), top: args.top };
    let report = Report { analysis, input, filter, charge };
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
    // Freeing it piece by piece would take a tenth of the run.
    std::mem::forget(report);
    Ok(ExitCode::SUCCESS)
}
