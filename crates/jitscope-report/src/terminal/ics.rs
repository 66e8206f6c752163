//! Inline caches in depth.

use jitscope::event::IcState;
use jitscope_analysis::{IcSite, Precision, StateChange};

use super::page::{DIM, PLAIN, Page};
use super::parts::{DETAIL_INDENT, by_author, excerpt_and_cause, title};
use crate::Report;
use crate::names::{counted, duration, number, some_of};

const SHAPES_SHOWN: usize = 6;

pub(super) fn render(report: &Report, all: bool, page: &mut Page) {
    if let Some(reason) = report.why_no_ics() {
        return page.paragraph(0, PLAIN, reason);
    }
    page.paragraph(0, DIM, report.how_sites_are_ranked());
    let is_notable = |site: &&IcSite| all || site.is_notable();
    let mut shown = Vec::new();
    let any = by_author(
        report,
        page,
        report.analysis.ics.iter().filter(is_notable),
        |site| site.function(),
        |&site, page| {
            shown.push(site);
            entry(report, site, page);
        },
    );
    if !any {
        page.gap();
        let matching = if report.filter.names_something() { " matches the filter" } else { "" };
        page.paragraph(
            0,
            PLAIN,
            &format!("No polymorphic or megamorphic site{matching}. --all lists the others."),
        );
    }
    if let Some(advice) = report.shape_advice(shown.into_iter()) {
        page.gap();
        page.paragraph(0, DIM, advice);
    }
}

pub(super) fn cost(report: &Report, site: &IcSite) -> String {
    match site.precision {
        Precision::Function => format!("~{}", report.percent(site.ticks)),
        Precision::None if site.ticks == 0 => "?".into(),
        _ => report.percent(site.ticks),
    }
}

pub(super) fn shapes(report: &Report, site: &IcSite, room: usize, page: &mut Page) {
    if site.place.is_none() || !report.any_isolate(|isolate| isolate.has_shapes) {
        return;
    }
    let known: Vec<_> = site.shapes.iter().filter(|shape| shape.known).take(room).collect();
    for (index, shape) in known.iter().enumerate() {
        let more = match site.shape_count - known.len() {
            more @ 1.. if index + 1 == known.len() => format!("  and {} more", number(more as u64)),
            _ => String::new(),
        };
        let origin = shape.created_at.map_or(String::new(), |place| report.line_name(place));
        let built = if origin.is_empty() { "" } else { "built at" };
        page.row(
            &[(PLAIN, "     "), (PLAIN, &report.shape_type(shape)), (DIM, &more)],
            built,
            &origin,
        );
    }
}

fn entry(report: &Report, site: &IcSite, page: &mut Page) {
    let explained = report.explain_site(site);
    title(report, " ", &cost(report, site), &explained, page);
    excerpt_and_cause(report, &explained, page);
    shapes(report, site, SHAPES_SHOWN, page);
    let is_step = |change: &&StateChange| {
        change.from != change.to && change.from != IcState::RecomputeHandler
    };
    let mut steps = site.history.iter().filter(is_step).peekable();
    let mut history =
        steps.peek().map_or(String::new(), |first| format!(": {}", first.from.as_str()));
    steps.for_each(|change| {
        history += &format!(" → {} at {}", change.to.as_str(), duration(change.first))
    });
    let mut facts =
        format!("{}, {}{history}", counted(site.ticks, "tick"), counted(site.misses, "miss"));
    if site.keys.iter().any(|key| !key.is_empty()) {
        facts += &format!("; keys {}", some_of(site.keys.iter().map(|key| key.to_string()), 4));
    }
    if let Some(reason) = &site.slow_reason {
        facts += &format!("; slow because: {reason}");
    }
    page.paragraph(DETAIL_INDENT, DIM, &facts);
    page.gap();
}
