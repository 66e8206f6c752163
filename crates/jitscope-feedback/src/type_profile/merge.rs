//! Merges what two values of one type held, within limits on depth and width.

use super::{Field, Structure, TypeSet};

impl Structure {
    /// A [`TypeSet`] drops structure that is nested more deeply than this.
    pub const MAX_DEPTH: usize = 4;
    /// With more names than this, properties become [`Structure::Values`].
    pub const MAX_FIELDS: usize = 32;

    /// `depth` is how many levels the types inside may still have.
    pub(super) fn merge_into(known: &mut Option<Self>, new: &Self, depth: usize) {
        let is_first = known.is_none();
        let known = known.get_or_insert_with(|| match new {
            Self::Properties(_) => Self::Properties(Vec::new()),
            Self::Elements(_) => Self::Elements(TypeSet::new()),
            Self::Values(_) => Self::Values(TypeSet::new()),
        });
        if let (Self::Properties(fields), Self::Properties(new)) = (&mut *known, new)
            && merge_fields(fields, new, is_first, depth)
        {
            return;
        }
        if let Self::Properties(fields) = known
            && !matches!(new, Self::Elements(_))
        {
            let mut values = TypeSet::new();
            fields.iter().for_each(|field| values.merge_to_depth(&field.types, depth));
            *known = Self::Values(values);
        }
        match (known, new) {
            (Self::Elements(types), Self::Elements(new))
            | (Self::Values(types), Self::Values(new)) => types.merge_to_depth(new, depth),
            (Self::Values(types), Self::Properties(new)) => {
                new.iter().for_each(|field| types.merge_to_depth(&field.types, depth));
            }
            // The type's name has been used for both lists and tables. The first description is
            // kept.
            _ => {}
        }
    }
}

/// Returns `false`, and changes nothing, if there would be too many.
fn merge_fields(fields: &mut Vec<Field>, new: &[Field], is_first: bool, depth: usize) -> bool {
    let lacks = |list: &[Field], field: &Field| list.iter().all(|other| other.name != field.name);
    let added = new.iter().filter(|field| lacks(fields, field)).count();
    if fields.len() + added > Structure::MAX_FIELDS {
        return false;
    }
    for field in fields.iter_mut() {
        field.optional |= lacks(new, field);
    }
    for field in new {
        let index = fields.iter().position(|known| known.name == field.name).unwrap_or_else(|| {
            fields.push(Field { optional: !is_first, ..Field::new(&field.name, TypeSet::new()) });
            fields.len() - 1
        });
        fields[index].optional |= field.optional;
        fields[index].types.merge_to_depth(&field.types, depth);
    }
    true
}
