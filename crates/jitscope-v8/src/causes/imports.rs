//! Why one of the user's imports is costly.

use jitscope_analysis::{Cause, FindingKind, FixScope, Module, Origin};

use super::loading::{MODULE_LOADING, can_start_compile_cache};
use super::rule::{Rule, call, waiting_for_disk};
use super::work::Work;
use crate::entries::stem_of;

const fn at_its_line(cause: Cause) -> Cause {
    Cause { kind: Some(FindingKind::Load), scope: FixScope::Line, ..waiting_for_disk(cause) }
}

const BARREL: Cause = at_its_line(call(
    "barrel-import",
    "importing {a whole index of modules for a few names}",
    "That index loads every module behind it, and each name that this line takes has a module of its own.",
    "Import each name from its own module, by a subpath such as 'package/name'.",
));
const UNUSED: Cause = at_its_line(call(
    "unused-import",
    "importing {a package}, which this run hardly uses",
    "It is loaded whether or not it is needed, and next to no time was spent in it afterwards.",
    "If runs like this one can do without it, import it where it is used: with `await import()`, or a require() in the function.",
));
const COMPILED: Cause = at_its_line(call(
    "import-compilation",
    "compiling {a package} as it is imported",
    "V8 parses and compiles all of its files again in every run of the program.",
    "Keep compiled code between runs: set NODE_COMPILE_CACHE, or call module.enableCompileCache() and only then require() or import() it.",
));

/// An index has at least this many modules for each name that is taken from it.
const MODULES_FOR_A_NAME: usize = 5;
const FEWEST_IN_AN_INDEX: usize = 15;
/// Code that got no more ticks than this after it had loaded is hardly used.
const HARDLY: u64 = 2;
/// How far before a `require` its pattern may start.
const LONGEST_PATTERN: usize = 400;

/// These are tried in order, on the costs that stand for an import.
pub(super) const RULES: &[Rule] = &[
    Rule::new(&BARREL, &[]).when(|work| names_with_own_modules(work).is_some()).detail(|work| {
        let (names, (_, loaded)) = (names_with_own_modules(work)?, work.import()?);
        let wanted =
            if let [only] = names[..] { only.into() } else { format!("{} names", names.len()) };
        Some(format!("{} modules of {} for {wanted}", loaded.len(), name_of(&loaded[0])))
    }),
    Rule::new(&UNUSED, &[])
        .when(|work| {
            work.import().is_some_and(|(it, _)| it.ticks_of_use <= HARDLY && !it.is_called_later)
        })
        .detail(package),
    Rule::new(&COMPILED, &[])
        .when(|work| {
            can_start_compile_cache(work)
                && work.import().is_some_and(|(_, it)| it[0].total.compile * 3 >= it[0].total.sum())
        })
        .detail(package),
    Rule::new(&MODULE_LOADING, &[]),
];

fn package(work: &Work<'_>) -> Option<String> {
    Some(name_of(&work.import()?.1[0]).into())
}

fn name_of(module: &Module) -> &str {
    if let Origin::Package(name) = &module.origin { name } else { stem_of(&module.name) }
}

/// The names that the import takes, if they are few and the index has a module for each.
fn names_with_own_modules<'w>(work: &Work<'w>) -> Option<Vec<&'w str>> {
    let ((before, after), (_, loaded)) = (work.source_around()?, work.import()?);
    let names = names_taken(before, after)?;
    let letters = |name: &str| name.replace(['-', '_'], "").to_lowercase();
    // A package's entry may only pass on to the index.
    let is_listed = |it: &&Module| (1..=2).contains(&(it.depth - loaded[0].depth));
    let stems: Vec<_> =
        loaded.iter().filter(is_listed).map(|it| letters(stem_of(&it.name))).collect();
    let is_large = stems.len() >= FEWEST_IN_AN_INDEX.max(names.len() * MODULES_FOR_A_NAME);
    let has_module =
        |name: &&str| loaded[1..].iter().any(|it| letters(stem_of(&it.name)) == letters(name));
    (is_large && !names.is_empty() && names.iter().all(has_module)).then_some(names)
}

/// Takes the text before and after the start of an `import` or a `require`.
fn names_taken<'t>(before: &'t str, after: &'t str) -> Option<Vec<&'t str>> {
    let first_word = |text: &'t str| {
        text.trim_start().split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).next()
    };
    let before = before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_PATTERN))..]
        .trim_end();
    let list = if let Some(rest) = after.strip_prefix("import").filter(|it| !it.starts_with('(')) {
        rest.trim_start().strip_prefix('{')?.split_once('}')?.0
    } else if let Some(property) = after.split_once(')')?.1.strip_prefix('.') {
        return Some(vec![first_word(property)?]);
    } else {
        let pattern = before.trim_end_matches("await").trim_end().strip_suffix('=')?.trim_end();
        pattern.strip_suffix('}')?.rsplit_once('{')?.1
    };
    let items = list.split(',').filter(|item| !item.trim().is_empty());
    items.map(|item| first_word(item).filter(|name| !name.is_empty())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_names_of_each_form_of_import_are_read() {
        for (text, names) in [
            ("|import { a, b as c,\n} from 'x';", Some(vec!["a", "b"])),
            ("const { a: b, c } = |require('x');", Some(vec!["a", "c"])),
            ("const { a } = await |import('x');", Some(vec!["a"])),
            ("f(|require('x').a(1));", Some(vec!["a"])),
            ("|import all from 'x';", None),
            ("const { a, ...rest } = |require('x');", None),
            ("const all = |require('x');", None),
        ] {
            let (before, after) = text.split_once('|').unwrap();
            assert_eq!(super::names_taken(before, after), names, "{text}");
        }
    }
}
