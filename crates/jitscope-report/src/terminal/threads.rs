//! Time by thread.

use std::cmp::Reverse;

use jitscope_analysis::{IsolateInfo, script_path};

use super::page::{BOLD, COST, DIM, PLAIN, Page};
use crate::Report;
use crate::names::{duration, number, some_of};

const TABLE_ROWS: usize = 30;
const NAMED_IN_SUMMARY: usize = 3;

pub(super) fn render(report: &Report, page: &mut Page) {
    let threads = busiest_first(report);
    let shown = threads.len().min(report.filter.top.unwrap_or(TABLE_ROWS));
    page.line(&[(DIM, "  share    ticks   waited  thread")]);
    for &(index, info) in &threads[..shown] {
        let own = format!("{:>7}", share(report, info, 1));
        let rest = format!(" {:>8} {:>8}  ", number(info.ticks), duration(info.waited));
        page.line(&[(COST, &own), (PLAIN, &rest), (PLAIN, &report.thread_label(index))]);
    }
    if let more @ 1.. = threads.len() - shown {
        page.line(&[(DIM, &format!("… {} more; --top N shows more", number(more as u64)))]);
    }
    let how =
        "`--thread NAME` narrows any view to one thread, and `--by-thread` repeats it for each.";
    page.paragraph(0, DIM, how);
}

/// One line for a summary, whose other figures are of all these threads together.
pub(super) fn sum_up(report: &Report, page: &mut Page) {
    let mut threads = busiest_first(report);
    threads.retain(|(_, info)| info.ticks * 100 > report.analysis.profile.ticks.total);
    if threads.len() > 1 {
        let named = |&(index, info): &_| {
            let name = report.thread_name(index);
            // A path outside the working folder would fill the line.
            let file = name.rsplit(['/', '\\']).next().filter(|_| script_path::is_absolute(&name));
            format!("{} {}", file.unwrap_or(&name), share(report, info, 0))
        };
        let list = format!("  {}", some_of(threads.iter().map(named), NAMED_IN_SUMMARY));
        page.line_with_aside(&[(BOLD, "Threads"), (PLAIN, &list)], "--by-thread");
    }
}

fn busiest_first(report: &Report) -> Vec<(usize, &IsolateInfo)> {
    let mut threads: Vec<_> = report.chosen_threads().collect();
    threads.sort_by_key(|(_, info)| Reverse(info.ticks));
    threads
}

fn share(report: &Report, thread: &IsolateInfo, digits: usize) -> String {
    let all = report.analysis.profile.ticks.total.max(1);
    format!("{:.digits$}%", 100.0 * thread.ticks as f64 / all as f64)
}
