//! One screen: what to fix, where the time went, and what else there is to look at.

use jitscope::event::IcState;
use jitscope_analysis::*;

use super::page::{BOLD, COST, DIM, PLAIN, Page};
use super::parts::{DETAIL_INDENT, caveats, excerpt_and_cause, title};
use super::{Screen, cpu, ics, stalls};
use crate::Report;
use crate::names::{counted, duration, number};

/// How many rows each section gets.
#[derive(Clone, Copy)]
struct Room {
    explained: usize,
    findings: usize,
    functions: usize,
    others: usize,
}

/// The first that fits the screen is used.
const ROOMS: [Room; 5] = [
    Room { explained: 3, findings: 6, functions: 6, others: 3 },
    Room { explained: 3, findings: 5, functions: 5, others: 1 },
    Room { explained: 2, findings: 4, functions: 4, others: 1 },
    Room { explained: 1, findings: 3, functions: 3, others: 1 },
    Room { explained: 1, findings: 2, functions: 2, others: 0 },
];

pub(super) fn render(report: &Report, screen: Screen) -> String {
    let Analysis { profile, program, owners, .. } = &report.analysis;
    // Only where the program's own code was never seen are the engine's functions the best there is.
    let mut functions =
        if owners.is_empty() { profile.functions(program, report.charge) } else { owners.clone() };
    functions.retain(|row| {
        row.self_ticks > 0 && report.keeps(Some(row.key)) && !program[row.key].is_apart()
    });
    let asked_for = report.filter.top.map(|top| Room {
        explained: top,
        findings: top,
        functions: top,
        others: top,
    });
    let mut page = Page::new(screen.width);
    for room in asked_for.map_or(ROOMS.to_vec(), |room| vec![room]) {
        page = Page::new(screen.width);
        header(report, &mut page);
        let shown = findings(report, room, &mut page);
        page.gap();
        cpu::busiest_task(report, &mut page);
        stalls::longest(report, &mut page);
        hottest(report, &functions[..functions.len().min(room.functions)], &mut page);
        page.gap();
        super::threads::sum_up(report, &mut page);
        // Its caveat says what a light recording lacks.
        if !report.is_only_light() {
            other_sites(report, &shown, room.others, &mut page);
            other_deopts(report, &shown, room.others, &mut page);
        }
        caveats(report, &mut page);
        if page.height() <= screen.height {
            break;
        }
    }
    page.text
}

pub(super) fn all_findings(report: &Report, page: &mut Page) {
    let all = report.filter.top.unwrap_or(usize::MAX);
    header(report, page);
    findings(report, Room { explained: all, findings: all, functions: 0, others: 0 }, page);
}

fn header(report: &Report, page: &mut Page) {
    let Analysis { isolates, profile: Profile { ticks, .. }, .. } = &report.analysis;
    let chosen = || report.chosen_threads().map(|(_, isolate)| isolate);
    let engine = report.other_engine().map(|name| format!(" · {name}")).unwrap_or_default();
    let time = duration(report.duration());
    let facts = format!(
        "{engine} · {time} · {} · {}",
        counted(chosen().count() as u64, report.thread_noun()),
        counted(ticks.total, "tick")
    );
    page.title(&report.input.title, &facts);
    if ticks.total == 0 {
        return;
    }
    // Another VM may not tell these apart at all, so that 0% would be a claim.
    let is_told = |it: Activity| report.is_javascript() || ticks.of(it) > 0 || it == Activity::Gc;
    let shares = Activity::ALL.into_iter().filter(|&it| it.is_program_time() && is_told(it)).map(
        |activity| {
            let name = super::profile::activity_name(report, activity);
            if (activity == Activity::Gc && !report.tells_collections())
                || (activity == Activity::InlineCaches && !report.tells_inline_caches())
            {
                return format!("{name} not reported");
            }
            format!("{name} {:.0}%", 100.0 * ticks.share(ticks.of(activity)))
        },
    );
    let shares: Vec<_> = shares.collect();
    let waited = report.time_waited();
    let interval = isolates.iter().find_map(|isolate| isolate.interval).unwrap_or_default();
    let logging =
        interval.saturating_mul(ticks.of(Activity::Logging).try_into().unwrap_or(u32::MAX));
    let apart: Vec<_> = [
        (ticks.share(ticks.of(Activity::Logging)) >= 0.01 && !logging.is_zero())
            .then(|| format!("logging {}", duration(logging))),
        (waited.as_millis() >= 100).then(|| format!("waiting {}", duration(waited))),
    ]
    .into_iter()
    .flatten()
    .collect();
    let apart = if apart.is_empty() { String::new() } else { format!("(+ {})", apart.join(", ")) };
    page.line_with_aside(&[(PLAIN, &shares.join("  "))], &apart);
    cpu::unseen(report, page);
}

/// Returns the findings that it showed.
fn findings(report: &Report, room: Room, page: &mut Page) -> Vec<Subject> {
    page.gap();
    if let Some(reason) = report.why_no_ticks() {
        page.paragraph(0, PLAIN, reason);
        return Vec::new();
    }
    let all: Vec<_> = report.findings().collect();
    if all.is_empty() {
        page.paragraph(0, BOLD, &report.why_no_findings());
    }
    let shown = &all[..all.len().min(room.findings)];
    let mut explained_sites = Vec::new();
    for (index, finding) in shown.iter().enumerate() {
        let explained = report.explain_finding(finding);
        let share = format!("{:.1}%", 100.0 * finding.share);
        title(report, &format!("{}. ", index + 1), &share, &explained, page);
        if index < room.explained {
            excerpt_and_cause(report, &explained, page);
            if let (Some(site), None) = (report.site_of(finding.subject), &explained.cause) {
                ics::shapes(report, site, 2, page);
                explained_sites.push(site);
            }
            let whereabouts = report.whereabouts(finding).join(" ");
            if !whereabouts.is_empty() {
                page.paragraph(DETAIL_INDENT, DIM, &whereabouts);
            }
            page.gap();
        }
    }
    if let rest @ [_, ..] = &all[shown.len()..] {
        let cost = report.percent(rest.iter().map(|finding| finding.ticks).sum());
        let more = format!(
            "… {} more, {cost} together: jitscope report --view findings",
            number(rest.len() as u64)
        );
        page.paragraph(DETAIL_INDENT, DIM, &more);
    }
    if let Some(advice) = report.shape_advice(explained_sites.into_iter()) {
        page.paragraph(DETAIL_INDENT, DIM, advice);
    }
    shown.iter().map(|finding| finding.subject).collect()
}

