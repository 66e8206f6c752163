//! Deopts in depth.

use jitscope_analysis::{DeoptClass, DeoptSite, Subject};

use super::page::{DIM, PLAIN, Page};
use super::parts::{DETAIL_INDENT, by_author, excerpt_and_cause, title};
use crate::Report;
use crate::names::{counted, duration};

pub(super) fn render(report: &Report, page: &mut Page) {
    unoptimizable(report, page);
    if let Some(reason) = report.why_no_deopts() {
        return page.paragraph(0, PLAIN, reason);
    }
    page.paragraph(0, DIM, match report.why_no_ticks() {
        _ if !report.is_javascript() => "Repeated deopts first, then aborted compilations, side exits and warm-up, each \
                 ranked by the time that the code spent in lower tiers.",
        None => "Repeated deopts first, then warm-up and on-stack replacement, each ranked by the time that the \
                 function then spent in lower tiers.",
        Some(_) => "Repeated deopts first, then warm-up and on-stack replacement, each ranked by count. To rank \
                    them by time, record with --prof.",
    });
    let mut sites: Vec<_> = report.analysis.deopts.iter().collect();
    sites.sort_by_key(|site| std::cmp::Reverse(site.class().min(DeoptClass::Repeated)));
    let function_of = |site: &&DeoptSite| site.place.map(|place| place.function);
    if !by_author(report, page, sites, function_of, |site, page| entry(report, site, page)) {
        page.gap();
        page.paragraph(0, PLAIN, "No deopt matches the filter.");
    }
}

pub(super) fn cost(report: &Report, site: &DeoptSite) -> String {
    report.why_no_ticks().map_or_else(|| report.percent(site.ticks), |_| "?".into())
}

fn unoptimizable(report: &Report, page: &mut Page) {
    let all = report.analysis.unoptimizable.iter().enumerate();
    for (index, row) in all
        .filter(|(_, row)| report.keeps(Some(row.function)))
        .take(report.filter.top.unwrap_or(usize::MAX))
    {
        let explained = report.explain(Subject::Unoptimizable(index));
        title(report, " ", &report.percent(row.ticks), &explained, page);
        excerpt_and_cause(report, &explained, page);
        page.gap();
    }
}

fn entry(report: &Report, site: &DeoptSite, page: &mut Page) {
    let explained = report.explain_deopt(site);
    title(report, " ", &cost(report, site), &explained, page);
    excerpt_and_cause(report, &explained, page);
    for &call in &site.inlined_at {
        let inlined = format!(
            "inlined into {} at {}",
            report.function_name(call.function),
            report.place_name(call)
        );
        page.paragraph(DETAIL_INDENT, DIM, &inlined);
    }
    let class = match site.class() {
        DeoptClass::OnStackReplacement => "on-stack replacement, no fault".into(),
        DeoptClass::WarmUp => "warm-up".into(),
        DeoptClass::Abort => "no code was made".into(),
        DeoptClass::SideExit => "the code stayed valid".into(),
        _ => format!(
            "repeated: one function lost {}",
            counted(site.repeats.into(), "compiled version")
        ),
    };
    let when = match (duration(site.first), duration(site.last)) {
        (first, last) if first == last => format!("at {first}"),
        (first, last) => format!("from {first} to {last}"),
    };
    page.paragraph(DETAIL_INDENT, DIM, &format!("{class}; {}, {when}", site.kind));
    page.gap();
}
