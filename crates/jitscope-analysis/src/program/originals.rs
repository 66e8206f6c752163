//! Moves places from generated code to the files that it was made from.
//!
//! The engine's positions are matched with each other first, and only the results are moved.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FunctionIdx, FunctionInfo, Place, Program, ScriptIdx, ScriptPlace};
use crate::notation::Origin;

/// The package of a file that is on its map's `ignoreList`, unless its path names one.
const IGNORED: &str = "(third party)";

/// Finds source maps.
pub trait SourceMaps: Send + Sync {
    /// The map of a script, if it names one. An error says in a few words why it cannot be used.
    fn find(&self, script: &str, text: Option<&str>) -> Result<Option<Box<dyn SourceMap>>, String>;
}

/// Says where the parts of a generated script came from.
pub trait SourceMap: Send {
    /// The name and text of each original file.
    fn files(&self) -> &[(String, Option<Arc<str>>)];

    /// Whether the map says that this file is not the author's own.
    fn is_ignored(&self, _file: usize) -> bool {
        false
    }

    /// An index into the files, with a line and column. A column of 0 is unknown.
    fn original(&self, line: u32, column: u32) -> Option<(usize, u32, u32)>;

    /// The same for the start of a function, with the name that it was written with.
    fn original_function(
        &self,
        name: &str,
        line: u32,
        column: u32,
    ) -> Option<(usize, u32, u32, String)>;
}

/// The source maps that have been loaded, by their generated script.
#[derive(Default)]
pub(crate) struct ScriptMaps {
    maps: FxHashMap<ScriptIdx, Mapped>,
    searched: FxHashSet<ScriptIdx>,
}

struct Mapped {
    map: Box<dyn SourceMap>,
    scripts: Vec<ScriptIdx>,
    /// The line and column that the VM gives to the map's first position.
    start: (u32, u32),
}

impl Mapped {
    fn maps_own(&self, line: u32, column: u32) -> Option<(u32, u32)> {
        let before = if line == self.start.0 && column > 0 { self.start.1 - 1 } else { 0 };
        Some((line.checked_sub(self.start.0 - 1)?, column.checked_sub(before)?))
    }
}

/// Moves the results of an analysis that has ended.
pub(crate) struct Originals<'p> {
    pub program: &'p mut Program,
    maps: ScriptMaps,
    /// What each generated function will become.
    functions: FxHashMap<FunctionIdx, FunctionInfo>,
}

impl ScriptMaps {
    /// Looks for the map of a script, unless that has been done.
    pub fn load(&mut self, script: ScriptIdx, finder: &dyn SourceMaps, program: &mut Program) {
        let info = &program[script];
        if !self.searched.insert(script) || info.origin == Origin::Runtime {
            return;
        }
        let (text, start) = info.source.as_ref().map(|source| source.mapped_part()).unzip();
        match finder.find(&info.name, text) {
            Ok(None) => {}
            Err(problem) => program.scripts[script.as_usize()].map_problem = Some(problem),
            Ok(Some(map)) => {
                let owner = info.origin.clone();
                let add = |(index, (name, text)): (usize, &(String, Option<Arc<str>>))| {
                    let file = program.add_script(name, text.as_deref());
                    // A package's map may name its files by a made-up URL.
                    if program[file].origin == Origin::User {
                        program.scripts[file.as_usize()].origin = match &owner {
                            Origin::User if map.is_ignored(index) => {
                                Origin::Package(IGNORED.into())
                            }
                            _ => owner.clone(),
                        };
                    }
                    file
                };
                let scripts: Vec<_> = map.files().iter().enumerate().map(add).collect();
                self.searched.extend(&scripts);
                self.maps.insert(script, Mapped { map, scripts, start: start.unwrap_or((1, 1)) });
            }
        }
    }

    /// The original file, line and column of a position in a generated script.
    pub fn position(
        &self,
        script: ScriptIdx,
        line: u32,
        column: u32,
    ) -> Option<(ScriptIdx, u32, u32)> {
        let mapped @ Mapped { map, scripts, .. } = self.maps.get(&script)?;
        let (line, column) = mapped.maps_own(line, column)?;
        let (file, line, column) = map.original(line, column)?;
        Some((scripts[file], line, column))
    }

    /// A generated function as it was written.
    pub fn function(&self, generated: &FunctionInfo) -> Option<FunctionInfo> {
        let mapped @ Mapped { map, scripts, .. } = self.maps.get(&generated.script?)?;
        let (line, column) = mapped.maps_own(generated.line, generated.column)?;
        let (file, line, column, name) = map.original_function(&generated.name, line, column)?;
        let (name, script) = (name.into(), Some(scripts[file]));
        Some(FunctionInfo { name, script, line, column, ..generated.clone() })
    }
}

impl<'p> Originals<'p> {
    pub fn new(program: &'p mut Program, maps: ScriptMaps) -> Self {
        let moved = |function| Some((function, maps.function(&program[function])?));
        let functions = program.functions().filter_map(moved).collect();
        Self { program, maps, functions }
    }

    pub fn is_empty(&self) -> bool {
        self.maps.maps.is_empty()
    }

    pub fn place(&mut self, place: Place) -> Place {
        let generated = &self.program[place.function];
        let Some(mapped) = generated.script.filter(|it| self.maps.maps.contains_key(it)) else {
            return place;
        };
        let function = self.functions.get(&place.function).unwrap_or(generated);
        let (script, line, column) = match self.maps.position(mapped, place.line, place.column) {
            _ if (place.line, place.column) == (generated.line, generated.column) => {
                return Place { line: function.line, column: function.column, ..place };
            }
            Some(original) => original,
            // Something that the compiler added. The nearest true thing is its function.
            None => {
                return self.functions.get(&place.function).map_or(place, |it| Place {
                    line: it.line,
                    column: 0,
                    ..place
                });
            }
        };
        if function.script == Some(script) {
            return Place { function: place.function, line, column };
        }
        // The top level of a bundle holds that of many files.
        let part = FunctionInfo { script: Some(script), line: 1, column: 1, ..function.clone() };
        Place { function: self.program.add_function(part), line, column }
    }

    /// Where a place is in the file that ran, if a source map moves it out of that file.
    pub fn generated(&self, Place { function, line, column }: Place) -> Option<ScriptPlace> {
        let script = self.program[function].script?;
        let (original, ..) = self.maps.position(script, line, column)?;
        (self.program[original].name != self.program[script].name).then_some(ScriptPlace {
            script,
            line,
            column,
        })
    }

    pub fn move_place(&mut self, place: &mut Option<Place>) {
        *place = place.map(|place| self.place(place));
    }

    /// Moves the functions themselves. No place can be moved after this.
    pub fn finish(self) {
        for (index, function) in self.functions {
            self.program.functions[index.as_usize()] = function;
        }
    }
}
