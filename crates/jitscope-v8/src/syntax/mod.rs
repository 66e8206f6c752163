//! What the source says at the places that took time.

mod backtracking;
mod identifiers;
mod patterns;
mod reader;
mod written;

use std::collections::BTreeMap;

pub(crate) use backtracking::can_backtrack;
pub(crate) use identifiers::identifiers;
use jitscope_analysis::{Cost, FunctionKind, Place, Program, ScriptIdx};
use jitscope_instrument::{Dialect, Goal, with_program};
use rustc_hash::FxHashMap;
pub(crate) use written::{Construct, Syntax};

/// A script with fewer ticks and milliseconds of waiting than this is not worth parsing.
const MIN_TIME: u128 = 5;

/// The syntax at each place of the costs, in the scripts that could be parsed.
pub(crate) fn of_costs(costs: &[Cost], program: &Program) -> FxHashMap<Place, Syntax> {
    let mut by_script = BTreeMap::<ScriptIdx, (u128, Vec<Place>)>::new();
    for cost in costs {
        if let Some((place, script)) =
            cost.place.and_then(|it| Some((it, program[it.function].script?)))
        {
            let (time, places) = by_script.entry(script).or_default();
            *time += u128::from(cost.ticks) + cost.waited.as_millis();
            places.push(place);
        }
    }
    let mut callees = costs.iter().flat_map(|cost| &cost.callees).map(|&it| &program[it]);
    let lacks_patterns = callees.any(|it| it.kind == FunctionKind::RegExp && it.name.is_empty());
    let mut found = FxHashMap::default();
    for (script, (_, mut places)) in by_script.into_iter().filter(|(_, it)| it.0 >= MIN_TIME) {
        let Some(source) = &program[script].source else { continue };
        places.sort_unstable();
        places.dedup();
        let offset = |place: Place| Some((source.byte_at(place.line, place.column)? as u32, place));
        let mut wanted: Vec<_> = places.into_iter().filter_map(offset).collect();
        wanted.sort_unstable();
        let offsets: Vec<_> = wanted.iter().map(|(offset, _)| *offset).collect();
        // The text that V8 ran has no types in it, whatever its name.
        let dialect = Dialect { goal: Goal::Either, typescript: false };
        let read = with_program(source.text(), dialect, |tree| {
            let mut all = reader::read(tree, &offsets);
            if lacks_patterns {
                all.iter_mut()
                    .zip(patterns::read(tree, &offsets))
                    .for_each(|(it, pattern)| it.pattern = pattern);
            }
            all
        });
        found.extend(wanted.into_iter().map(|(_, place)| place).zip(read.unwrap_or_default()));
    }
    found
}

/// Whether this text starts with a literal, a `new`, a closure or a `push`, or with a statement that
/// does. It is asked before any tree is built, for every place where a collection began.
pub(crate) fn starts_allocation(text: &str) -> bool {
    let text = &text[..text.floor_char_boundary(120)];
    let assigned = text.split_once('=').filter(|(target, _)| !target.contains(['(', ';', '{']));
    let value = assigned.map_or(text, |(_, value)| value).trim_start_matches(['>', ' ', '(']);
    [text, text.trim_start_matches("return "), value].iter().any(|text| {
        text.starts_with(['{', '[', '`'])
            || ["new ", "function", "push(", "map(", "filter("]
                .iter()
                .any(|it| text.starts_with(it))
    })
}
