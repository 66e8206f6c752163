//! The source with the types that passed through it.

use jitscope::type_profile::{FunctionProfile, ScriptProfile, Site, Structure};
use jitscope_analysis::SourceText;
use unicode_width::UnicodeWidthStr;

use super::page::{BOLD, COST, DIM, PATH, PLAIN, Page, WARNING, keep_start};
use super::{Screen, View, printable};
use crate::Report;
use crate::names::counted;
use crate::types::text::{counted_types, label};
use crate::types::{PROBES_DISTURB, is_mixed};

const MIXED: &str = "mixed ";
/// The lines of the summary that are no part of its list.
const SUMMARY_FRAME: usize = 9;

/// Any view of a recording that holds nothing but types.
pub(super) fn render_alone(report: &Report, view: View, screen: Screen) -> String {
    let mut page = Page::new(screen.width);
    if view == View::Summary {
        summary(report, screen, &mut page);
    }
    page.gap();
    page.paragraph(0, DIM, PROBES_DISTURB);
    let notes = &report.input.notes;
    let shown = if view == View::Summary { notes.len().min(3) } else { notes.len() };
    notes[..shown].iter().for_each(|note| page.paragraph(0, WARNING, note));
    if let more @ 1.. = (notes.len() - shown) as u64 {
        page.paragraph(
            0,
            WARNING,
            &format!("`jitscope types` shows {}.", counted(more, "more note")),
        );
    }
    page.text
}

pub(super) fn render(
    report: &Report,
    whole_files: bool,
    only_mixed: bool,
    screen: Screen,
) -> String {
    let mut page = Page::new(screen.width);
    for (script, mut functions) in report.typed_functions() {
        functions.retain(|function| !only_mixed || function.parameters().any(is_mixed));
        if !functions.is_empty() {
            page.gap();
            page.path_line(&[], &report.short_path(&script.name));
            annotate(script, &functions, whole_files, screen.width, &mut page);
        }
    }
    match report.why_no_types() {
        Some(reason) => page.paragraph(0, PLAIN, reason),
        None if !page.text.is_empty() => {
            page.gap();
            page.paragraph(0, DIM, report.type_legend());
        }
        None if report.filter.names_something() => {
            page.paragraph(0, PLAIN, "No function matches the filter.")
        }
        None => page.paragraph(0, PLAIN, "No parameter was of mixed type."),
    }
    report.input.notes.iter().for_each(|note| page.paragraph(0, WARNING, note));
    page.text
}

fn summary(report: &Report, screen: Screen, page: &mut Page) {
    let functions = report.busiest_typed_functions();
    let scripts = counted(report.typed_functions().len() as u64, "script");
    let facts = format!(" · types of {} in {scripts}", counted(functions.len() as u64, "function"));
    page.title(&report.input.title, &facts);
    page.gap();
    if let Some(reason) = report.why_no_types() {
        return page.paragraph(0, PLAIN, reason);
    }
    let mixed: Vec<_> = (functions.iter())
        .flat_map(|&(script, it)| {
            it.parameters().filter(|site| is_mixed(site)).map(move |site| (script, it, site))
        })
        .collect();
    let room =
        screen.height.saturating_sub(SUMMARY_FRAME + 2 * report.input.notes.len().min(4)) / 2;
    let shown = mixed.len().min(report.filter.top.unwrap_or(room.clamp(1, 10)));
    let heading = match mixed.len() {
        0 => "No parameter was of mixed type.".into(),
        all if all == shown => format!("{} of mixed type", counted(all as u64, "parameter")),
        all => format!("{} of mixed type; the busiest {shown}", counted(all as u64, "parameter")),
    };
    page.line(&[(BOLD, &heading)]);
    for (script, function, site) in &mixed[..shown] {
        let place = format!("{}:{}", report.short_path(&script.name), function.line);
        page.row(
            &[(PLAIN, "  "), (BOLD, name(function)), (PLAIN, &format!("({})", site.name))],
            "",
            &place,
        );
        page.line(&[(PLAIN, "    "), (PLAIN, &counted_types(site, 0))]);
    }
    page.gap();
    page.paragraph(
        0,
        PLAIN,
        "`jitscope types` shows them all in the source; --jsdoc and --dts write them down.",
    );
}

fn annotate(
    script: &ScriptProfile,
    functions: &[&FunctionProfile],
    whole_file: bool,
    width: usize,
    page: &mut Page,
) {
    let source = SourceText::new(script.source.trim_start_matches('\u{feff}'));
    let quote = |line: u32, page: &mut Page| {
        let text = source.line(line).unwrap_or_default();
        // A minified line can be megabytes long.
        let text = text[..text.floor_char_boundary(4 * width)].trim_end().replace('\t', "  ");
        page.line(&[(DIM, &format!("{line:>6} │ ")), (PLAIN, &text)]);
    };
    let mut quoted = 0;
    for on_line in functions.chunk_by(|a, b| a.line == b.line) {
        let line = on_line[0].line;
        let before = (quoted + 1..line).take_while(|&it| whole_file && source.line(it).is_some());
        before.chain([line]).for_each(|line| quote(line, page));
        quoted = line;
        show_functions(on_line, source.line(line).unwrap_or_default(), width, page);
    }
    if whole_file {
        (quoted.saturating_add(1)..u32::MAX)
            .take_while(|&line| source.line(line).is_some())
            .for_each(|line| quote(line, page));
    }
}

/// `text` is the line on which they all start.
fn show_functions(functions: &[&FunctionProfile], text: &str, width: usize, page: &mut Page) {
    let spaces = text[..text.len() - text.trim_start().len()].replace('\t', "  ").len();
    let margin = format!("{:>6} │ {}", "", " ".repeat(spaces.min(width / 4) + 2));
    for function in functions {
        let last_name = function.name.rsplit([' ', '.']).next().unwrap_or_default();
        let is_obvious = text.contains(last_name) || text.contains("constructor");
        let mut margin = margin.clone();
        if functions.len() > 1 || !is_obvious {
            let title = format!("{} at column {}", name(function), function.column);
            page.line(&[(DIM, &margin), (DIM, &title)]);
            margin += "  ";
        }
        for site in function.sites.iter().filter(|site| !site.types.is_empty()) {
            show_site(site, &margin, width, page);
        }
    }
}

/// Shows as much structure as fits on three lines.
fn show_site(site: &Site, margin: &str, width: usize, page: &mut Page) {
    let label = keep_start(&printable(&label(site)), width / 3).into_owned() + " ";
    let mark = if is_mixed(site) { MIXED } else { "" };
    let room = width.max(40).saturating_sub(margin.width() + label.width()).max(10);
    let at_depth = |depth| format!("{mark}{}", printable(&counted_types(site, depth)));
    let fitting = (1..=Structure::MAX_DEPTH).rev().map(at_depth).find(|it| it.width() <= 3 * room);
    let (text, blank) = (fitting.unwrap_or_else(|| at_depth(0)), " ".repeat(label.width()));
    for (index, line) in textwrap::wrap(&text, room).iter().enumerate() {
        let (label, mark) = if index == 0 { (&label, mark) } else { (&blank, "") };
        let types = line.strip_prefix(mark).unwrap_or(line);
        page.line(&[(DIM, margin), (BOLD, label), (COST, mark), (PATH, types)]);
    }
}

fn name(function: &FunctionProfile) -> &str {
    if function.name.is_empty() { "(anonymous)" } else { &function.name }
}
