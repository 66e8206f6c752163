//! Names for scripts and functions that survive an edit and another checkout. Baselines hold them,
//! so the rules cannot change.

use jitscope_analysis::{FunctionIdx, Origin, ScriptIdx};
use jitscope_report::Report;
use sha2::{Digest, Sha256};

use crate::summary::Identity;

/// How many characters of a nameless function tell it from the others.
const OPENING_LENGTH: usize = 60;
const OPENING_LINES: u32 = 3;

pub(crate) struct Names<'r> {
    report: &'r Report,
    /// What the user's scripts have in common, if they are not below the run's folder.
    root: String,
}

impl<'r> Names<'r> {
    pub fn of(report: &'r Report) -> Self {
        let program = &report.analysis.program;
        let scripts = program.functions().filter_map(|function| program[function].script);
        let mut yours: Vec<_> =
            scripts.filter(|&script| program[script].origin == Origin::User).collect();
        yours.dedup();
        let paths = yours
            .into_iter()
            .map(|script| path_of(report, script))
            .filter(|path| is_absolute(path));
        let root = paths.reduce(|root, path| {
            root.chars().zip(path.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
        });
        let mut root = root.unwrap_or_default();
        root.truncate(root.rfind('/').map_or(0, |slash| slash + 1));
        Self { report, root }
    }

    pub fn identity(&self, function: FunctionIdx, subject: &str) -> Identity {
        let script = self.report.analysis.program[function].script;
        Identity {
            script: script.map_or(String::new(), |script| self.script(script)),
            function: self.function(function),
            subject: subject.into(),
        }
    }

    fn script(&self, script: ScriptIdx) -> String {
        let path = path_of(self.report, script);
        match path.rfind("node_modules/") {
            Some(start) => &path[start..],
            None => path.strip_prefix(&self.root).unwrap_or(&path),
        }
        .into()
    }

    /// Functions of one name in one script count as one.
    fn function(&self, function: FunctionIdx) -> String {
        let (program, name) = (&self.report.analysis.program, self.report.function_name(function));
        let info = &program[function];
        if !info.name.is_empty() || (info.line, info.column) == (1, 1) {
            return name.into();
        }
        let source = program.script_of(function).and_then(|script| script.source.as_ref());
        let opening = source.and_then(|source| {
            let (_, first) = source.split_line(info.line, info.column)?;
            let later = (1..OPENING_LINES).filter_map(|more| source.line(info.line + more));
            let characters = [first].into_iter().chain(later).flat_map(str::chars);
            Some(
                characters
                    .filter(|it| !it.is_whitespace())
                    .take(OPENING_LENGTH)
                    .collect::<String>(),
            )
        });
        let hex = |opening| {
            Sha256::digest(opening)[..3].iter().map(|byte| format!("{byte:02x}")).collect()
        };
        format!("{name}#{}", opening.map_or_else(|| info.line.to_string(), hex))
    }
}

impl Identity {
    /// The function's name, without what tells nameless ones apart.
    pub fn name(&self) -> &str {
        if self.function.starts_with("(anonymous)#") { "(anonymous)" } else { &self.function }
    }
}

fn path_of(report: &Report, script: ScriptIdx) -> String {
    report.script_name(script).replace('\\', "/")
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.contains(":/")
}
