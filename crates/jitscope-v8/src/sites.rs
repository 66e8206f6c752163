//! What to write in place of a slow inline cache.

use jitscope_analysis::{Diagnosis, DictionaryCause, IcSite};

pub fn fix(site: &IcSite) -> Option<String> {
    let fix = match site.diagnosis.as_ref()? {
        Diagnosis::PropertyOrder(..) => "Build them in one order.",
        Diagnosis::OptionalProperties(_) => {
            "Give every object all of its properties when it is built, as undefined if need be."
        }
        Diagnosis::Dictionary(_, DictionaryCause::Delete) => {
            "Set the property to undefined instead, or use a Map."
        }
        &Diagnosis::Dictionary(shape, _) if site.shapes[shape].dictionary_at.is_some() => {
            "Keep the computed keys in a Map of their own."
        }
        Diagnosis::Dictionary(..) => "Put them on its prototype, or give them in its constructor.",
        Diagnosis::FreshClass(_) => "Define it once, outside the function.",
        Diagnosis::Prototypes(..) => {
            "Share one prototype, or give each kind its own copy of this code."
        }
        Diagnosis::Representation(_) => {
            "Start the field with the kind of value that it will hold, such as NaN."
        }
        Diagnosis::ElementKinds(kinds) if kinds.iter().any(|kind| kind.starts_with("HOLEY")) => {
            "Keep to one kind, and fill arrays with push, since new Array(n) leaves holes."
        }
        Diagnosis::ElementKinds(_) => "Keep to one kind.",
        Diagnosis::ManyKeys => "Use a Map, or write a named access for each key.",
    };
    Some(fix.into())
}
