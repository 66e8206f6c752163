use std::fmt;

/// The type of one value, as a VM describes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Type<'a> {
    /// What the language calls it. Types are told apart by this alone.
    pub name: &'a str,
    /// What it inherits from, nearest first.
    pub bases: &'a [&'a str],
    /// What the value holds. It need not be given for every value.
    pub structure: Option<&'a Structure>,
}

/// The types seen in one place: each once, with a count, in the order of their first appearance.
///
/// A set that would pass its limit merges the types that share the most specific base into that
/// base. Where no two share one, the newest go into [`TypeSet::ANY`]. No count is lost.
///
/// ```
/// use jitscope::type_profile::{Type, TypeSet};
///
/// let mut types = TypeSet::with_limit(2);
/// types.add(Type::new("Cat").bases(&["Animal", "Object"]), 1);
/// types.add(Type::new("Car").bases(&["Object"]), 1);
/// types.add(Type::new("Dog").bases(&["Animal", "Object"]), 1);
/// assert_eq!(types.to_string(), "Animal+ ×2 | Car ×1");
/// ```
#[derive(Clone, Debug)]
pub struct TypeSet {
    types: Vec<ObservedType>,
    limit: usize,
}

/// One member of a [`TypeSet`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ObservedType {
    /// What the language calls it.
    pub name: String,
    /// How many values had it.
    pub count: u64,
    /// What it inherits from, nearest first.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub bases: Vec<String>,
    /// It stands for several types that inherit from it.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "super::is_default"))]
    pub merged: bool,
    /// The properties or elements of those of its values that the VM looked into.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub structure: Option<Structure>,
}

/// The properties or elements that the values of one type held. Its counts cover only the values
/// that the VM looked into.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase"))]
#[non_exhaustive]
pub enum Structure {
    /// Named properties.
    Properties(Vec<Field>),
    /// The elements of a list.
    Elements(TypeSet),
    /// The values of a table that has more than [`Structure::MAX_FIELDS`] names.
    Values(TypeSet),
}

/// One named property of a [`Structure`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Some values lacked it.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "super::is_default"))]
    pub optional: bool,
    /// What it held. Empty if that could not be seen, as with a getter.
    pub types: TypeSet,
}

impl Field {
    /// A property that is present.
    pub fn new(name: impl Into<String>, types: TypeSet) -> Self {
        Self { name: name.into(), optional: false, types }
    }
}

impl<'a> Type<'a> {
    /// A type with no bases and no structure.
    #[inline]
    pub fn new(name: &'a str) -> Self {
        Self { name, bases: &[], structure: None }
    }

    /// What it inherits from, nearest first.
    #[inline]
    #[must_use]
    pub fn bases(self, bases: &'a [&'a str]) -> Self {
        Self { bases, ..self }
    }

    /// What the value holds.
    #[inline]
    #[must_use]
    pub fn structure(self, structure: impl Into<Option<&'a Structure>>) -> Self {
        Self { structure: structure.into(), ..self }
    }
}

impl<'a> From<&'a str> for Type<'a> {
    #[inline]
    fn from(name: &'a str) -> Self {
        Self::new(name)
    }
}

impl TypeSet {
    /// The name of the member that holds the types for which there was no room and no base.
    pub const ANY: &'static str = "(any)";
    /// The limit of [`TypeSet::new`].
    pub const DEFAULT_LIMIT: usize = 16;
    /// The highest limit, which is also that of a deserialised set.
    pub const MAX_LIMIT: usize = 256;

    /// An empty set with the default limit.
    pub const fn new() -> Self {
        Self { types: Vec::new(), limit: Self::DEFAULT_LIMIT }
    }

    /// An empty set that holds at most `limit` types, which is brought within 1 to
    /// [`TypeSet::MAX_LIMIT`].
    pub fn with_limit(limit: usize) -> Self {
        Self { types: Vec::new(), limit: limit.clamp(1, Self::MAX_LIMIT) }
    }

