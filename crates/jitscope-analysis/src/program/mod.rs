//! The scripts and functions of a run. Code that was loaded twice, or in several isolates, has one
//! entry.

mod directive;
mod originals;
mod positions;
mod source_text;

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Index;
use std::sync::Arc;

pub use directive::trailing_directive;
use jitscope::event::{Author, ScriptAuthor};
use jitscope_core::internal::Heading;
pub(crate) use originals::{Originals, ScriptMaps};
pub use originals::{SourceMap, SourceMaps};
pub(crate) use positions::{PositionIdx, Positions};
use rustc_hash::{FxBuildHasher, FxHashMap};
pub use source_text::SourceText;

use crate::notation::{Notation, Origin};

/// The name given to code from `eval` and the like.
const UNNAMED_SCRIPT: &str = "<anonymous>";

/// The table of scripts and functions. Index it with a [`ScriptIdx`] or a [`FunctionIdx`].
#[derive(Debug)]
pub struct Program {
    /// That of the isolate which is being read.
    pub(crate) notation: &'static dyn Notation,
    /// Whose that isolate's VM says its scripts are, by how their names start.
    pub(crate) authors: Vec<(Box<str>, Origin)>,
    scripts: Vec<ScriptInfo>,
    script_index: FxHashMap<(Arc<str>, Option<u64>), ScriptIdx>,
    functions: Vec<FunctionInfo>,
    function_index: FxHashMap<FunctionInfo, FunctionIdx>,
}

/// A script of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScriptIdx(u32);

/// A function of a [`Program`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionIdx(u32);

/// One script.
#[derive(Debug)]
#[non_exhaustive]
pub struct ScriptInfo {
    /// Its path or URL.
    pub name: Arc<str>,
    /// Whose it is.
    pub origin: Origin,
    /// Its text, if that was reported.
    pub source: Option<SourceText>,
    /// Why the source map that it names could not be used, such as `is missing`.
    pub map_problem: Option<String>,
}

/// One function, with all its compiled versions; or anything else that can be on a stack.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FunctionInfo {
    /// The bare name, empty if it has none.
    pub name: Arc<str>,
    /// What it is.
    pub kind: FunctionKind,
    /// Only the program's own functions have one.
    pub script: Option<ScriptIdx>,
    /// From 1; 0 is unknown.
    pub line: u32,
    /// From 1; 0 is unknown.
    pub column: u32,
    /// The file that native code lies in.
    pub library: Option<Arc<str>>,
}

/// What a [`FunctionInfo`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// A function in the VM's source language.
    Script,
    /// A WebAssembly function.
    Wasm,
    /// A compiled regular expression.
    RegExp,
    /// Code that the VM generated for itself.
    Builtin,
    /// A symbol of a native library.
    Native,
    /// A native library, where no symbol is known.
    Library,
    /// A heading that is no code, such as `(garbage collector)`.
    Label,
}

/// A line and column within a function's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The function whose source holds the place, even if it ran inlined in another.
    pub function: FunctionIdx,
    /// From 1; 0 is unknown.
    pub line: u32,
    /// From 1; 0 is unknown.
    pub column: u32,
}

/// A line and column of a script, whichever function holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScriptPlace {
    /// The script.
    pub script: ScriptIdx,
    /// From 1.
    pub line: u32,
    /// From 1; 0 is unknown.
    pub column: u32,
}

/// A place in a script, as the VM gave it. Offsets become lines only at the end, for the few
/// scripts where they are needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Point {
    #[default]
    Unknown,
    Offset(u32),
    Line(u32, u32),
}

impl Program {
    pub(crate) fn new(notation: &'static dyn Notation) -> Self {
        Self {
            notation,
            authors: Vec::new(),
            scripts: Vec::new(),
            script_index: FxHashMap::default(),
            functions: Vec::new(),
            function_index: FxHashMap::default(),
        }
    }

    /// The script that holds a function.
    pub fn script_of(&self, function: FunctionIdx) -> Option<&ScriptInfo> {
        self[function].script.map(|script| &self[script])
    }

    /// Whose a function is. Code with no script is the engine's, unless the program supplied it.
    pub fn origin_of(&self, function: FunctionIdx) -> &Origin {
        match (self.script_of(function), self[function].kind) {
            (Some(script), _) => &script.origin,
            (None, FunctionKind::Wasm) if !self.notation.embeds_webassembly() => &Origin::User,
            (None, _) => &Origin::Engine,
        }
    }

    /// The text of the line that holds a place.
    pub fn line_at(&self, place: Place) -> Option<&str> {
        self.script_of(place.function)?.source.as_ref()?.line(place.line)
    }

    /// The text of the line that holds a place, from that place on.
    pub fn text_from(&self, place: Place) -> Option<&str> {
        let source = self.script_of(place.function)?.source.as_ref()?;
        Some(source.split_line(place.line, place.column)?.1)
    }

    /// Where a function starts.
    pub fn start_of(&self, function: FunctionIdx) -> Place {
        Place { function, line: self[function].line, column: self[function].column }
    }

    /// Every function, in the order of its index.
    pub fn functions(&self) -> impl Iterator<Item = FunctionIdx> + use<> {
        (0..self.functions.len()).map(FunctionIdx::from_usize)
    }

