//! `report`, `ics`, `deopts`, `stalls` and `startup`.

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use jitscope_analysis::{Charge, ThreadChoice};
use jitscope_import::{Reading, Source, analyse};
use jitscope_report::terminal::{self, View};
use jitscope_report::{Direction, Filter, Report, json};

use crate::args::{IcsArgs, ReportArgs, ShowArgs, StallsArgs, StartupArgs, ViewName};
use crate::{output, page};

/// Each one costs a reading of the input.
const MOST_THREADS: usize = 16;

/// What only some commands can set.
struct Details {
    charge: Charge,
    all_frames: bool,
    least_stall: Option<Duration>,
    markdown: bool,
}

const PLAIN: Details =
    Details { charge: Charge::Itself, all_frames: false, least_stall: None, markdown: false };

pub fn report(args: &ReportArgs) -> Result<ExitCode> {
    if args.page.is_wanted() {
        let sources = Source::all(&args.show.inputs)?;
        let mut report = analyse(
            &sources,
            Reading { history: true, spans: true, ..args.show.range.checked()? },
        )?;
        page::write(&mut report, &sources, &args.page)?;
        return Ok(leave(report));
    }
    let view = match args.view {
        ViewName::Summary => View::Summary,
        ViewName::Findings => View::Findings,
        ViewName::Functions => View::Functions,
        ViewName::Lines => View::Lines,
        ViewName::Scripts => View::Scripts,
        ViewName::Packages => View::Packages,
        ViewName::Threads => View::Threads,
        ViewName::Causes => View::Causes,
        ViewName::States => View::States,
        ViewName::Cpu => View::Cpu,
        ViewName::TopDown => View::Tree(Direction::TopDown, args.min_percent / 100.0),
        ViewName::BottomUp => View::Tree(Direction::BottomUp, args.min_percent / 100.0),
    };
    let (charge, all_frames) = (charge(args.charge_callers), args.all_frames);
    show(&args.show, view, Details { charge, all_frames, markdown: args.markdown, ..PLAIN })
}

pub fn charge(to_callers: bool) -> Charge {
    if to_callers { Charge::Caller } else { Charge::Itself }
}

pub fn ics(args: &IcsArgs) -> Result<ExitCode> {
    show(&args.show, View::Ics { all: args.all }, PLAIN)
}

pub fn deopts(args: &ShowArgs) -> Result<ExitCode> {
    show(args, View::Deopts, PLAIN)
}

pub fn stalls(args: &StallsArgs) -> Result<ExitCode> {
    let details = Details { all_frames: args.all_frames, least_stall: Some(args.min), ..PLAIN };
    show(&args.show, View::Stalls, details)
}

pub fn startup(args: &StartupArgs) -> Result<ExitCode> {
    show(&args.show, View::Startup(args.min_percent / 100.0), PLAIN)
}

fn show(args: &ShowArgs, view: View, details: Details) -> Result<ExitCode> {
    let Details { charge, all_frames, least_stall, markdown } = details;
    let sources = Source::all(&args.inputs)?;
    let filter = Filter {
        script: args.script.clone(),
        function: args.function.clone(),
        top: args.top,
        all_frames,
    };
    let reading = Reading { least_stall, ..args.range.checked()? };
    let read =
        |reading| Ok(Report { filter: filter.clone(), charge, ..analyse(&sources, reading)? });
    if args.by_thread {
        ensure!(
            !args.inputs.iter().any(|it| it == "-"),
            "--by-thread reads its input again for each thread, so it needs a file"
        );
        return by_thread(view, reading, read);
    }
    let report = read(reading)?;
    output::unless_closed(if args.json {
        let tree = if let View::Tree(direction, min_share) = view {
            Some((direction, min_share))
        } else {
            None
        };
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        json::write(&report, tree, &mut out).and_then(|()| out.flush())
    } else if markdown {
        io::stdout().write_all(jitscope_report::markdown::render(&report).as_bytes())
    } else {
        print("", &report, view)
    })?;
    Ok(leave(report))
}

fn by_thread(
    view: View,
    reading: Reading,
    read: impl Fn(Reading) -> Result<Report>,
) -> Result<ExitCode> {
    let whole = read(reading.clone())?;
    let mut threads: Vec<_> = whole.chosen_threads().filter(|(_, it)| it.ticks > 0).collect();
    threads.sort_by_key(|(_, it)| Reverse(it.ticks));
    for (rank, &(index, _)) in threads.iter().enumerate().take(MOST_THREADS) {
        let report = read(Reading { threads: ThreadChoice::Only(index), ..reading.clone() })?;
        let (gap, label) = (if rank == 0 { "" } else { "\n" }, whole.thread_label(index));
        let heading = format!("{gap}── {} ──\n", terminal::printable(&label));
        output::unless_closed(print(&heading, &report, view))?;
    }
    match threads.len() {
        0 => output::unless_closed(print("", &whole, view))?,
        1..=MOST_THREADS => {}
        count => output::complain(&format!(
            "these are the busiest {MOST_THREADS} of {count} threads; --thread shows any other"
        )),
    }
    Ok(leave(whole))
}

fn print(heading: &str, report: &Report, view: View) -> io::Result<()> {
    let screen = output::screen(terminal_size::terminal_size_of(io::stdout()));
    write!(anstream::stdout(), "{heading}{}", terminal::render(report, view, screen))
}

/// Freeing a report piece by piece would take a tenth of the run.
fn leave(report: Report) -> ExitCode {
    if !cfg!(fuzzing) {
        std::mem::forget(report);
    }
    ExitCode::SUCCESS
}
