//! Moves places from generated code to the files that it was made from.
//!
//! The engine's positions are matched with each other first, and only the results are moved.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{FunctionIdx, FunctionInfo, Place, Program, ScriptIdx};
use crate::notation::Origin;

/// Finds source maps.
pub trait SourceMaps: Send + Sync {
    /// The map of a script, if it names one. An error says in a few words why it cannot be used.
    fn find(&self, script: &str, text: Option<&str>) -> Result<Option<Box<dyn SourceMap>>, String>;
}

/// Says where the parts of a generated script came from.
pub trait SourceMap {
    /// The name and text of each original file.
    fn files(&self) -> &[(String, Option<Arc<str>>)];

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

pub(crate) struct Originals<'p> {
    pub program: &'p mut Program,
    maps: FxHashMap<ScriptIdx, Mapped>,
    /// What each generated function will become.
    functions: FxHashMap<FunctionIdx, FunctionInfo>,
}

struct Mapped {
    map: Box<dyn SourceMap>,
    scripts: Vec<ScriptIdx>,
}

impl<'p> Originals<'p> {
    pub fn new(program: &'p mut Program, finder: &[(ScriptIdx, Arc<dyn SourceMaps>)]) -> Self {
        let mut originals =
            Self { program, maps: FxHashMap::default(), functions: FxHashMap::default() };
        finder.iter().for_each(|(script, maps)| originals.add_map(*script, &**maps));
        if !originals.is_empty() {
            let moved = |function| Some((function, originals.original_function(function)?));
            originals.functions = originals.program.functions().filter_map(moved).collect();
        }
        originals
    }

    pub fn is_empty(&self) -> bool {
        self.maps.is_empty()
    }

    pub fn place(&mut self, place: Place) -> Place {
        let generated = &self.program[place.function];
        let Some(Mapped { map, scripts }) = generated.script.and_then(|it| self.maps.get(&it))
        else {
            return place;
        };
        let function = self.functions.get(&place.function).unwrap_or(generated);
        let (script, line, column) = match map.original(place.line, place.column) {
            _ if (place.line, place.column) == (generated.line, generated.column) => {
                return Place { line: function.line, column: function.column, ..place };
            }
            Some((file, line, column)) => (scripts[file], line, column),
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

    pub fn move_place(&mut self, place: &mut Option<Place>) {
        *place = place.map(|place| self.place(place));
    }

    /// Moves the functions themselves. No place can be moved after this.
    pub fn finish(self) {
        for (index, function) in self.functions {
            self.program.functions[index.as_usize()] = function;
        }
    }

    fn add_map(&mut self, script: ScriptIdx, maps: &dyn SourceMaps) {
        let info = &self.program[script];
        if info.origin == Origin::Runtime {
            return;
        }
        match maps.find(&info.name, info.source.as_ref().map(|source| source.text())) {
            Ok(None) => {}
            Err(problem) => self.program.scripts[script.as_usize()].map_problem = Some(problem),
            Ok(Some(map)) => {
                let owner = info.origin.clone();
                let add = |(name, text): &(String, Option<Arc<str>>)| {
                    let file = self.program.add_script(name, text.as_deref());
                    // A package's map may name its files by a made-up URL.
                    if self.program[file].origin == Origin::User {
                        self.program.scripts[file.as_usize()].origin = owner.clone();
                    }
                    file
                };
                let scripts = map.files().iter().map(add).collect();
                self.maps.insert(script, Mapped { map, scripts });
            }
        }
    }

    fn original_function(&self, function: FunctionIdx) -> Option<FunctionInfo> {
        let info = &self.program[function];
        let Mapped { map, scripts } = self.maps.get(&info.script?)?;
        let (file, line, column, name) =
            map.original_function(&info.name, info.line, info.column)?;
        Some(FunctionInfo {
            name: name.into(),
            script: Some(scripts[file]),
            line,
            column,
            ..info.clone()
        })
    }
}
