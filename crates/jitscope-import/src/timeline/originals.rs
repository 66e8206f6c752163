//! Gives the functions and deopts of a log their original names and places, event by event.

use std::sync::Arc;

use jitscope::Event;
use jitscope::event::{Description, Function, Location};
use jitscope_analysis::{SourceMap, SourceMaps};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct OriginalEvents {
    pub finder: Option<Arc<dyn SourceMaps>>,
    maps: FxHashMap<String, Box<dyn SourceMap>>,
    /// Each script whose map cannot be used, with the reason.
    pub problems: Vec<(String, String)>,
}

impl OriginalEvents {
    pub fn pass_on<T>(&mut self, event: &Event<'_>, sink: impl FnOnce(&Event<'_>) -> T) -> T {
        match *event {
            Event::Script(script) if let Some(finder) = &self.finder => {
                self.maps.remove(script.name);
                match finder.find(script.name, Some(script.source)) {
                    Ok(map) => self.maps.extend(map.map(|map| (script.name.into(), map))),
                    Err(problem) => self.problems.push((script.name.into(), problem)),
                }
            }
            Event::CodeCreated(mut code)
                if let Description::Function(generated) = code.description
                    && let Some(map) = self.maps.get(generated.script)
                    && let Some((file, line, column, name)) =
                        map.original_function(generated.name, generated.line, generated.column) =>
            {
                let function = Function::new(generated.id, &name).script(&map.files()[file].0);
                code.description = Description::Function(function.line(line).column(column));
                // A bundle's one id would make viewers take its files for one.
                code.source.script = None;
                return sink(&code.into());
            }
            Event::Deoptimized(deopt) if !self.maps.is_empty() => {
                let locations: Vec<_> =
                    deopt.locations.iter().map(|it| self.location(it).unwrap_or(*it)).collect();
                return sink(&deopt.locations(&locations).into());
            }
            _ => {}
        }
        sink(event)
    }

    fn location(&self, generated: &Location<'_>) -> Option<Location<'_>> {
        let map = self.maps.get(generated.script)?;
        let (file, line, column) = map.original(generated.line, generated.column)?;
        Some(Location::new(&map.files()[file].0, line, column))
    }
}
