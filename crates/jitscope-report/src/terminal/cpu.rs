//! The CPU time of every thread and process.

use std::time::Duration;

use jitscope_analysis::{HelperKind, HelperTime};

use super::page::{COST, DIM, PLAIN, Page};
use super::parts::{DETAIL_INDENT, excerpt_and_cause, title};
use crate::explain::Explained;
use crate::names::{duration, some_of};
use crate::{Report, Spender};

/// The summary names a part that has this share of the total, and this much time.
const NOTABLE: (f64, Duration) = (0.1, Duration::from_millis(100));
const CALLS_SHOWN: usize = 3;

pub(super) fn render(report: &Report, page: &mut Page) {
    let cpu = report.cpu_time();
    let Some(total) = cpu.total else {
        return page.paragraph(
            0,
            PLAIN,
            "This input has only ticks, and no CPU time of other threads.",
        );
    };
    page.title(&report.input.title, &format!(" · {} of CPU time", duration(total)));
    page.gap();
    for &(spender, time) in &cpu.parts {
        let share = format!("{:>6.1}%", 100.0 * time.div_duration_f64(total));
        page.line(&[
            (COST, &share),
            (PLAIN, &format!("{:>9}  {}", duration(time), spender.title())),
        ]);
    }
    if pool_tasks(report).next().is_some() {
        page.heading("Thread pool");
    }
    for task in pool_tasks(report) {
        let explained = explain(task);
        title(report, "", &format!("{:>7}", duration(task.time)), &explained, page);
        excerpt_and_cause(report, &explained, page);
        if let [_, others @ ..] = &task.calls[..]
            && !others.is_empty()
        {
            let places = some_of(others.iter().map(|&it| report.brief_line_name(it)), CALLS_SHOWN);
            page.paragraph(DETAIL_INDENT, DIM, &format!("It is also asked for at {places}."));
        }
    }
}

/// The summary's line on the time that no tick shows, if that is much.
pub(super) fn unseen(report: &Report, page: &mut Page) {
    let cpu = report.cpu_time();
    let notable = cpu.unseen().filter(|&(_, time)| is_notable(time, cpu.total));
    let parts: Vec<_> =
        notable.map(|(who, time)| format!("{} in {}", duration(time), who.title())).collect();
    if let Some(total) = cpu.total.filter(|_| !parts.is_empty()) {
        page.paragraph(0, PLAIN, &format!("{} of CPU, with {}", duration(total), parts.join(", ")));
    }
}

/// The summary's line on the pool's costliest task.
pub(super) fn busiest_task(report: &Report, page: &mut Page) {
    let cpu = report.cpu_time();
    let is_shown = |task: &&HelperTime| {
        is_notable(task.time, cpu.total)
            && report.keeps(task.calls.first().map(|call| call.function))
    };
    if let Some(task) = pool_tasks(report).find(is_shown) {
        title(report, "Thread pool  ", &duration(task.time), &explain(task), page);
        if task.time > cpu.of(Spender::Program) {
            excerpt_and_cause(report, &explain(task), page);
        }
    }
}

fn is_notable(time: Duration, total: Option<Duration>) -> bool {
    time >= NOTABLE.1 && total.is_some_and(|total| time >= total.mul_f64(NOTABLE.0))
}

fn pool_tasks(report: &Report) -> impl Iterator<Item = &HelperTime> {
    report.analysis.cpu.helpers.iter().filter(|it| it.work.kind == HelperKind::Pool)
}

fn explain(task: &HelperTime) -> Explained {
    let (title, place) =
        (task.work.task.unwrap_or("work that has no name").into(), task.calls.first().copied());
    Explained { title, function: place.map(|it| it.function), place, cause: None, fix: None }
}
