//! What to write in place of a slow inline cache.

use jitscope_analysis::{Diagnosis, DictionaryCause, IcSite, Program, Shape};

const ONE_SHAPE: &str = "Give them one shape: build them all with one constructor or literal that lists \
    every property. Or give the commonest kind its own copy of this code.";

pub fn fix(site: &IcSite, program: &Program) -> Option<&'static str> {
    let author = site.function().map(|function| program.origin_of(function));
    // Code can only replace the objects that it builds itself.
    let is_own = |shape: &Shape| {
        let built = shape.dictionary_at.or(shape.created_at);
        built.is_some_and(|place| Some(program.origin_of(place.function)) == author)
    };
    let is_editable = |shape: &Shape| {
        let built = shape.dictionary_at.or(shape.created_at);
        built.is_none_or(|place| program.origin_of(place.function).is_editable())
    };
    let fix = match *site.diagnosis.as_ref()? {
        Diagnosis::PropertyOrder(..) => "Build them in one order.",
        Diagnosis::OptionalProperties(_) => {
            "Give every object all of its properties when it is built, as undefined if need be."
        }
        Diagnosis::Dictionary(shape, cause) => {
            let shape = &site.shapes[shape];
            match cause {
                _ if !is_editable(shape) => {
                    "Read what you need once, into a variable or an object of your own."
                }
                DictionaryCause::Delete if site.is_keyed() && is_own(shape) => {
                    "Use a Map, whose entries are made to be deleted."
                }
                DictionaryCause::Delete => {
                    "Set the property to undefined instead, or build the object without it."
                }
                DictionaryCause::Other => {
                    "Read what you need once, into a variable or an object of your own."
                }
                _ if shape.dictionary_at.is_some() && !site.is_keyed() => {
                    "If its keys are a fixed set, build it in one literal, or copy it once with \
                     {...object}. Keep keys that are data in a Map of their own."
                }
                _ if shape.dictionary_at.is_some() => {
                    "Keep the computed keys in a Map of their own."
                }
                _ if shape.created_at.is_some() => {
                    "Put them on its prototype, or give them in its constructor."
                }
                _ => {
                    "Give such an object its properties in a literal or a constructor, not one by one."
                }
            }
        }
        Diagnosis::FreshClass(_) => "Define it once, outside the function.",
        Diagnosis::Prototypes(..) => {
            "Share one prototype, or give each kind its own copy of this code."
        }
        Diagnosis::Representation(_) => {
            "Start the field with the kind of value that it will hold, such as NaN."
        }
        Diagnosis::ElementKinds(ref kinds)
            if kinds.iter().any(|kind| kind.starts_with("HOLEY")) =>
        {
            "Keep to one kind, and fill arrays with push, since new Array(n) leaves holes."
        }
        Diagnosis::ElementKinds(_) => "Keep to one kind.",
        Diagnosis::ManyKeys if is_own_table(site, is_own) => {
            "Use a Map, or write a named access for each key."
        }
        Diagnosis::ManyKeys => {
            "If the keys are a known few, write a named access for each, as in a switch."
        }
        Diagnosis::NegativeIndex(_) => "Check the length before you index.",
        Diagnosis::Megamorphic if site.is_keyed() => {
            "If the key varies, write a named access for each or use a Map. Otherwise give the \
             objects one shape, and keep an index within the array."
        }
        Diagnosis::Homomorphic | Diagnosis::ManyShapes | Diagnosis::Megamorphic => ONE_SHAPE,
        Diagnosis::NotInlined => return None,
    };
    Some(fix)
}

/// Objects of a class, and those that other code builds, are records that a Map cannot replace.
fn is_own_table(site: &IcSite, is_own: impl Fn(&Shape) -> bool) -> bool {
    let built = || site.shapes.iter().filter(|it| it.dictionary_at.or(it.created_at).is_some());
    built().next().is_some() && built().all(|shape| shape.constructor.is_none() && is_own(shape))
}