    /// Every script, in the order of its index.
    pub fn scripts(&self) -> impl Iterator<Item = ScriptIdx> + use<> {
        (0..self.scripts.len() as u32).map(ScriptIdx)
    }

    /// Changes what a script is called. Whose it is stays as it was.
    pub fn rename_script(&mut self, script: ScriptIdx, name: &str) {
        self.scripts[script.as_usize()].name = name.into();
    }

    /// Drops the reason for which a script's map could not be used.
    pub fn forget_map_problem(&mut self, script: ScriptIdx) {
        self.scripts[script.as_usize()].map_problem = None;
    }

    /// Changes what a function is called.
    pub fn rename_function(&mut self, function: FunctionIdx, name: &str) {
        self.functions[function.as_usize()].name = name.into();
    }

    pub(crate) fn function_count(&self) -> usize {
        self.functions.len()
    }

    pub(crate) fn add_author(&mut self, scripts: &ScriptAuthor<'_>) {
        let origin = match scripts.author {
            Author::Package(name) => Origin::Package(name.into()),
            Author::Runtime => Origin::Runtime,
            _ => Origin::User,
        };
        self.authors.push((scripts.prefix.into(), origin));
    }

    pub(crate) fn add_script(&mut self, name: &str, source: Option<&str>) -> ScriptIdx {
        let name: Arc<str> = if name.is_empty() { UNNAMED_SCRIPT } else { name }.into();
        let key = (name.clone(), source.map(|text| FxBuildHasher.hash_one(text)));
        *self.script_index.entry(key).or_insert_with(|| {
            let fitting = self.authors.iter().filter(|(prefix, _)| name.starts_with(&**prefix));
            let declared = fitting.max_by_key(|(prefix, _)| prefix.len()).map(|it| it.1.clone());
            let origin = declared.unwrap_or_else(|| self.notation.origin_of(&name));
            let source = source.map(SourceText::new);
            self.scripts.push(ScriptInfo { name, origin, source, map_problem: None });
            ScriptIdx(self.scripts.len() as u32 - 1)
        })
    }

    pub(crate) fn source_mut(&mut self, script: ScriptIdx) -> Option<&mut SourceText> {
        self.scripts[script.0 as usize].source.as_mut()
    }

    pub(crate) fn add_function(&mut self, function: FunctionInfo) -> FunctionIdx {
        *self.function_index.entry(function).or_insert_with_key(|function| {
            self.functions.push(function.clone());
            FunctionIdx(self.functions.len() as u32 - 1)
        })
    }

    pub(crate) fn place(&self, function: FunctionIdx, point: Point) -> Option<Place> {
        let (line, column) = match point {
            Point::Unknown => return None,
            Point::Line(line, column) => (line, column),
            Point::Offset(offset) => self.script_of(function)?.source.as_ref()?.locate(offset)?,
        };
        Some(Place { function, line, column })
    }
}

impl FunctionInfo {
    pub(crate) const GC: &str = Heading::GarbageCollector.name();

    /// Its name as people read it, or a word for one that has none.
    pub fn display_name(&self) -> Cow<'_, str> {
        match (&*self.name, self.kind) {
            ("", FunctionKind::RegExp) => "(regular expression)".into(),
            (pattern, FunctionKind::RegExp) => format!("/{pattern}/").into(),
            ("", _) if (self.line, self.column) == (1, 1) => "(top level)".into(),
            ("", _) => "(anonymous)".into(),
            (name, _) => name.into(),
        }
    }

    /// Whether it is the heading for time that is no part of the program's: logging or waiting.
    pub fn is_apart(&self) -> bool {
        self.kind == FunctionKind::Label
            && [Heading::Logging.name(), Heading::Idle.name()].contains(&&*self.name)
    }

    pub(crate) fn named(name: &str, kind: FunctionKind) -> Self {
        Self { name: name.into(), kind, script: None, line: 0, column: 0, library: None }
    }
}

impl FunctionKind {
    /// Whether the program, not the engine, is its author.
    pub fn is_program(self) -> bool {
        matches!(self, Self::Script | Self::Wasm)
    }
}

impl ScriptIdx {
    /// Its place in [`Program::scripts`].
    pub fn as_usize(self) -> usize {
        self.0 as usize
    }
}

impl FunctionIdx {
    /// Its place in [`Program::functions`].
    pub fn as_usize(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn from_usize(index: usize) -> Self {
        Self(index as u32)
    }
}

impl From<jitscope::event::SourcePoint> for Point {
    fn from(point: jitscope::event::SourcePoint) -> Self {
        match point.line {
            0 => point.offset.map_or(Self::Unknown, Self::Offset),
            line => Self::Line(line, point.column),
        }
    }
}

impl Index<ScriptIdx> for Program {
    type Output = ScriptInfo;

    fn index(&self, script: ScriptIdx) -> &ScriptInfo {
        &self.scripts[script.0 as usize]
    }
}

impl Index<FunctionIdx> for Program {
    type Output = FunctionInfo;

    fn index(&self, function: FunctionIdx) -> &FunctionInfo {
        &self.functions[function.as_usize()]
    }
}
