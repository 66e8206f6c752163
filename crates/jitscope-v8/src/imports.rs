//! Reads which of the loaded modules each ES module imports.
//!
//! The files may be gone, or be another machine's. So a specifier is matched with the modules that
//! were loaded, and not resolved as Node does it.

use jitscope_analysis::{ImportEdge, Module, Program};
use jitscope_instrument::{Dialect, Goal, Positions, with_program};
use oxc_ast::ast::{Expression, ImportExpression, ModuleDeclaration};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;
use rustc_hash::FxHashMap;

use crate::entries::Entries;

/// What a loader hook may add to a relative specifier, or put in the place of its extension.
const ENDINGS: [&str; 9] =
    ["", ".js", ".ts", ".mjs", ".mts", ".tsx", ".cjs", "/index.js", "/index.ts"];

struct Request {
    specifier: String,
    edge: ImportEdge,
}

#[derive(Default)]
struct Finder(Vec<(String, u32, bool)>);

pub(crate) fn edges(modules: &[Module], program: &Program) -> Vec<Vec<ImportEdge>> {
    let paths: Vec<_> = modules.iter().map(|module| path_of(&module.name)).collect();
    let by_path: FxHashMap<_, _> = paths.iter().map(String::as_str).zip(0..).collect();
    let requests: Vec<_> = modules.iter().map(|module| requests_in(module, program)).collect();
    let relative = |importer: usize, specifier: &str| {
        let path = joined(&paths[importer], specifier)?;
        let stems = [&*path, path.rsplit_once('.').map_or(&*path, |it| it.0)];
        let mut tries =
            stems.into_iter().flat_map(|stem| ENDINGS.map(|ending| format!("{stem}{ending}")));
        tries.find_map(|path| by_path.get(&*path).copied())
    };
    let mut targets: Vec<Vec<_>> = (requests.iter().enumerate())
        .map(|(importer, list)| list.iter().map(|it| relative(importer, &it.specifier)).collect())
        .collect();

    let mut entries = Entries::new(modules, &paths, targets.iter().flatten().flatten().copied());
    let mut found = FxHashMap::default();
    // A subpath says more, so it gets the first choice.
    for wants_subpath in [true, false] {
        for (importer, list) in requests.iter().enumerate() {
            for (Request { specifier, .. }, target) in list.iter().zip(&mut targets[importer]) {
                let Some((package, subpath)) = split_bare(specifier) else { continue };
                if subpath.is_empty() != wants_subpath {
                    *target =
                        *found.entry(specifier).or_insert_with(|| entries.take(package, subpath));
                }
            }
        }
    }
    let with_targets = |(list, targets): (&Vec<Request>, Vec<Option<usize>>)| {
        list.iter()
            .zip(targets)
            .filter_map(|(it, target)| Some(ImportEdge { target: target?, ..it.edge }))
            .collect()
    };
    requests.iter().zip(targets).map(with_targets).collect()
}

fn requests_in(module: &Module, program: &Program) -> Vec<Request> {
    let source = module.script.and_then(|script| program[script].source.as_ref());
    let text = source.map(|it| it.text()).filter(|_| module.is_es_module).unwrap_or_default();
    if !text.contains("import") && !text.contains("from") {
        return Vec::new();
    }
    let found = with_program(text, Dialect { goal: Goal::Either, typescript: false }, |tree| {
        let mut finder = Finder::default();
        finder.visit_program(tree);
        finder.0
    });
    let positions = Positions::new(text);
    let request = |(specifier, offset, is_dynamic)| {
        let (line, column) = positions.line_and_column(offset);
        Request { specifier, edge: ImportEdge { target: 0, line, column, is_dynamic } }
    };
    found.unwrap_or_default().into_iter().map(request).collect()
}

impl<'a> Visit<'a> for Finder {
    fn visit_module_declaration(&mut self, declaration: &ModuleDeclaration<'a>) {
        let source = declaration.source().map(|it| it.value.to_string());
        self.0.extend(source.map(|source| (source, declaration.span().start, false)));
        walk::walk_module_declaration(self, declaration);
    }

    fn visit_import_expression(&mut self, call: &ImportExpression<'a>) {
        if let Expression::StringLiteral(source) = &call.source {
            self.0.push((source.value.to_string(), call.span.start, true));
        }
    }
}

/// CommonJS modules have paths and ES modules URLs, and either may import the other.
fn path_of(name: &str) -> String {
    let Some(url) = name.strip_prefix("file://") else {
        return format!("/{}", name.replace('\\', "/").trim_start_matches('/'));
    };
    let path = url.split(['?', '#']).next().unwrap_or(url);
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into()
}

/// `None` if the specifier names a package.
fn joined(importer: &str, specifier: &str) -> Option<String> {
    if specifier.starts_with('/') || specifier.starts_with("file://") {
        return Some(path_of(specifier));
    }
    let specifier = specifier.starts_with('.').then(|| path_of(&format!("file://{specifier}")))?;
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in specifier.split('/').filter(|&part| part != ".") {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    Some(parts.join("/"))
}

/// The package and the subpath. `None` for a path or a URL.
fn split_bare(specifier: &str) -> Option<(&str, &str)> {
    let slash = specifier
        .match_indices('/')
        .nth(usize::from(specifier.starts_with('@') && !specifier.starts_with("@/")));
    let (package, subpath) = specifier.split_at(slash.map_or(specifier.len(), |it| it.0));
    let subpath =
        if subpath.is_empty() { package.strip_prefix('#').unwrap_or_default() } else { subpath };
    (!specifier.starts_with(['.', '/']) && !specifier.contains(':')).then_some((package, subpath))
}
