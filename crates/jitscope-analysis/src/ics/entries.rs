//! The words for each diagnosis of a slow site.

use super::site::Diagnosis;
use crate::entry::Entry;
use crate::notation::DictionaryCause;
use crate::shapes::ShapeProperty;

const ONE_SHAPE: &str = "Give them one shape, or give the commonest its own copy of the code.";

impl Diagnosis {
    /// Its stable name.
    pub fn name(&self) -> &'static str {
        self.words()[0]
    }

    /// What it is, in a few words.
    pub fn title(&self) -> &'static str {
        self.words()[1]
    }

    /// One for each name.
    pub fn entries() -> impl Iterator<Item = Entry> {
        let one_of_each = [
            Self::PropertyOrder(0, 0),
            Self::OptionalProperties(Vec::new()),
            Self::Dictionary(0, DictionaryCause::Delete),
            Self::Dictionary(0, DictionaryCause::TooManyProperties),
            Self::Dictionary(0, DictionaryCause::Other),
            Self::FreshClass(0),
            Self::Prototypes(0, 0),
            Self::Representation(ShapeProperty::default()),
            Self::ElementKinds(Vec::new()),
            Self::ManyKeys,
            Self::NegativeIndex("".into()),
            Self::Homomorphic,
            Self::ManyShapes,
            Self::Megamorphic,
            Self::NotInlined,
        ];
        one_of_each.into_iter().map(|it| Entry::of_kind("ic", it.words()))
    }

    /// A new one also goes in `entries`.
    fn words(&self) -> [&'static str; 4] {
        match self {
            Self::PropertyOrder(..) => [
                "property-order",
                "properties in different orders",
                "A shape is the properties in the order in which they were added, so each order is another shape.",
                "Build them in one order.",
            ],
            Self::OptionalProperties(_) => [
                "optional-properties",
                "properties that only some objects have",
                "Each property that is added later, or only sometimes, can double the number of shapes.",
                "Give every object all of them from the start.",
            ],
            Self::Dictionary(_, DictionaryCause::Delete) => [
                "dictionary-after-delete",
                "objects that a delete made dictionaries",
                "The object becomes a hash table, so each access to it is a lookup.",
                "Assign undefined, or use a Map.",
            ],
            Self::Dictionary(_, DictionaryCause::TooManyProperties) => [
                "dictionary-too-many-properties",
                "objects that grew into dictionaries",
                "Many computed keys, or Object.assign, make a hash table of an object, so each access to it is a lookup.",
                "Build it in one literal, or keep keys that are data in a Map.",
            ],
            Self::Dictionary(_, DictionaryCause::Other) => [
                "dictionary",
                "lookups in dictionaries",
                "The object is a hash table, as one without a prototype is from the start.",
                "Read what you need once, into a variable or an object of your own.",
            ],
            Self::FreshClass(_) => [
                "fresh-class",
                "classes that are defined over and over",
                "Each definition has a prototype of its own, and so shapes of its own.",
                "Define it once.",
            ],
            Self::Prototypes(..) => [
                "prototypes",
                "like objects with different prototypes",
                "The prototype is part of a shape, so the same properties still make several shapes.",
                "Share one prototype, or copy the code for each kind.",
            ],
            Self::Representation(_) => [
                "representation",
                "fields that changed their kind of value",
                "A field of integers got a fraction or an object, so each older object is converted at its next access.",
                "Start it with the kind of value that it will hold.",
            ],
            Self::ElementKinds(_) => [
                "element-kinds",
                "arrays of different kinds",
                "Arrays of integers, floats and objects, and those with holes, each have a shape of their own.",
                "Keep to one kind, and fill with push.",
            ],
            Self::ManyKeys => [
                "many-keys",
                "accesses with varying keys",
                "An access such as o[key] remembers one name. With more, each is a lookup.",
                "Write a named access for each, or use a Map if the code builds the object itself.",
            ],
            Self::NegativeIndex(_) => [
                "negative-index",
                "arrays read at a negative index",
                "An index below zero is a property's name, and makes the access a generic one from then on.",
                "Check the length first.",
            ],
            Self::Homomorphic => [
                "homomorphic",
                "many shapes with one layout",
                "From Node 26, many shapes that hold a property in one place share a handler, which is slower than that for one shape.",
                ONE_SHAPE,
            ],
            Self::ManyShapes => [
                "many-shapes",
                "accesses on many shapes",
                "A site remembers four shapes. With more, each access is a lookup.",
                ONE_SHAPE,
            ],
            Self::Megamorphic => [
                "megamorphic",
                "megamorphic accesses",
                "The site has met more than four shapes. A light recording does not say which.",
                ONE_SHAPE,
            ],
            Self::NotInlined => [
                "generic-access",
                "accesses that the optimiser left to the engine",
                "Optimised code calls the engine for it, as it does for a dictionary. A light recording does not say why.",
                "Make a full recording.",
            ],
        }
    }
}
