//! The report for people. The text has ANSI styles, which the caller strips where they are not
//! wanted.

mod cpu;
mod deopts;
mod entries;
mod ics;
mod page;
mod parts;
mod profile;
mod stalls;
mod startup;
mod summary;
mod threads;
mod tree;
mod types;
mod view;

pub use entries::render_entries;
pub use page::printable;
use page::{PLAIN, Page, WARNING};
use parts::caveats;
pub use view::{Screen, View};

use crate::Report;

/// Lays out one view of a report.
pub fn render(report: &Report, view: View, mut screen: Screen) -> String {
    let mut top = Page::new(screen.width);
    if let Some(warning) = crate::gap_warning(&report.input.gaps) {
        top.paragraph(0, WARNING, &warning);
        top.gap();
    }
    screen.height = screen.height.saturating_sub(top.height());
    top.text + &render_view(report, view, screen)
}

fn render_view(report: &Report, view: View, screen: Screen) -> String {
    let mut page = Page::new(screen.width);
    match view {
        View::Types { whole_files, only_mixed } => {
            return types::render(report, whole_files, only_mixed, screen);
        }
        _ if report.has_only_types() => return types::render_alone(report, view, screen),
        View::Summary => return summary::render(report, screen),
        View::Findings => summary::all_findings(report, &mut page),
        View::Ics { all } => ics::render(report, all, &mut page),
        View::Deopts => deopts::render(report, &mut page),
        View::Stalls => stalls::render(report, &mut page),
        View::Startup(min_share) => startup::render(report, min_share, &mut page),
        View::Cpu => cpu::render(report, &mut page),
        _ if let Some(reason) = report.why_no_ticks() => page.paragraph(0, PLAIN, reason),
        View::Functions => profile::functions(report, &mut page),
        View::Lines => profile::lines(report, &mut page),
        View::Scripts => profile::scripts(report, &mut page),
        View::Packages => profile::packages(report, &mut page),
        View::Threads => threads::render(report, &mut page),
        View::Causes => profile::causes(report, &mut page),
        View::States => profile::states(report, &mut page),
        View::Tree(direction, min_share) => tree::render(report, direction, min_share, &mut page),
    }
    caveats(report, &mut page);
    page.text
}
