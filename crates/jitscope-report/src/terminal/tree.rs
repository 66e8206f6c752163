//! The call tree.

use jitscope_analysis::{Origin, TreeRow};

use super::page::{COST, DIM, PLAIN, Page};
use super::profile::NO_MATCH;
use crate::names::{counted, number, some_of};
use crate::{Direction, Report};

/// Deeper levels of a tree start again at the left, with their depth written out.
const MAX_INDENT: usize = 20;
/// Fewer frames than this are not worth a line that stands for them.
const SHORTEST_FOLD: usize = 3;

pub(super) fn render(report: &Report, direction: Direction, min_share: f64, page: &mut Page) {
    let order = match direction {
        Direction::TopDown => "callers above their callees",
        Direction::BottomUp => "functions above their callers",
    };
    let least = (min_share * 100.0) as f32;
    page.line(&[(DIM, &format!("  share    ticks  {order}, down to {least}% (--min-percent)"))]);
    let rows = report.tree(direction, min_share);
    let has_sibling = later_siblings(&rows);
    // The depth that each row's ancestors are shown at, by their own depth.
    let (mut shown_depths, mut index, mut has_folded) = (Vec::new(), 0, false);
    while let Some(row) = rows.get(index) {
        shown_depths.truncate(row.depth);
        let depth = shown_depths.last().map_or(0, |parent| parent + 1);
        let only_passes_on = |at: &usize| {
            let is_only_child = |it: &TreeRow| it.depth > rows[*at].depth && !has_sibling[at + 1];
            is_framework(report, &rows[*at]) && rows.get(at + 1).is_some_and(is_only_child)
        };
        // The last frame of a run stays, since it is the one that does the work or calls back.
        let is_inner = |at: &usize| only_passes_on(at) && is_framework(report, &rows[at + 1]);
        let foldable = if report.filter.all_frames {
            0
        } else {
            (index..rows.len()).take_while(is_inner).count()
        };
        let run = &rows[index..index + if foldable < SHORTEST_FOLD { 1 } else { foldable }];
        line(report, run, depth, page);
        shown_depths.extend(run.iter().map(|_| depth));
        has_folded |= run.len() > 1;
        index += run.len();
    }
    if rows.is_empty() {
        page.paragraph(0, PLAIN, NO_MATCH);
    } else if has_folded {
        page.line(&[(DIM, "--all-frames shows the frames that are folded.")]);
    }
}

fn line(report: &Report, run: &[TreeRow], depth: usize, page: &mut Page) {
    let (program, first) = (&report.analysis.program, &run[0]);
    let (style, name, path) = if run.len() == 1 {
        let name = report.function_name(first.function).into_owned();
        (PLAIN, name, report.line_name(program.start_of(first.function)))
    } else {
        let mut homes = Vec::new();
        for origin in run.iter().map(|row| program.origin_of(row.function)) {
            let home = if let Origin::Package(name) = origin {
                name.to_string()
            } else {
                "the runtime".into()
            };
            homes.extend((!homes.contains(&home)).then_some(home));
        }
        (
            DIM,
            format!("… {} of {}", counted(run.len() as u64, "frame"), some_of(homes, 3)),
            String::new(),
        )
    };
    let lap = if depth >= MAX_INDENT { format!("[{depth}] ") } else { String::new() };
    let share = format!("{:>7}", report.percent_of(first.function, first.ticks));
    let start =
        format!(" {:>8}  {:indent$}{lap}", number(first.ticks), "", indent = depth % MAX_INDENT);
    page.row(&[(COST, &share), (PLAIN, &start), (style, &name)], "", &path);
}

fn is_framework(report: &Report, row: &TreeRow) -> bool {
    *report.analysis.program.origin_of(row.function) != Origin::User
}

/// For each row, whether its parent has another child after it.
fn later_siblings(rows: &[TreeRow]) -> Vec<bool> {
    let (mut has_sibling, mut latest_at_depth) = (vec![false; rows.len()], Vec::new());
    for (index, row) in rows.iter().enumerate() {
        if let Some(&earlier) = latest_at_depth.get(row.depth) {
            has_sibling[earlier] = true;
        }
        latest_at_depth.truncate(row.depth);
        latest_at_depth.push(index);
    }
    has_sibling
}
