//! A diff for a terminal, or as Markdown for a pull request.

use std::fmt::Write;

use jitscope_report::gap_warning;
use jitscope_report::terminal::printable;

use super::{Change, Diff};
use crate::summary::{Summary, Timed, percent, time};

const MOST_ROWS: usize = 15;

struct Section {
    heading: &'static str,
    columns: [&'static str; 4],
    /// Two figures, a name and a place.
    rows: Vec<[String; 4]>,
}

impl Diff<'_> {
    /// As plain text.
    pub fn text(&self) -> String {
        let warning = gap_warning(&self.gaps).map(|it| format!("{}\n\n", printable(&it)));
        let mut text = format!("{}{}\n", warning.unwrap_or_default(), self.verdict());
        for Section { heading, rows, .. } in self.sections() {
            let _ = writeln!(text, "\n{heading}");
            let shown = &rows[..rows.len().min(MOST_ROWS)];
            let [a, b, c] = [0, 1, 2].map(|column| {
                shown.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60)
            });
            for [first, second, name, place] in shown {
                let line = format!("  {first:>a$}  {second:>b$}  {name:c$}  {place}");
                let _ = writeln!(text, "{}", printable(line.trim_end()));
            }
            text += &more(&rows).map_or(String::new(), |more| format!("  {more}\n"));
        }
        self.notes.iter().fold(text, |text, note| text + "\n" + &printable(note) + "\n")
    }

    /// As GitHub's Markdown.
    pub fn markdown(&self) -> String {
        let warning = gap_warning(&self.gaps).map(|it| format!("> {}\n\n", code(&it)));
        let (title, warning) = (code(&self.after.title), warning.unwrap_or_default());
        let mut text = format!("### jitscope: {title}\n\n{warning}{}\n", self.verdict());
        for Section { heading, columns, rows } in self.sections() {
            let _ =
                writeln!(text, "\n**{heading}**\n\n| {} |\n|--:|--:|---|---|", columns.join(" | "));
            for [first, second, name, place] in rows.iter().take(MOST_ROWS) {
                let _ = writeln!(text, "| {first} | {second} | {} | {} |", code(name), code(place));
            }
            text += &more(&rows).map_or(String::new(), |more| format!("\n{more}\n"));
        }
        self.notes.iter().fold(text, |text, note| text + "\n> " + &code(note) + "\n")
    }

    fn verdict(&self) -> String {
        let figures = [("The longest stall", self.longest_stall), ("Start-up", self.start_up)];
        let changed = figures
            .into_iter()
            .filter_map(|(name, it)| Some((name, it.filter(|it| it.is_real())?)));
        changed.fold(self.verdict_on_cpu_time(), |text, (name, Change { before, after, .. })| {
            format!("{text} {name}: {} → {}.", time(before), time(after))
        })
    }

    fn verdict_on_cpu_time(&self) -> String {
        let Change { before, after, margin } = self.total;
        let relative =
            |ms: f64| format!("{:.0}%", 100.0 * ms.abs() / before.max(f64::MIN_POSITIVE));
        let figures = format!("{} → {} of CPU time", time(before), time(after));
        let runs = match (self.before.runs.len(), self.after.runs.len()) {
            (1, 1) => "One run a side; more would show smaller changes.".into(),
            (before, after) => format!("Means of {before} and {after} runs."),
        };
        match self.total.difference() {
            _ if !self.total.is_real() => {
                format!("{figures}: no change beyond the noise of ±{}. {runs}", relative(margin))
            }
            change if change > 0.0 => format!("{figures}: {} more. {runs}", relative(change)),
            change => format!("{figures}: {} less. {runs}", relative(change)),
        }
    }

    fn sections(&self) -> impl Iterator<Item = Section> {
        let problems = |heading, side: &Summary, problems: &[Timed]| {
            let row = |it: &Timed| {
                [
                    time(it.mean()),
                    percent(side.share(it.mean())),
                    format!("{} in {}", it.title, it.id.name()),
                    it.place(),
                ]
            };
            Section {
                heading,
                columns: ["Time", "Share", "What", "Where"],
                rows: problems.iter().map(row).collect(),
            }
        };
        let functions = |heading, sign: &str, is_slower| {
            let row = |(function, change): &(&Timed, Change)| {
                let times = format!("{} → {}", time(change.before), time(change.after));
                [
                    format!("{sign}{}", time(change.difference().abs())),
                    times,
                    function.id.name().into(),
                    function.place(),
                ]
            };
            let rows = self
                .functions
                .iter()
                .filter(|(_, change)| (change.difference() > 0.0) == is_slower);
            Section {
                heading,
                columns: ["Change", "Time", "Function", "Where"],
                rows: rows.map(row).collect(),
            }
        };
        let sections = [
            problems("Appeared", self.after, &self.appeared),
            problems("Went away", self.before, &self.disappeared),
            functions("Slower", "+", true),
            functions("Faster", "-", false),
        ];
        sections.into_iter().filter(|section| !section.rows.is_empty())
    }
}

fn more(rows: &[[String; 4]]) -> Option<String> {
    (rows.len() > MOST_ROWS)
        .then(|| format!("… and {} more; --json lists all.", rows.len() - MOST_ROWS))
}

/// In a code span nothing is markup or a mention, but a bar still ends a table's cell.
fn code(text: &str) -> String {
    let text = printable(text).replace('|', "\\|");
    let fence = "`".repeat(1 + text.split(|it| it != '`').map(str::len).max().unwrap_or(0));
    let padding = if fence.len() > 1 { " " } else { "" };
    if text.is_empty() { text } else { format!("{fence}{padding}{text}{padding}{fence}") }
}
