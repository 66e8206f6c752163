//! The findings as GitHub's Markdown, for a pull request or a job's summary.

use std::fmt::Write;

use jitscope_analysis::{Cause, Finding, Place};

use crate::Report;
use crate::names::{counted, duration, number};
use crate::terminal::printable;

const FINDINGS_SHOWN: usize = 10;
const CAUSES_SHOWN: usize = 8;
/// How many characters of a line are shown before its mark, and in all.
const EXCERPT_LEAD: usize = 50;
const EXCERPT_LENGTH: usize = 110;
/// With `node -e`, the command holds a whole program.
const TITLE_LENGTH: usize = 120;

/// The findings and the run's time by cause. Nothing from the input can become markup.
pub fn render(report: &Report) -> String {
    let ticks = &report.analysis.profile.ticks;
    let command = code(&shortened(&report.input.title, TITLE_LENGTH));
    let facts = format!("{} · {}", duration(report.duration()), counted(ticks.total, "tick"));
    let mut blocks = vec![format!("## jitscope: {command}"), facts];
    blocks.extend(report.narrowing().map(|it| text(&it)));
    blocks.extend(report.caveats().iter().map(|note| format!("> {}", text(note))));

    let findings: Vec<_> = report.findings().collect();
    let (shown, rest) =
        findings.split_at(findings.len().min(report.filter.top.unwrap_or(FINDINGS_SHOWN)));
    if findings.is_empty() {
        blocks.push(text(
            &report.why_no_ticks().map_or_else(|| report.why_no_findings(), String::from),
        ));
    }
    for (rank, finding) in (1..).zip(shown) {
        blocks.extend(finding_blocks(report, rank, finding));
    }
    if !rest.is_empty() {
        let cost = report.percent(rest.iter().map(|finding| finding.ticks).sum());
        blocks.push(format!("… and {} more, {cost} together.", number(rest.len() as u64)));
    }
    blocks.extend((ticks.program_time() > 0).then(|| causes_table(report)));
    blocks.join("\n\n") + "\n"
}

fn finding_blocks(report: &Report, rank: usize, finding: &Finding) -> impl Iterator<Item = String> {
    let explained = report.explain_finding(finding);
    let heading = format!("### {rank}. {:.1}% · {}", 100.0 * finding.share, text(&explained.title));
    let place =
        explained.place.or(explained.function.map(|it| report.analysis.program.start_of(it)));
    let place = place.map(|it| {
        format!("{} in {}", code(&report.place_name(it)), code(&report.function_name(it.function)))
    });
    let whereabouts = Some(report.whereabouts(finding).join(" ")).filter(|it| !it.is_empty());
    let blocks = [
        Some(heading),
        place,
        explained.place.and_then(|place| excerpt(report, place)),
        explained.cause.map(|it| text(&it)),
        explained.fix.map(|it| format!("**Fix:** {}", text(&it))),
        whereabouts.map(|it| text(&it)),
    ];
    blocks.into_iter().flatten()
}

fn excerpt(report: &Report, place: Place) -> Option<String> {
    let source = report.analysis.program.script_of(place.function)?.source.as_ref()?;
    let (before, after) = source.split_line(place.line, place.column.max(1))?;
    let before = before.trim_start();
    let before = match before.char_indices().rev().nth(EXCERPT_LEAD) {
        Some((start, _)) => format!("…{}", &before[start..]),
        None => before.into(),
    };
    let after = shortened(after.trim_end(), EXCERPT_LENGTH - before.chars().count());
    let [before, after] = [before, after].map(|it| printable(&it.replace('\t', " ")).into_owned());
    let fence = "`".repeat(longest_run_of_backticks(&(before.clone() + &after)).max(2) + 1);
    let language = if report.is_javascript() { "js" } else { "" };
    let indent = " ".repeat(unicode_width::UnicodeWidthStr::width(&*before));
    let mark = if place.column == 0 { String::new() } else { format!("{indent}^\n") };
    Some(format!("{fence}{language}\n{before}{after}\n{mark}{fence}"))
}

fn causes_table(report: &Report) -> String {
    let apart = [Cause::LOGGING.diagnosis(), Cause::IDLE.diagnosis()];
    let causes: Vec<_> =
        report.analysis.causes.iter().filter(|it| !apart.contains(&it.diagnosis)).collect();
    let (shown, rest) = causes.split_at(causes.len().min(CAUSES_SHOWN));
    let others = (!rest.is_empty())
        .then(|| (rest.iter().map(|it| it.ticks).sum(), counted(rest.len() as u64, "other cause")));
    let mut table = String::from("### Time by cause\n\n| Share | Cause |\n|--:|---|");
    for (ticks, title) in shown.iter().map(|it| (it.ticks, text(&it.title))).chain(others) {
        let _ = write!(table, "\n| {} | {title} |", report.percent(ticks));
    }
    table
}

fn shortened(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// GitHub links a bare URL and notifies whoever is mentioned, whatever is escaped. So a word that
/// could be any of those is set as code.
fn text(sentence: &str) -> String {
    let word = |word: &str| {
        if word.contains(['@', '#']) || word.contains("://") || word.contains("www.") {
            return code(word);
        }
        let is_markup = |it: char| "\\`*_[]<>&|~$!".contains(it);
        word.chars().flat_map(|it| is_markup(it).then_some('\\').into_iter().chain([it])).collect()
    };
    let sentence = printable(sentence);
    // Our own sentences put commands in backticks.
    let has_pairs = sentence.matches('`').count().is_multiple_of(2) && !sentence.contains("``");
    let parts: Vec<_> = if has_pairs { sentence.split('`').collect() } else { vec![&sentence] };
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.split(' ').map(word).collect::<Vec<_>>().join(" "),
        _ => code(part),
    };
    // Two spans of code that touched would read as a longer fence.
    parts.into_iter().enumerate().map(part).fold(String::new(), |all, next| {
        let gap = if all.ends_with('`') && next.starts_with('`') { " " } else { "" };
        all + gap + &next
    })
}

fn code(content: &str) -> String {
    let content = printable(content);
    let fence = "`".repeat(longest_run_of_backticks(&content) + 1);
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{content}{pad}{fence}")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|it| it != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_input_says_stays_text() {
        assert_eq!(
            text("run `a <b>` on <img src=x> *now*"),
            r"run `a <b>` on \<img src=x\> \*now\*"
        );
        assert_eq!(
            text("ask @team [x](https://a.test) `"),
            r"ask `@team` `[x](https://a.test)` \`"
        );
        assert_eq!(code("a``b"), "``` a``b ```");
    }
}
