//! Where the time went, as tables and trees.

use std::cmp::Reverse;

use jitscope_analysis::{Analysis, FunctionIdx, Origin, Place, Row};

use super::page::{BOLD, COST, DIM, PLAIN, Page};
use super::parts::by_author;
use crate::names::{number, origin_name, state_name};
use crate::{Direction, Report};

const TABLE_ROWS: usize = 30;
const LINES_PER_FUNCTION: usize = 8;
/// Deeper levels of a tree start again at the left, with their depth written out.
const MAX_INDENT: usize = 20;
const NO_MATCH: &str = "No sampled function matches the filter.";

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
    let mut states: Vec<_> = ticks.by_state.iter().collect();
    states.sort_by_key(|&(_, &count)| Reverse(count));
    page.line(&[(DIM, " of all    ticks  state that the VM reported")]);
    for (&state, &count) in states {
        let share = format!("{:>6.1}%", 100.0 * count as f64 / ticks.total as f64);
        page.line(&[
            (COST, &share),
            (PLAIN, &format!(" {:>8}  {}", number(count), state_name(state))),
        ]);
    }
}

pub(super) fn tree(report: &Report, direction: Direction, min_share: f64, page: &mut Page) {
    let order = if direction == Direction::TopDown {
        "callers above their callees"
    } else {
        "functions above their callers"
    };
    page.line(&[(
        DIM,
        &format!("  share    ticks  {order}, down to {}% (--min-percent)", min_share * 100.0),
    )]);
    let rows = report.tree(direction, min_share);
    for row in &rows {
        let lap = if row.depth >= MAX_INDENT { format!("[{}] ", row.depth) } else { String::new() };
        let name = format!(
            " {:>8}  {:indent$}{lap}{}",
            number(row.ticks),
            "",
            report.function_name(row.function),
            indent = row.depth % MAX_INDENT
        );
        let path = report.line_name(report.analysis.program.start_of(row.function));
        page.row(
            &[
                (COST, &format!("{:>7}", report.percent_of(row.function, row.ticks))),
                (PLAIN, &name),
            ],
            "",
            &path,
        );
    }
    if rows.is_empty() {
        page.paragraph(0, PLAIN, NO_MATCH);
    }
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
