//! The tree of imports, with what each cost.

use std::time::Duration;

use jitscope_analysis::{Analysis, LoadTimes, Module};

use super::page::{BOLD, COST, DIM, PLAIN, Page};
use super::parts::{excerpt_and_cause, title};
use crate::Report;
use crate::explain::by_package;
use crate::names::{counted, duration, number, origin_name};

const THREADS_SHOWN: usize = 3;
const IMPORTS_SHOWN: usize = 3;
const PACKAGES_SHOWN: usize = 10;
const DEEPEST_INDENT: usize = 8;
const COLUMNS: &str = "  total  self resolve read compile  run";

/// Modules with less than `min_share` of their thread's loading are only counted.
pub(super) fn render(report: &Report, min_share: f64, page: &mut Page) {
    let Analysis { modules, isolates, .. } = &report.analysis;
    if let Some(reason) = report.why_no_modules() {
        return page.paragraph(0, PLAIN, reason);
    }
    let mut threads: Vec<_> = modules.chunk_by(|a, b| a.isolate == b.isolate).collect();
    threads.sort_by_key(|modules| std::cmp::Reverse(loading_time(modules)));
    for modules in threads.iter().take(THREADS_SHOWN) {
        let isolate = modules[0].isolate;
        let start_up = isolates[isolate].start_up.map(|it| format!(" · start-up {}", duration(it)));
        let facts = format!(
            " · {}{}",
            counted(modules.len() as u64, "module"),
            start_up.unwrap_or_default()
        );
        page.gap();
        match threads.len() {
            1 => page.title(&report.input.title, &facts),
            _ => page.title(&report.thread_name(isolate), &facts),
        }
        imports(report, isolate, page);
        tree(report, modules, loading_time(modules).mul_f64(min_share), page);
        packages(report, modules, page);
    }
    if let more @ 1.. = threads.len().saturating_sub(THREADS_SHOWN) {
        page.gap();
        page.paragraph(
            0,
            DIM,
            &format!(
                "… and {} that loaded less; --json lists all.",
                counted(more as u64, "thread")
            ),
        );
    }
}

/// An entry's own top level may be the whole program.
fn loading_time(modules: &[Module]) -> Duration {
    let time = |it: &Module| {
        it.times.sum() - if it.imported_at.is_some() { Duration::ZERO } else { it.times.run }
    };
    modules.iter().map(time).fold(Duration::ZERO, Duration::saturating_add)
}

fn imports(report: &Report, isolate: usize, page: &mut Page) {
    let Analysis { modules, imports, .. } = &report.analysis;
    let mut costly: Vec<_> =
        imports.iter().filter(|it| modules[it.module].isolate == isolate).collect();
    costly.retain(|it| report.keeps(modules[it.module].imported_at.map(|place| place.function)));
    costly.sort_by_key(|it| std::cmp::Reverse(modules[it.module].total.sum()));
    for (index, import) in
        costly.iter().take(report.filter.top.unwrap_or(IMPORTS_SHOWN)).enumerate()
    {
        let Some(explained) = report.explain_import(import) else { continue };
        page.gap();
        title(
            report,
            &format!("{}. ", index + 1),
            &duration(modules[import.module].total.sum()),
            &explained,
            page,
        );
        excerpt_and_cause(report, &explained, page);
    }
}

fn tree(report: &Report, modules: &[Module], least: Duration, page: &mut Page) {
    page.gap();
    page.row(&[(DIM, COLUMNS), (DIM, "  module, with times in ms")], "", "imported at");
    let wanted = report.filter.script.as_deref().unwrap_or_default();
    let mut rest = modules;
    while let Some(found) = rest.iter().position(|it| it.name.contains(wanted)) {
        let length = if wanted.is_empty() { rest.len() } else { 1 + rest[found].descendants };
        let (matching, after) = rest[found..].split_at(length);
        siblings(report, matching, least.max(Duration::from_millis(1)), matching[0].depth, page);
        rest = after;
    }
}

/// `modules` are whole trees of one depth, costliest first.
fn siblings(report: &Report, modules: &[Module], least: Duration, top: usize, page: &mut Page) {
    // Each entry is what remains to be shown of one level.
    let mut levels = vec![modules];
    while let Some(level) = levels.pop() {
        let Some(module) = level.first() else { continue };
        let indent = " ".repeat(2 + 2 * (module.depth - top).min(DEEPEST_INDENT));
        if module.total.sum() < least && !std::ptr::eq(module, &modules[0]) {
            let time = level
                .iter()
                .map(|it| it.times.sum())
                .fold(Duration::ZERO, Duration::saturating_add);
            let width = COLUMNS.len() - 7;
            let more = format!(
                "{:>7}{:width$}{indent}… {} more",
                millis(time),
                "",
                number(level.len() as u64)
            );
            page.line(&[(DIM, &more)]);
            continue;
        }
        let (total, own) = (format!("{:>7}", millis(module.total.sum())), columns(module.times));
        let at = module.imported_at.map(|place| report.line_name(place)).unwrap_or_default();
        let at = at.rsplit(['/', '\\']).next().unwrap_or_default();
        page.row(
            &[(COST, &total), (PLAIN, &own), (PLAIN, &indent), (BOLD, &report.module_name(module))],
            "",
            at,
        );
        let (children, others) = level[1..].split_at(module.descendants);
        levels.push(others);
        // One line for all that it loaded would only repeat its own figures.
        levels.extend(
            children
                .first()
                .filter(|it| it.total.sum() >= least || module.depth == top)
                .map(|_| children),
        );
    }
}

fn packages(report: &Report, modules: &[Module], page: &mut Page) {
    let all = by_package(modules);
    page.gap();
    page.line(&[(DIM, &COLUMNS.replace("  total", "modules")), (DIM, "  package")]);
    let shown = &all[..all.len().min(report.filter.top.unwrap_or(PACKAGES_SHOWN))];
    for (origin, count, times) in shown {
        let figures = format!("{:>7}{}  ", number(*count), columns(*times));
        page.line(&[(PLAIN, &figures), (BOLD, origin_name(origin))]);
    }
    if let more @ 1.. = all.len() - shown.len() {
        page.line(&[(DIM, &format!("… {} more; --top N shows more", number(more as u64)))]);
    }
}

fn columns(times: LoadTimes) -> String {
    let [own, resolve, read, compile, run] =
        [times.sum(), times.resolve, times.read, times.compile, times.run].map(millis);
    format!(" {own:>5} {resolve:>7} {read:>4} {compile:>7} {run:>4}")
}

fn millis(time: Duration) -> String {
    format!("{:.0}", time.as_secs_f64() * 1000.0)
}
