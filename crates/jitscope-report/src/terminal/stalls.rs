//! The longest turns of the event loop, the lengths of all, and a server's routes.

use std::time::Duration;

use jitscope_analysis::{EventLoops, Origin, Route, Stall};

use super::page::{BOLD, COST, DIM, PLAIN, Page};
use super::parts::{DETAIL_INDENT, excerpt_and_cause, title};
use crate::Report;
use crate::explain::Explained;
use crate::names::{counted, duration, fine_duration, number, some_of};

const STALLS_SHOWN: usize = 8;
const ROUTES_SHOWN: usize = 12;
const FRAMES_SHOWN: usize = 6;
const LONGEST_BAR: f64 = 24.0;

pub(super) fn render(report: &Report, page: &mut Page) {
    let loops = &report.analysis.event_loops;
    let stalls: Vec<_> = report.stalls().collect();
    let count =
        if report.filter.names_something() { stalls.len() as u64 } else { loops.stall_count };
    let facts =
        format!(" · {} of {} or more", counted(count, "stall"), duration(loops.least_stall));
    page.title(&report.input.title, &facts);
    page.gap();
    if stalls.is_empty() {
        page.paragraph(0, PLAIN, &report.why_no_stalls());
    }
    let shown = &stalls[..stalls.len().min(report.filter.top.unwrap_or(STALLS_SHOWN))];
    let key = |stall: &Stall| {
        (stall.place.map(|it| (it.function, it.line)), report.stall_diagnosis(stall))
    };
    for (index, stall) in shown.iter().enumerate() {
        let (label, explained) = (format!("{}. ", index + 1), report.explain_stall(stall));
        let is_new = shown[..index].iter().all(|earlier| key(earlier) != key(stall));
        if is_new {
            page.gap();
        }
        let when = format!("{:>6} at {:.2} s", duration(stall.duration), stall.start.as_secs_f64());
        title(report, &label, &when, &with_request(stall, &explained), page);
        if is_new {
            excerpt_and_cause(report, &explained, page);
            page.paragraph(DETAIL_INDENT, DIM, &details(report, stall));
            page.gap();
        }
    }
    if let more @ 1.. = count.saturating_sub(shown.len() as u64) {
        page.line(&[(DIM, &format!("… {} more; --top N shows more", number(more)))]);
    }
    turn_lengths(loops, page);
    routes(report, page);
}

/// The summary's line.
pub(super) fn longest(report: &Report, page: &mut Page) {
    if let Some(stall) = report.stalls().find(|stall| !stall.is_starved()) {
        let explained = with_request(stall, &report.explain_stall(stall));
        title(report, "Longest stall  ", &duration(stall.duration), &explained, page);
    }
}

fn with_request(stall: &Stall, explained: &Explained) -> Explained {
    let title = match &stall.request {
        Some(request) => format!("{request}  {}", explained.title),
        None => explained.title.clone(),
    };
    Explained { title, cause: None, fix: None, ..*explained }
}

fn details(report: &Report, stall: &Stall) -> String {
    let program = &report.analysis.program;
    let is_shown = |&&it: &&_| report.filter.all_frames || *program.origin_of(it) < Origin::Runtime;
    let frames =
        stall.stack.iter().filter(is_shown).map(|&it| report.function_name(it).into_owned());
    let stack = some_of(frames, FRAMES_SHOWN).replace(", ", " ← ");
    let stack = if stack.is_empty() || stall.is_starved() {
        String::new()
    } else {
        format!(" Stack: {stack}.")
    };
    let thread = (report.analysis.isolates.len() > 1)
        .then(|| format!(" Thread: {}.", report.thread_name(stall.isolate)));
    format!("{}{}{stack}", report.stall_parts(stall), thread.unwrap_or_default())
}

fn turn_lengths(EventLoops { turn_lengths, .. }: &EventLoops, page: &mut Page) {
    let Some(last) = turn_lengths.iter().rposition(|class| class.count > 0) else { return };
    let most = turn_lengths.iter().map(|class| class.time).max().unwrap_or_default();
    page.gap();
    page.line(&[(BOLD, "Turns           "), (DIM, "     count      time")]);
    for (index, class) in turn_lengths[..=last].iter().enumerate() {
        let lengths = match turn_lengths.get(index + 1) {
            Some(next) if index == 0 => format!("under {}", duration(next.from)),
            Some(next) => format!("{} to {} ms", class.from.as_millis(), next.from.as_millis()),
            None => format!("{} or more", duration(class.from)),
        };
        let bar = "█".repeat((LONGEST_BAR * class.time.div_duration_f64(most)).ceil() as usize);
        let figures =
            format!("{lengths:>16}{:>10}{:>10}  ", number(class.count), duration(class.time));
        page.line(&[(PLAIN, &figures), (COST, &bar)]);
    }
}

fn routes(report: &Report, page: &mut Page) {
    let all = &report.analysis.event_loops.routes;
    let shown = &all[..all.len().min(report.filter.top.unwrap_or(ROUTES_SHOWN))];
    if !shown.is_empty() {
        page.gap();
        page.line(&[
            (BOLD, "Routes"),
            (DIM, "                 latency               the slowest 5%"),
        ]);
        page.line(&[(DIM, "   count     CPU     p50     p90     p99   own others await")]);
    }
    for Route { name, count, cpu, percentiles, slow, .. } in shown {
        let times =
            String::from_iter(percentiles.map(|time| format!("{:>8}", fine_duration(time))));
        let whole = slow.total().max(Duration::from_nanos(1));
        let [own, others, awaiting] = [slow.own, slow.behind_others, slow.awaiting]
            .map(|part| 100.0 * part.div_duration_f64(whole));
        page.line(&[
            (PLAIN, &format!("{:>8}", number(*count))),
            (COST, &format!("{:>8}", duration(*cpu))),
            (PLAIN, &format!("{times}{own:>5.0}%{others:>6.0}%{awaiting:>5.0}%  ")),
            (BOLD, name),
        ]);
    }
    if let more @ 1.. = all.len() - shown.len() {
        page.line(&[(DIM, &format!("… {} more; --top N shows more", number(more as u64)))]);
    }
    for remark in report.route_remarks() {
        page.paragraph(0, DIM, &remark);
    }
}