    /// Counts `count` more values of a type. It allocates only for a new type or structure.
    pub fn add<'a>(&mut self, seen: impl Into<Type<'a>>, count: u64) {
        let seen = seen.into();
        self.insert(seen.name, seen.bases, seen.structure, false, count, Structure::MAX_DEPTH);
    }

    /// Adds every type of `other`.
    pub fn merge(&mut self, other: &Self) {
        self.merge_to_depth(other, Structure::MAX_DEPTH);
    }

    /// The members, in the order of their first appearance.
    pub fn iter(&self) -> std::slice::Iter<'_, ObservedType> {
        self.types.iter()
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.types.len()
    }

    /// Whether nothing has been seen.
    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    /// The number of values seen.
    pub fn total(&self) -> u64 {
        self.iter().fold(0, |total, member| total.saturating_add(member.count))
    }

    /// Returns the members, and leaves the set empty with the same limit.
    pub fn take(&mut self) -> Self {
        Self { types: std::mem::take(&mut self.types), limit: self.limit }
    }

    pub(super) fn merge_to_depth(&mut self, other: &Self, depth: usize) {
        for ObservedType { name, count, bases, merged, structure } in other {
            self.insert(name, bases, structure.as_ref(), *merged, *count, depth);
        }
    }

    fn insert(
        &mut self,
        name: &str,
        bases: &[impl AsRef<str>],
        structure: Option<&Structure>,
        merged: bool,
        count: u64,
        depth: usize,
    ) {
        let merged_base = |base: &str| self.iter().position(|it| it.merged && it.name == base);
        let index = (self.iter().position(|member| member.name == name))
            .or_else(|| bases.iter().find_map(|base| merged_base(base.as_ref())))
            .unwrap_or(self.types.len());
        if index == self.types.len() {
            let bases = bases.iter().map(|base| base.as_ref().to_owned()).collect();
            let name = name.to_owned();
            self.types.push(ObservedType { name, count: 0, bases, merged, structure: None });
        }
        let member = &mut self.types[index];
        member.count = member.count.saturating_add(count);
        member.merged |= merged;
        if member.merged {
            member.structure = None;
        } else if let Some(structure) = structure.filter(|_| depth > 0) {
            Structure::merge_into(&mut member.structure, structure, depth - 1);
        }
        if self.types.len() > self.limit {
            self.make_room();
        }
    }

    #[cold]
    fn make_room(&mut self) {
        if let Some(mut lineage) = self.most_specific_shared_lineage() {
            let name = lineage.remove(0);
            let base = name.clone();
            return self.fold(name, lineage, |_, member| member.lineage().any(|it| *it == base));
        }
        let has_any = self.types[..self.limit].iter().any(|member| member.name == Self::ANY);
        let first_to_go = self.limit - usize::from(!has_any);
        let goes = |index, member: &ObservedType| index >= first_to_go || member.name == Self::ANY;
        self.fold(Self::ANY.into(), Vec::new(), goes);
    }

    /// A name that two members are or inherit from, followed by its own bases.
    fn most_specific_shared_lineage(&self) -> Option<Vec<String>> {
        let mut members_below = std::collections::HashMap::<&str, (usize, usize)>::new();
        let mut best: Option<(&ObservedType, usize, usize)> = None;
        for (index, member) in self.iter().enumerate() {
            for (skipped, name) in member.lineage().enumerate() {
                let (first, height) =
                    *members_below.entry(name).or_insert((index, member.bases.len() - skipped));
                if first != index && best.is_none_or(|(.., best)| height > best) {
                    best = Some((member, skipped, height));
                }
            }
        }
        best.map(|(member, skipped, _)| member.lineage().skip(skipped).cloned().collect())
    }

    /// Replaces the chosen members with one, in the place of the first.
    fn fold(
        &mut self,
        name: String,
        bases: Vec<String>,
        goes: impl Fn(usize, &ObservedType) -> bool,
    ) {
        let mut folded = ObservedType { name, count: 0, bases, merged: true, structure: None };
        let mut place = None;
        for (index, member) in std::mem::take(&mut self.types).into_iter().enumerate() {
            if goes(index, &member) {
                folded.count = folded.count.saturating_add(member.count);
                place.get_or_insert(self.types.len());
            } else {
                self.types.push(member);
            }
        }
        self.types.insert(place.unwrap_or(0), folded);
    }
}

impl ObservedType {
    fn lineage(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.bases)
    }
}

impl Default for TypeSet {
    fn default() -> Self {
        Self::new()
    }
}

/// Compares the members, not the limits.
impl PartialEq for TypeSet {
    fn eq(&self, other: &Self) -> bool {
        self.types == other.types
    }
}

impl<'a> IntoIterator for &'a TypeSet {
    type Item = &'a ObservedType;
    type IntoIter = std::slice::Iter<'a, ObservedType>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// `number ×3 | Shape+ ×2`, where `+` marks a merged type.
impl fmt::Display for TypeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, member) in self.iter().enumerate() {
            let separator = if index == 0 { "" } else { " | " };
            let mark = if member.merged { "+" } else { "" };
            write!(f, "{separator}{}{mark} ×{}", member.name, member.count)?;
        }
        Ok(())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for TypeSet {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.types.serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for TypeSet {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut set = Self::with_limit(Self::MAX_LIMIT);
        set.merge(&Self { types: Vec::deserialize(deserializer)?, limit: usize::MAX });
        Ok(set)
    }
}
