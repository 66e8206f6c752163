//! Functions, places and figures, as people read them.

use std::borrow::Cow;
use std::time::Duration;

use jitscope::event::VmState;
use jitscope_analysis::{
    DeoptClass, FunctionIdx, FunctionKind, Origin, Place, Precision, ScriptIdx, script_path,
};

use crate::Report;

impl Report {
    /// A function's name, or a word for one that has none.
    pub fn function_name(&self, function: FunctionIdx) -> Cow<'_, str> {
        self.analysis.program[function].display_name()
    }

    /// A path that the reader can paste into an editor.
    pub fn script_name(&self, script: ScriptIdx) -> String {
        self.short_path(&self.analysis.program[script].name)
    }

    pub(crate) fn short_path(&self, name: &str) -> String {
        // webpack names a module by its path from the project's folder.
        if let Some((_, path)) = name.split_once("/./").filter(|_| name.starts_with("webpack")) {
            return path.into();
        }
        let path = script_path::of(name);
        let below_cwd = self.input.cwd.as_ref().and_then(|cwd| script_path::below(&path, cwd));
        below_cwd.unwrap_or_else(|| path.into())
    }

    /// Where a script's file was when it ran, with slashes, if its name is that of a file.
    pub(crate) fn file_of(&self, name: &str) -> Option<String> {
        let path = script_path::of(name);
        if script_path::is_absolute(&path) {
            return Some(script_path::with_slashes(&path).into());
        }
        let path = self.short_path(name);
        // In JavaScript, any other such name is one that generated code gave itself.
        let is_file = match self.is_javascript() {
            true => name.starts_with("webpack") && path != name,
            false => path.contains('.') && !path.contains([':', '<', '[']),
        };
        Some(self.root_folder().filter(|_| is_file)? + &path)
    }

    /// The folder that the command ran in, with slashes and ending in one.
    pub(crate) fn root_folder(&self) -> Option<String> {
        Some(
            script_path::with_slashes(self.input.cwd.as_ref()?).trim_end_matches('/').to_owned()
                + "/",
        )
    }

    /// `script:line:column`, as far as they are known.
    pub(crate) fn place_name(&self, place: Place) -> String {
        let function = &self.analysis.program[place.function];
        let Some(script) = function.script else {
            let library =
                function.library.as_deref().filter(|_| function.kind == FunctionKind::Native);
            let file = library.and_then(|path| path.rsplit(['/', '\\']).next());
            return file
                .unwrap_or(match function.kind {
                    FunctionKind::Label => "",
                    kind => kind_name(kind),
                })
                .to_owned();
        };
        match (self.script_name(script), place.line, place.column) {
            (script, 0, _) => script,
            (script, line, 0) => format!("{script}:{line}"),
            (script, line, column) => format!("{script}:{line}:{column}"),
        }
    }

    pub(crate) fn line_name(&self, place: Place) -> String {
        self.place_name(Place { column: 0, ..place })
    }

    /// For the middle of a sentence, where a package's folders would drown the rest.
    pub(crate) fn brief_line_name(&self, place: Place) -> String {
        let name = self.line_name(place);
        match self.analysis.program.origin_of(place.function) {
            Origin::Package(package) => {
                let file = name.rsplit(['/', '\\']).next().unwrap_or_default();
                // Every package has one of these.
                if file.starts_with("index.") { format!("{package}'s {file}") } else { file.into() }
            }
            _ => name,
        }
    }

    /// Like [`percent`](Self::percent), but time spent on logging or waiting is no part of the program's.
    pub(crate) fn percent_of(&self, function: FunctionIdx, ticks: u64) -> String {
        if self.analysis.program[function].is_apart() {
            "apart".into()
        } else {
            self.percent(ticks)
        }
    }

    /// `ticks` as a share of the program's time.
    pub(crate) fn percent(&self, ticks: u64) -> String {
        format!("{:.1}%", 100.0 * self.analysis.profile.ticks.share(ticks))
    }
}

pub(crate) fn kind_name(kind: FunctionKind) -> &'static str {
    match kind {
        FunctionKind::Script => "script",
        FunctionKind::Wasm => "wasm",
        FunctionKind::RegExp => "regexp",
        FunctionKind::Builtin => "builtin",
        FunctionKind::Native => "native",
        FunctionKind::Library => "library",
        FunctionKind::Label => "label",
    }
}

pub(crate) fn origin_name(origin: &Origin) -> &str {
    match origin {
        Origin::User => "(your code)",
        Origin::Package(name) => name,
        Origin::Runtime => "(runtime)",
        Origin::Engine => "(engine)",
    }
}

pub(crate) fn state_name(state: VmState) -> Cow<'static, str> {
    Cow::Borrowed(match state {
        VmState::Js => "js",
        VmState::Gc => "gc",
        VmState::Parser => "parser",
        VmState::BytecodeCompiler => "bytecode-compiler",
        VmState::Compiler => "compiler",
        VmState::Other => "other",
        VmState::External => "external",
        VmState::AtomicsWait => "atomics-wait",
        VmState::Idle => "idle",
        VmState::Logging => "logging",
        VmState::IdleExternal => "idle-external",
        VmState::Interpreter => "interpreter",
        VmState::InlineCache => "inline-cache",
        _ => return format!("state-{}", state.number()).into(),
    })
}

pub(crate) fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

pub(crate) fn class_name(class: DeoptClass) -> &'static str {
    match class {
        DeoptClass::OnStackReplacement => "osr",
        DeoptClass::WarmUp => "warm-up",
        DeoptClass::SideExit => "side-exit",
        DeoptClass::Abort => "aborted",
        DeoptClass::Repeated => "repeated",
        DeoptClass::Loop => "loop",
    }
}

pub(crate) fn precision_name(precision: Precision) -> &'static str {
    match precision {
        Precision::Site => "site",
        Precision::Function => "function",
        Precision::None => "none",
    }
}

/// `1,234`.
pub(crate) fn number(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", number(count / 1000), count % 1000),
    }
}

/// `1 shape`, `2 misses`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", number(count))
}

pub(crate) fn duration(time: Duration) -> String {
    match time.as_millis() {
        millis @ ..1000 => format!("{millis} ms"),
        _ => format!("{:.1} s", time.as_secs_f64()),
    }
}

/// With two digits, down to a hundredth of a millisecond.
pub(crate) fn fine_duration(time: Duration) -> String {
    match time.as_micros() {
        ..1000 => format!("{:.2} ms", millis(time)),
        1000..10_000 => format!("{:.1} ms", millis(time)),
        _ => duration(time),
    }
}

/// The first few items, and how many more there are.
pub(crate) fn some_of(items: impl IntoIterator<Item = String>, shown: usize) -> String {
    let mut items = items.into_iter();
    let mut text = items.by_ref().take(shown).collect::<Vec<_>>().join(", ");
    if let more @ 1.. = items.count() {
        text += &format!(" and {} more", number(more as u64));
    }
    text
}
