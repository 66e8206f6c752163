//! V8's words for keys, shapes and the steps between them.

use std::borrow::Cow;

use jitscope::event::ShapeChange;
use jitscope_analysis::{DictionaryCause, Shape, Step};

/// V8 logs symbols as `symbol("name" hash 1a2b)`, with a hash that differs in each run.
pub fn property_name(key: &str) -> Cow<'_, str> {
    let Some(inner) = key.strip_prefix("symbol(").and_then(|rest| rest.strip_suffix(')')) else {
        return key.into();
    };
    match inner.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')) {
        Some((private, _)) if private.starts_with('#') => private.into(),
        Some((description, _)) => format!("[{description}]").into(),
        None => "[symbol]".into(),
    }
}

pub fn step_of(change: &ShapeChange<'_>) -> Step {
    match (Step::by_kind(change), change.reason) {
        (Step::Dictionary(_), "DeletingProperty") => Step::Dictionary(DictionaryCause::Delete),
        (Step::Dictionary(_), "TooManyFastProperties") => {
            Step::Dictionary(DictionaryCause::TooManyProperties)
        }
        (step @ (Step::Dictionary(_) | Step::Fast), _) => step,
        (_, "MapCreate") => Step::Literal,
        (_, "TransitionToPrototype") => Step::Prototype,
        // A symbol with no description is the engine's mark for freezing or another elements kind.
        (Step::Property(name), _) if name.starts_with("symbol(hash") => Step::Other,
        (Step::Property(name), _) if name.starts_with("symbol(") => {
            Step::Property(property_name(&name).into())
        }
        (step, _) => step,
    }
}

pub fn label(shape: &Shape) -> Option<String> {
    match (shape.instance_type.as_deref()?, shape.elements_kind.as_deref()) {
        ("JS_ARRAY_TYPE", Some(elements)) => Some(array_type(elements)),
        (kind, _) if kind.ends_with("STRING_TYPE") => Some("string".into()),
        ("HEAP_NUMBER_TYPE", _) => Some("number".into()),
        (kind, _) if kind.ends_with("OBJECT_TYPE") => None,
        _ => shape.constructor.as_deref().map(String::from),
    }
}

/// `HOLEY_SMI_ELEMENTS` as `holey int[]`.
pub fn array_type(elements_kind: &str) -> String {
    let kind = elements_kind.trim_end_matches("_ELEMENTS");
    let (packing, values) = kind.split_once('_').unwrap_or((kind, "ANY"));
    let values = match values {
        "SMI" => "int".into(),
        "DOUBLE" => "float".into(),
        other => other.to_lowercase(),
    };
    match packing {
        "PACKED" => format!("{values}[]"),
        "HOLEY" => format!("holey {values}[]"),
        "DICTIONARY" => "sparse any[]".into(),
        _ => format!("{}[]", kind.to_lowercase()),
    }
}
