//! What the threads of a run are called.

use jitscope_analysis::IsolateInfo;

use crate::Report;

impl Report {
    /// The threads that were chosen, each with its index among the isolates.
    pub fn chosen_threads(&self) -> impl Iterator<Item = (usize, &IsolateInfo)> {
        self.analysis.isolates.iter().enumerate().filter(|(_, it)| !it.is_left_out)
    }

    /// A thread's own name, or else its number.
    pub fn thread_name(&self, index: usize) -> String {
        match &self.analysis.isolates[index].name {
            Some(name) => self.short_path(name),
            None => format!("{} {}", self.thread_noun(), index + 1),
        }
    }

    /// Its name with the id that `--thread` takes.
    pub fn thread_label(&self, index: usize) -> String {
        let id = self.analysis.isolates[index].thread.map(|id| format!(" ({id})"));
        self.thread_name(index) + &id.unwrap_or_default()
    }

    /// Only V8 has isolates, and perf samples its other threads too.
    pub(crate) fn thread_noun(&self) -> &'static str {
        if self.is_javascript() && self.input.only != Some(crate::SampleFormat::Perf) {
            "isolate"
        } else {
            "thread"
        }
    }
}
