//! Where the time went, as tables.

use std::cmp::Reverse;

use jitscope_analysis::{Activity, Analysis, Cause, CauseTotal, FunctionIdx, Origin, Place, Row};

use super::page::{BOLD, COST, DIM, PLAIN, Page};
use super::parts::by_author;
use crate::Report;
use crate::names::{number, origin_name};

const TABLE_ROWS: usize = 30;
const LINES_PER_FUNCTION: usize = 8;
pub(super) const NO_MATCH: &str = "No sampled function matches the filter.";

pub(super) fn functions(report: &Report, page: &mut Page) {
    let Analysis { profile, program, .. } = &report.analysis;
    page.line(&[(DIM, "   self   total    ticks  function and tiers")]);
    let any = by_author(
        report,
        page,
        profile.functions(program, report.charge),
        |row| Some(row.key),
        |row, page| {
            let tiers = format!("  {}", tier_split(row));
            let [cost, rest] = columns(row, |ticks| report.percent_of(row.key, ticks));
            let spans = [
                (COST, &*cost),
                (PLAIN, &rest),
                (PLAIN, &report.function_name(row.key)),
                (DIM, &tiers),
            ];
            page.row(&spans, "", &report.line_name(program.start_of(row.key)));
        },
    );
    if !any {
        page.paragraph(0, PLAIN, NO_MATCH);
    }
}

pub(super) fn lines(report: &Report, page: &mut Page) {
    let Analysis { profile, program, .. } = &report.analysis;
    page.paragraph(
        0,
        DIM,
        "Each line's time includes the builtins and native code that it called.",
    );
    let ticks_in =
        |function: FunctionIdx| profile.lines(function).iter().map(|line| line.ticks).sum::<u64>();
    let mut functions: Vec<_> = program.functions().collect();
    functions.retain(|&function| ticks_in(function) > 0);
    functions.sort_by_key(|&function| Reverse(ticks_in(function)));
    let any = by_author(
        report,
        page,
        functions,
        |&function| Some(function),
        |&function, page| {
            let share = format!("{:>7}  ", report.percent(ticks_in(function)));
            page.row(
                &[(COST, &share), (BOLD, &report.function_name(function))],
                "",
                &report.line_name(program.start_of(function)),
            );
            let mut lines: Vec<_> =
                profile.lines(function).iter().take(LINES_PER_FUNCTION).collect();
            lines.sort_by_key(|line| line.line.unwrap_or(u32::MAX));
            for line in lines {
                let text = line.line.map_or("(in code with no position table)", |line| {
                    program.line_at(Place { function, line, column: 0 }).unwrap_or_default().trim()
                });
                let gutter = format!(
                    "{:>7} {:>6} │ ",
                    report.percent(line.ticks),
                    line.line.map_or(String::new(), |n| n.to_string())
                );
                page.line(&[
                    (DIM, &gutter),
                    (PLAIN, &text[..text.floor_char_boundary(1000)].replace('\t', " ")),
                ]);
            }
            page.gap();
        },
    );
    if !any {
        page.paragraph(0, PLAIN, NO_MATCH);
    }
}

pub(super) fn scripts(report: &Report, page: &mut Page) {
    let mut rows = report.analysis.profile.scripts(&report.analysis.program, report.charge);
    rows.retain(|row| report.keeps_script(row.key));
    set_apart(report, &mut rows, None);
    table(
        report,
        "script",
        &rows,
        |script| script.map_or("(builtins and native code)".into(), |s| report.script_name(s)),
        page,
    );
}

pub(super) fn packages(report: &Report, page: &mut Page) {
    let mut rows = report.analysis.profile.origins(&report.analysis.program, report.charge);
    set_apart(report, &mut rows, &Origin::Engine);
    table(report, "package", &rows, |origin| origin_name(origin).into(), page);
}

pub(super) fn states(report: &Report, page: &mut Page) {
    let ticks = &report.analysis.profile.ticks;
    let mut activities = Activity::ALL;
    activities.sort_by_key(|&it| (!it.is_program_time(), Reverse(ticks.of(it))));
    page.line(&[(DIM, "  share    ticks  what the engine was doing")]);
    for activity in activities.into_iter().filter(|&it| ticks.of(it) > 0) {
        let count = ticks.of(activity);
        let share = if activity.is_program_time() { report.percent(count) } else { "apart".into() };
        share_line(&share, count, activity_name(report, activity), "", page);
    }
}

