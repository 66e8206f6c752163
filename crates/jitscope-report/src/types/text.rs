//! Types, as people read them.

use jitscope::type_profile::{ObservedType, Role, Site, Structure, TypeSet};

use crate::names::number;

/// A list with more types than this has some of them merged to their common base.
const MOST_SHOWN: usize = 12;
const MOST_SHOWN_INSIDE: usize = 4;

pub(crate) fn label(site: &Site) -> String {
    match site.role {
        Role::Return => "returns".into(),
        Role::Resolved => "resolves to".into(),
        Role::Rest => format!("...{}:", site.name),
        _ => format!("{}:", site.name),
    }
}

/// `number ×1,200 | Object {x: number} ×3`, the commonest first. `depth` is that of structure.
pub(crate) fn counted_types(site: &Site, depth: usize) -> String {
    let shown = narrowed(&site.types, MOST_SHOWN);
    let times = if site.is_lower_bound { "≥" } else { "×" };
    let mut members: Vec<_> = shown.iter().collect();
    members.sort_by_key(|seen| std::cmp::Reverse(seen.count));
    let text = |seen: &ObservedType| match holds(seen, depth) {
        Some(structure) => format!("{} {structure} {times}{}", name(seen), number(seen.count)),
        None => format!("{} {times}{}", name(seen), number(seen.count)),
    };
    members.into_iter().map(text).collect::<Vec<_>>().join(" | ")
}

fn narrowed(types: &TypeSet, limit: usize) -> TypeSet {
    let mut narrowed = TypeSet::with_limit(limit);
    narrowed.merge(types);
    narrowed
}

fn name(seen: &ObservedType) -> String {
    match &*seen.name {
        TypeSet::ANY => "others".into(),
        name if seen.merged => format!("kinds of {name}"),
        name => name.into(),
    }
}

fn holds(seen: &ObservedType, depth: usize) -> Option<String> {
    let inner = depth.checked_sub(1)?;
    Some(match seen.structure.as_ref()? {
        Structure::Elements(types) => format!("[{}]", union(types, inner)),
        Structure::Values(types) => format!("{{…: {}}}", union(types, inner)),
        Structure::Properties(fields) => {
            let fields = fields.iter().map(|field| {
                let mark = if field.optional { "?" } else { "" };
                match union(&field.types, inner) {
                    types if types.is_empty() => format!("{}{mark}", field.name),
                    types => format!("{}{mark}: {types}", field.name),
                }
            });
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        _ => return None,
    })
}

/// The same without counts, and with fewer members.
pub(crate) fn union(types: &TypeSet, depth: usize) -> String {
    let shown = narrowed(types, MOST_SHOWN_INSIDE);
    let members = shown.iter().map(|seen| holds(seen, depth).unwrap_or_else(|| name(seen)));
    members.collect::<Vec<_>>().join(" | ")
}
