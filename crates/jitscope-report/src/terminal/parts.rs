//! The parts that several views share.

use jitscope_analysis::{FunctionIdx, Origin};

use super::page::{BOLD, COST, DIM, PLAIN, Page, WARNING};
use crate::Report;
use crate::explain::Explained;
use crate::names::number;

/// How many rows each group shows when the reader has not said.
const ROWS_PER_GROUP: usize = 10;
/// Lines up the details of an entry with its title.
pub(super) const DETAIL_INDENT: usize = 3;

pub(super) fn caveats(report: &Report, page: &mut Page) {
    // The first is the warning about gaps, if there are any, and that is at the top already.
    let at_the_top = usize::from(!report.input.gaps.is_empty());
    for (index, caveat) in report.caveats().iter().skip(at_the_top).enumerate() {
        if index == 0 {
            page.gap();
        }
        page.paragraph(0, WARNING, caveat);
    }
}

/// The first line of a finding, a site or a deopt.
pub(super) fn title(
    report: &Report,
    label: &str,
    cost: &str,
    explained: &Explained,
    page: &mut Page,
) {
    let program = &report.analysis.program;
    let name =
        explained.function.map(|function| report.function_name(function)).unwrap_or_default();
    let place = explained.place.or(explained.function.map(|function| program.start_of(function)));
    let path = place.map_or("(not placed)".into(), |place| report.place_name(place));
    page.row(
        &[(BOLD, label), (COST, &format!("{cost:>5}  ")), (BOLD, &explained.title)],
        &name,
        &path,
    );
}

pub(super) fn excerpt_and_cause(report: &Report, explained: &Explained, page: &mut Page) {
    if let Some(place) = explained.place
        && let Some(source) =
            report.analysis.program.script_of(place.function).and_then(|s| s.source.as_ref())
        && let Some((before, after)) = source.split_line(place.line, place.column.max(1))
    {
        page.excerpt(place.line, before, after, place.column != 0);
    }
    if let Some(cause) = explained.explanation() {
        page.paragraph(DETAIL_INDENT, PLAIN, &cause);
    }
}

/// Lists rows under the name of whoever wrote them, the user first, each group in the given order.
/// Returns whether there were any.
pub(super) fn by_author<T>(
    report: &Report,
    page: &mut Page,
    rows: impl IntoIterator<Item = T>,
    function_of: impl Fn(&T) -> Option<FunctionIdx>,
    mut show: impl FnMut(&T, &mut Page),
) -> bool {
    let headings = [
        "Your code",
        report.analysis.knowledge.vocabulary().packages,
        "The runtime's own scripts",
        "Builtins and native code",
        "Not placed",
    ];
    let mut groups: [Vec<T>; 5] = Default::default();
    for row in rows.into_iter().filter(|row| report.keeps(function_of(row))) {
        let group =
            match function_of(&row).map(|function| report.analysis.program.origin_of(function)) {
                Some(Origin::User) => 0,
                Some(Origin::Package(_)) => 1,
                Some(Origin::Runtime) => 2,
                Some(Origin::Engine) => 3,
                None => 4,
            };
        groups[group].push(row);
    }
    let mut allowed = report.filter.top;
    for (heading, rows) in headings.iter().zip(&groups).filter(|(_, rows)| !rows.is_empty()) {
        let shown = rows.len().min(allowed.unwrap_or(ROWS_PER_GROUP));
        allowed = allowed.map(|allowed| allowed - shown);
        if shown > 0 {
            page.heading(heading);
        }
        rows[..shown].iter().for_each(|row| show(row, page));
        match rows.len() - shown {
            0 => {}
            more if shown == 0 => {
                page.line(&[(DIM, &format!("{heading}: {} not shown", number(more as u64)))])
            }
            more => {
                page.line(&[(DIM, &format!("… {} more; --top N shows more", number(more as u64)))])
            }
        }
    }
    groups.iter().any(|rows| !rows.is_empty())
}