pub(super) fn causes(report: &Report, page: &mut Page) {
    let is_apart = |it: &&CauseTotal| {
        [Cause::LOGGING, Cause::IDLE].iter().any(|c| c.diagnosis() == it.diagnosis)
    };
    let mut causes: Vec<_> = report.analysis.causes.iter().collect();
    causes.sort_by_key(is_apart);
    page.line(&[(DIM, "  share    ticks  cause")]);
    for cause in causes.into_iter().take(report.filter.top.unwrap_or(usize::MAX)) {
        let share = if is_apart(&cause) { "apart".into() } else { report.percent(cause.ticks) };
        share_line(&share, cause.ticks, &cause.title, cause.diagnosis.unwrap_or_default(), page);
    }
}

pub(super) fn activity_name(report: &Report, activity: Activity) -> &'static str {
    match activity {
        Activity::Js => report.analysis.knowledge.vocabulary().language,
        Activity::InlineCaches => "inline caches",
        Activity::Gc => "GC",
        Activity::Compiling => "compiling",
        Activity::Native => "native",
        Activity::Logging => "logging",
        Activity::Idle => "waiting",
    }
}

fn share_line(share: &str, ticks: u64, name: &str, aside: &str, page: &mut Page) {
    let (share, rest) = (format!("{share:>7}"), format!(" {:>8}  {name}", number(ticks)));
    page.line_with_aside(&[(COST, &share), (PLAIN, &rest)], aside);
}

/// `optimized 90%, baseline 10%`, or just `optimized`.
pub(super) fn tier_split<K>(row: &Row<K>) -> String {
    let mut tiers: Vec<_> = row
        .tiers()
        .map(|(tier, ticks)| (tier, 100.0 * ticks as f64 / row.self_ticks as f64))
        .collect();
    tiers.retain(|&(_, percent)| percent >= 1.0);
    tiers.sort_by(|a, b| b.1.total_cmp(&a.1));
    match tiers[..] {
        [(tier, _)] => tier.as_str().into(),
        _ => tiers
            .iter()
            .map(|(tier, percent)| format!("{} {percent:.0}%", tier.as_str()))
            .collect::<Vec<_>>()
            .join(", "),
    }
}

/// Takes logging and waiting out of the row that holds them, as they are out of the whole.
fn set_apart<K: PartialEq>(report: &Report, rows: &mut [Row<K>], holder: K) {
    let ticks = &report.analysis.profile.ticks;
    if let Some(row) = rows.iter_mut().find(|row| row.key == holder) {
        row.self_ticks -= ticks.total - ticks.program_time();
        row.total_ticks -= ticks.total - ticks.program_time();
    }
    rows.sort_by_key(|row| Reverse(row.self_ticks));
}

fn table<K: Copy>(
    report: &Report,
    noun: &str,
    rows: &[Row<K>],
    name: impl Fn(K) -> String,
    page: &mut Page,
) {
    page.line(&[(DIM, &format!("   self   total    ticks  {noun}"))]);
    let shown = rows.len().min(report.filter.top.unwrap_or(TABLE_ROWS));
    for row in &rows[..shown] {
        let [cost, rest] = columns(row, |ticks| report.percent(ticks));
        page.path_line(&[(COST, &cost), (PLAIN, &rest)], &name(row.key));
    }
    match rows.len() - shown {
        0 if rows.is_empty() => {
            page.paragraph(0, PLAIN, &format!("No sampled {noun} matches the filter."))
        }
        0 => {}
        more => page.line(&[(DIM, &format!("… {} more; --top N shows more", number(more as u64)))]),
    }
}

fn columns<K>(row: &Row<K>, percent: impl Fn(u64) -> String) -> [String; 2] {
    let own = format!("{:>7}", percent(row.self_ticks));
    [own, format!(" {:>7} {:>8}  ", percent(row.total_ticks), number(row.self_ticks))]
}
