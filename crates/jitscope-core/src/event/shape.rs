//! Shapes: the hidden classes that V8 calls maps.

use super::macros::{record, spelled};
use super::{CodeAddr, ShapeId};
use crate::clock::Timestamp;

record! {
    /// A new shape. Any older shape with this id is gone.
    pub struct ShapeCreate {
        /// Its id.
        shape: ShapeId,
    }
    options {
        /// When it was made.
        time: Timestamp,
    }
}

record! {
    /// One shape was derived from another, or retired.
    pub struct ShapeChange<'a> {
        /// What happened.
        kind: ShapeChangeKind<'a>,
    }
    defaults {
        /// The property that was added, or the constructor of an initial shape.
        name: &'a str,
        /// The VM's own words, such as `DeletingProperty`.
        reason: &'a str,
        /// The line that caused it, from 1; 0 is unknown.
        line: u32,
        /// From 1; 0 is unknown.
        column: u32,
    }
    options {
        /// When it happened.
        time: Timestamp,
        /// The shape before. An initial shape has none.
        from: ShapeId,
        /// The shape after. A deprecation has none.
        to: ShapeId,
        /// The code that caused it.
        pc: CodeAddr,
    }
}

spelled! {
    /// What a [`ShapeChange`] did.
    pub enum ShapeChangeKind {
        /// A constructor got the shape that its objects start with.
        Initial = "InitialMap",
        /// The shape that object literals start with. V8 has no word of its own for it.
        Literal = "Literal",
        /// A property was added, or another step was taken that later objects can follow.
        Transition = "Transition",
        /// A field's representation changed, and the shape was retired.
        Deprecate = "Deprecate",
        /// An object became a dictionary.
        Normalize = "Normalize",
        /// An object became a dictionary, with a shape that already existed.
        NormalizeCached = "NormalizeCached",
        /// A dictionary got a fixed layout again.
        SlowToFast = "SlowToFast",
        /// A shape was copied with no transition for later objects to follow.
        ReplaceDescriptors = "ReplaceDescriptors",
    }
}

record! {
    /// A shape's layout. It can be reported again when it changes.
    pub struct ShapeDetails<'a> {
        /// Its id.
        shape: ShapeId,
    }
    defaults {
        /// The kind of object, such as `JS_ARRAY_TYPE`.
        instance_type: &'a str,
        /// How indexed elements are stored, such as `PACKED_SMI_ELEMENTS`.
        elements_kind: &'a str,
        /// The constructor's name.
        constructor: &'a str,
        /// Properties are kept in a hash table.
        dictionary: bool,
        /// The named properties, in order. It may stop short of `property_count`.
        properties: &'a [Property<'a>],
        /// How many named properties there are.
        property_count: u32,
    }
    options {
        /// When it was described.
        time: Timestamp,
    }
}

record! {
    /// A named property of a shape.
    pub struct Property<'a> {
        /// Its name.
        name: &'a str,
    }
    defaults {
        /// How its value is stored.
        representation: Representation,
    }
}

/// How a property's value is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Representation {
    /// The VM did not say.
    #[default]
    Unknown,
    /// A small integer.
    SmallInteger,
    /// A floating-point number.
    Double,
    /// A reference to the heap.
    HeapObject,
    /// Any value.
    Tagged,
    /// A getter or setter.
    Accessor,
}

record! {
    /// A shape's id changed.
    pub struct ShapeMove {
        /// The old id.
        from: ShapeId,
        /// The new id.
        to: ShapeId,
    }
    options {
        /// When it moved.
        time: Timestamp,
    }
}

impl Representation {
    /// Every representation.
    pub const ALL: &[Self] = &[
        Self::Unknown,
        Self::SmallInteger,
        Self::Double,
        Self::HeapObject,
        Self::Tagged,
        Self::Accessor,
    ];

    /// A lower-case name, as reports print it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::SmallInteger => "small-integer",
            Self::Double => "double",
            Self::HeapObject => "heap-object",
            Self::Tagged => "tagged",
            Self::Accessor => "accessor",
        }
    }
}
