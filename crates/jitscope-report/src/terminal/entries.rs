//! Entries of the reference of causes.

use jitscope_analysis::Entry;

use super::Screen;
use super::page::{BOLD, DIM, PLAIN, Page};

/// A single entry is shown whole, and several get a line each.
pub fn render_entries(entries: &[Entry], screen: Screen) -> String {
    let mut page = Page::new(screen.width);
    let width = entries.iter().map(|entry| entry.name.len()).max().unwrap_or(0);
    for Entry { name, what, .. } in entries {
        page.line(&[(BOLD, &format!("{name:width$}  ")), (PLAIN, what)]);
    }
    if let [entry] = entries {
        for (label, text) in [("Why", entry.why), ("Fix", entry.fix.unwrap_or_default())] {
            if !text.is_empty() {
                page.heading(label);
                page.paragraph(2, PLAIN, text);
            }
        }
        page.gap();
        let role = entry.kind.map(|kind| format!("Its findings are of the kind \"{kind}\"."));
        page.paragraph(
            0,
            DIM,
            role.as_deref().unwrap_or("It accounts for time, but gives no finding."),
        );
    }
    page.text
}
