//! Moves a type profile from the code that ran to the files that it was compiled from.

use std::collections::BTreeMap;

use anyhow::Result;
use jitscope::type_profile::{FunctionProfile, ScriptProfile, Site, TypeProfile};
use jitscope_analysis::{Origin, SourceMap, SourceMaps, SourceText};
use jitscope_instrument::{Dialect, Goal, instrument};
use jitscope_report::Input;

use crate::lookups::Lookups;
use crate::pipeline::describe;
use crate::source::Source;

/// One original file, with the functions that have been moved to it.
struct Original {
    script: ScriptProfile,
    /// Each function that its text has, with sites but no types, by where it starts.
    written: BTreeMap<(u32, u32), FunctionProfile>,
    /// In UTF-16 units.
    line_starts: Vec<u32>,
}

/// Like [`describe`], with the types at their places in the original files.
pub fn describe_with_originals(sources: &[Source]) -> Result<Input> {
    let mut input = describe(sources)?;
    let folders = sources.iter().filter_map(|source| Some(&source.recording()?.folder));
    let lookups: Vec<_> = folders.map(|it| Lookups::saved_in(it, &mut input)).collect();
    move_to_originals(&mut input, &lookups);
    Ok(input)
}

pub(crate) fn move_to_originals(input: &mut Input, lookups: &[Lookups]) {
    let Some(ran) = input.types.take() else { return };
    let (mut moved, mut problems) = (TypeProfile::default(), Vec::new());
    for script in ran.scripts {
        let mut found = Ok(None);
        for lookups in lookups {
            if !matches!(found, Ok(Some(_))) {
                found = lookups.source_maps.find(&script.name, Some(&script.source));
            }
        }
        let mut part = TypeProfile::default();
        part.scripts = match found {
            Ok(Some(map)) => originals_of(script, &*map),
            Ok(None) => vec![script],
            Err(problem) => {
                if jitscope_v8::knowledge_of(None).origin_of(&script.name) == Origin::User {
                    problems.push((script.name.clone(), problem));
                }
                vec![script]
            }
        };
        moved.merge(part);
    }
    input.types = Some(moved);
    input.notes.extend(jitscope_report::source_map_note(&problems));
}

/// A function that the compiler added stays in the generated script.
fn originals_of(mut generated: ScriptProfile, map: &dyn SourceMap) -> Vec<ScriptProfile> {
    let mut originals = BTreeMap::new();
    let ran = SourceText::new(&generated.source);
    generated.functions.retain(|function| {
        let found = map.original_function(&function.name, function.line, function.column);
        let Some((file, line, column, name)) = found else { return true };
        let (path, Some(text)) = &map.files()[file] else { return true };
        let original = originals.entry(file).or_insert_with(|| Original::new(path, text));
        let moved = original.written_like(function, line, column).unwrap_or_else(|| {
            let mut moved = FunctionProfile::new(name).at(line, column);
            let offset = |site: &Site| {
                let (line, column) = ran.locate(site.offset)?;
                let (_, line, column) = map.original(line, column).filter(|it| it.0 == file)?;
                original.offset_at(line, column)
            };
            moved.sites.clone_from(&function.sites);
            for site in &mut moved.sites {
                site.offset = offset(site).or(original.offset_at(line, column)).unwrap_or(0);
            }
            moved
        });
        original.script.functions.push(moved);
        false
    });
    let originals = originals.into_values().map(|it| it.script);
    originals.chain([generated]).filter(|it| !it.functions.is_empty()).collect()
}

impl Original {
    fn new(name: &str, text: &str) -> Self {
        let mut script = ScriptProfile::default();
        (script.name, script.source) = (name.into(), text.into());
        let parsed = instrument(text, Dialect::of_file(name, Goal::Either), "probe");
        let functions = parsed.into_iter().flat_map(|it| it.functions);
        let line_ends =
            (1..).zip(text.encode_utf16()).filter(|(_, unit)| *unit == u16::from(b'\n'));
        let line_starts = [0].into_iter().chain(line_ends.map(|(next, _)| next)).collect();
        Self {
            script,
            line_starts,
            written: functions.map(|it| ((it.line, it.column), it)).collect(),
        }
    }

    /// The nearest function on this line that has the same parameters, given the types that `ran` saw.
    /// It has the names of its parameters as they were written.
    fn written_like(
        &mut self,
        ran: &FunctionProfile,
        line: u32,
        column: u32,
    ) -> Option<FunctionProfile> {
        let roles = |it: &FunctionProfile| Vec::from_iter(it.parameters().map(|site| site.role));
        let on_the_line = self.written.range((line, 0)..=(line, u32::MAX));
        let nearest = on_the_line.min_by_key(|(start, _)| start.1.abs_diff(column));
        let (&start, _) = nearest.filter(|(_, it)| roles(it) == roles(ran))?;
        let mut written = self.written.remove(&start)?;
        // Parameters come first. An async function that was lowered lacks its last site.
        for (site, ran) in written.sites.iter_mut().zip(&ran.sites) {
            site.types = ran.types.clone();
        }
        Some(written)
    }

    fn offset_at(&self, line: u32, column: u32) -> Option<u32> {
        self.line_starts.get(line.checked_sub(1)? as usize)?.checked_add(column.saturating_sub(1))
    }
}
