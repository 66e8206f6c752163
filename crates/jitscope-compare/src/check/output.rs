//! The outcome of a check, as lines that editors link and as GitHub's annotations.

use jitscope_analysis::script_path;
use std::fmt::Write;

use jitscope_report::terminal::printable;

use super::{Check, Failure};

impl Check {
    /// As plain text.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (level, Failure { at, message }) in self.by_level() {
            let place =
                if at.id.script.is_empty() { String::new() } else { inert(&at.place()) + ": " };
            let _ = writeln!(text, "{level}: {place}{}", inert(message));
            at.cause.iter().for_each(|cause| _ = writeln!(text, "  why: {}", inert(cause)));
        }
        self.notes.iter().for_each(|note| _ = writeln!(text, "note: {}", inert(note)));
        match self.failures.len() {
            0 => text + "Passed.\n",
            1 => text + "Failed: 1 budget is broken.\n",
            count => text + &format!("Failed: {count} budgets are broken.\n"),
        }
    }

    /// As the commands of a GitHub Actions job whose checkout is in `workspace`.
    pub fn annotations(&self, workspace: &str) -> String {
        let data = |text: &str| inert(text).replace('%', "%25");
        let annotation = |(level, Failure { at, message }): (&str, &Failure)| {
            let file = script_path::below(&script_path::of(&at.path), workspace);
            let file = data(file.as_ref().unwrap_or(&at.id.script))
                .replace(':', "%3A")
                .replace(',', "%2C");
            let cause =
                at.cause.as_ref().map_or(String::new(), |cause| format!("%0A{}", data(cause)));
            format!(
                "::{level} file={file},line={},col={},title=jitscope::{}{cause}\n",
                at.line.max(1),
                at.column.max(1),
                data(message)
            )
        };
        self.by_level().map(annotation).collect()
    }

    fn by_level(&self) -> impl Iterator<Item = (&str, &Failure)> {
        let errors = self.failures.iter().map(|it| ("error", it));
        errors.chain(self.warnings.iter().map(|it| ("warning", it)))
    }
}

/// CI runners obey `##[` anywhere in a line.
fn inert(text: &str) -> String {
    printable(text).replace("##[", "## [")
}