fn hottest(report: &Report, functions: &[Row<FunctionIdx>], page: &mut Page) {
    if !functions.is_empty() {
        page.gap();
        page.line(&[
            (BOLD, "Hottest functions"),
            (DIM, "  with the engine time that they cause; --view functions has it apart"),
        ]);
    }
    for row in functions {
        let share = format!("{:>8}  ", report.percent(row.self_ticks));
        let tiers = format!("  {}", super::profile::tier_split(row));
        let path = report.line_name(report.analysis.program.start_of(row.key));
        page.row(
            &[(COST, &share), (PLAIN, &report.function_name(row.key)), (DIM, &tiers)],
            "",
            &path,
        );
    }
}

fn other_sites(report: &Report, shown: &[Subject], room: usize, page: &mut Page) {
    if let Some(reason) = report.why_no_ics() {
        return page.paragraph(0, PLAIN, reason);
    }
    let is_listed = |(_, site): &(usize, &IcSite)| {
        site.is_slow() && site.place.is_some() && report.keeps(site.function())
    };
    let sites = report.analysis.ics.iter().enumerate().filter(is_listed);
    let (whose, sites) = nearest_to_the_user(report, sites.collect(), |(_, site)| site.function());
    let megamorphic =
        sites.iter().filter(|(_, site)| site.state >= IcState::Megamorphic).count() as u64;
    let counts = format!(
        "  {} megamorphic, {} polymorphic{whose}",
        number(megamorphic),
        number(sites.len() as u64 - megamorphic)
    );
    let order = if report.has_ic_time() || sites.is_empty() { "" } else { "not ranked by time: " };
    page.line_with_aside(
        &[(BOLD, "Inline caches"), (PLAIN, &counts)],
        &format!("{order}jitscope ics"),
    );
    for (_, site) in
        sites.iter().filter(|(index, _)| !shown.contains(&Subject::Ic(*index))).take(room)
    {
        title(report, "   ", &ics::cost(report, site), &report.explain_site(site), page);
    }
}

fn other_deopts(report: &Report, shown: &[Subject], room: usize, page: &mut Page) {
    if let Some(reason) = report.why_no_deopts() {
        return page.paragraph(0, PLAIN, reason);
    }
    let function_of = |(_, site): &(usize, &DeoptSite)| site.place.map(|place| place.function);
    let sites =
        report.analysis.deopts.iter().enumerate().filter(|site| report.keeps(function_of(site)));
    let (whose, mut sites) = nearest_to_the_user(report, sites.collect(), function_of);
    let count = |classes: &[DeoptClass]| {
        number(sites.iter().filter(|(_, site)| classes.contains(&site.class())).count() as u64)
    };
    let deopts = [
        ("repeated", count(&[DeoptClass::Repeated, DeoptClass::Loop])),
        ("in warm-up", count(&[DeoptClass::WarmUp])),
    ];
    let bailouts = [
        ("not compiled", count(&[DeoptClass::Abort])),
        ("with side exits", count(&[DeoptClass::SideExit])),
    ];
    let has_any = |counts: &[(&str, String); 2]| counts.iter().any(|(_, count)| count != "0");
    let groups =
        [(has_any(&deopts) || !has_any(&bailouts), &deopts), (has_any(&bailouts), &bailouts)];
    let counts = groups.into_iter().filter(|it| it.0).flat_map(|it| it.1);
    let counts: Vec<_> = counts.map(|(words, count)| format!("{count} {words}")).collect();
    let counts = format!("  {}{whose}", counts.join(", "));
    page.line_with_aside(&[(BOLD, "Deopts"), (PLAIN, &counts)], "jitscope deopts");
    sites.retain(|(index, site)| {
        site.class() != DeoptClass::OnStackReplacement && !shown.contains(&Subject::Deopt(*index))
    });
    sites.sort_by_key(|(_, site)| site.class() == DeoptClass::WarmUp);
    for (_, site) in sites.iter().take(room) {
        title(report, "   ", &super::deopts::cost(report, site), &report.explain_deopt(site), page);
    }
}

/// Leaves out the runtime's own scripts unless they were asked for, and puts the user's code first.
fn nearest_to_the_user<T>(
    report: &Report,
    mut rows: Vec<T>,
    function_of: impl Fn(&T) -> Option<FunctionIdx>,
) -> (&'static str, Vec<T>) {
    let origin =
        |row: &T| function_of(row).map(|function| report.analysis.program.origin_of(function));
    if report.filter.names_something() {
        return ("", rows);
    }
    rows.retain(|row| origin(row).is_none_or(|origin| *origin < Origin::Runtime));
    rows.sort_by_key(|row| origin(row) != Some(&Origin::User));
    let has_packages = rows.iter().any(|row| matches!(origin(row), Some(Origin::Package(_))));
    (if has_packages { " in your code and packages" } else { " in your code" }, rows)
}
