//! The `types` field of the JSON report. Programs rely on it: add, but never rename or remove.

use jitscope::type_profile::{self as profile, Role, TypeSet};
use serde::Serialize;

use super::{calls, has_lower_bounds, is_mixed};
use crate::Report;

#[derive(Serialize)]
pub struct Function<'a> {
    function: &'a str,
    script: &'a str,
    line: u32,
    column: u32,
    calls: u64,
    #[serde(rename = "lowerBounds", skip_serializing_if = "std::ops::Not::not")]
    has_lower_bounds: bool,
    parameters: Vec<Parameter<'a>>,
    returns: Vec<Type<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolves: Option<Vec<Type<'a>>>,
}

#[derive(Serialize)]
struct Parameter<'a> {
    name: &'a str,
    /// Its types are those of the arguments that it gathered.
    rest: bool,
    mixed: bool,
    types: Vec<Type<'a>>,
}

#[derive(Serialize)]
struct Type<'a> {
    name: &'a str,
    /// Absent inside a structure, which is only sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    bases: &'a [String],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    merged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    structure: Option<Structure<'a>>,
}

#[derive(Serialize)]
struct Structure<'a> {
    sampled: bool,
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Content<'a> {
    Properties(Vec<Property<'a>>),
    Elements(Vec<Type<'a>>),
    Values(Vec<Type<'a>>),
}

#[derive(Serialize)]
struct Property<'a> {
    name: &'a str,
    optional: bool,
    types: Vec<Type<'a>>,
}

impl Report {
    pub(crate) fn type_rows(&self) -> Vec<Function<'_>> {
        let functions = self.busiest_typed_functions().into_iter();
        let rows =
            functions.take(self.filter.top.unwrap_or(usize::MAX)).map(|(script, function)| {
                let seen_at = |role| function.site(role).map(|site| types(&site.types, true));
                Function {
                    function: &function.name,
                    script: &script.name,
                    line: function.line,
                    column: function.column,
                    calls: calls(function),
                    has_lower_bounds: has_lower_bounds(function),
                    parameters: function.parameters().map(parameter).collect(),
                    returns: seen_at(Role::Return).unwrap_or_default(),
                    resolves: seen_at(Role::Resolved),
                }
            });
        rows.collect()
    }
}

fn parameter(site: &profile::Site) -> Parameter<'_> {
    let (rest, mixed) = (site.role == Role::Rest, is_mixed(site));
    Parameter { name: &site.name, rest, mixed, types: types(&site.types, true) }
}

fn types(set: &TypeSet, is_counted: bool) -> Vec<Type<'_>> {
    let mut types: Vec<_> = (set.iter())
        .map(|seen| Type {
            name: &seen.name,
            count: is_counted.then_some(seen.count),
            bases: &seen.bases,
            merged: seen.merged,
            structure: seen.structure.as_ref().and_then(structure),
        })
        .collect();
    types.sort_by_key(|seen| std::cmp::Reverse(seen.count));
    types
}

fn structure(held: &profile::Structure) -> Option<Structure<'_>> {
    fn property(field: &profile::Field) -> Property<'_> {
        Property { name: &field.name, optional: field.optional, types: types(&field.types, false) }
    }
    let content = match held {
        profile::Structure::Properties(all) => {
            Content::Properties(all.iter().map(property).collect())
        }
        profile::Structure::Elements(set) => Content::Elements(types(set, false)),
        profile::Structure::Values(set) => Content::Values(types(set, false)),
        _ => return None,
    };
    Some(Structure { sampled: true, content })
}
