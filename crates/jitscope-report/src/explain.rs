//! Findings in words: what happened, why, and the likely fix. Every format uses these sentences.

use jitscope::event::{IcKind, IcState, Representation};
use jitscope_analysis::*;

use crate::Report;
use crate::names::{counted, some_of};

/// How many properties of a shape are written out.
const PROPERTIES_SHOWN: usize = 6;

/// A finding, ready to be laid out.
#[derive(Debug)]
pub struct Explained {
    /// What happened.
    pub title: String,
    /// Where, if that much is known.
    pub function: Option<FunctionIdx>,
    /// The expression to point at.
    pub place: Option<Place>,
    /// Why, and the likely fix.
    pub cause: Option<String>,
}

impl Report {
    /// Puts a finding, or any site or deopt, into words.
    pub fn explain(&self, subject: Subject) -> Explained {
        match subject {
            Subject::Ic(index) => self.explain_site(&self.analysis.ics[index]),
            Subject::IcGroup(index) => {
                let (site, count) =
                    (self.costliest_in(index), self.analysis.ic_groups[index].sites.len());
                let what = match site.diagnosis {
                    Some(Diagnosis::Dictionary(..)) => "lookups in a dictionary".into(),
                    _ => format!("megamorphic {}", access(site)),
                };
                let title = format!("{what} at {}", counted(count as u64, "site"));
                Explained { title, ..self.explain_site(site) }
            }
            Subject::Deopt(index) => explain_deopt(&self.analysis.deopts[index]),
            Subject::Unoptimizable(index) => {
                let Unoptimizable { function, reason, .. } = &self.analysis.unoptimizable[index];
                let cause = if reason.contains("too big") || reason.contains("too large") {
                    "Move its hot part into a small function of its own."
                } else {
                    "It stays in the slow tiers for the rest of the run."
                };
                Explained {
                    title: format!("optimisation disabled: {reason}"),
                    function: Some(*function),
                    place: Some(self.analysis.program.start_of(*function)),
                    cause: Some(cause.into()),
                }
            }
        }
    }

    pub(crate) fn explain_site(&self, site: &IcSite) -> Explained {
        let mut title = match (site.place, site.within) {
            (None, Some(_)) if site.misses == 0 => format!("{}s at several sites", operation(site)),
            _ if site.history.is_empty() => access(site),
            _ => format!("{} {}", site.state.as_str(), access(site)),
        };
        if site.shape_count > 1 && site.place.is_some() {
            title += &format!(" ({})", counted(site.shape_count as u64, "shape"));
        }
        let cause = match (&site.diagnosis, site.within) {
            (Some(diagnosis), _) => Some(self.diagnosis(site, diagnosis)),
            (None, Some(function)) if site.ticks > 0 => self.suspects(function),
            _ => None,
        };
        Explained { title, function: site.function(), place: site.place, cause }
    }

    /// A shape as an object type, such as `Point {x, y}`.
    pub(crate) fn shape_type(&self, shape: &Shape) -> String {
        self.shape_type_from(shape, 0)
    }

    pub(crate) fn shape_origin(&self, shape: &Shape) -> String {
        shape
            .created_at
            .map_or(String::new(), |place| format!(" built at {}", self.brief_line_name(place)))
    }

    /// Leaves out the first `skipped` properties.
    fn shape_type_from(&self, shape: &Shape, skipped: usize) -> String {
        let class = shape.constructor.as_ref().map_or(String::new(), |name| format!("{name} "));
        match (shape.instance_type.as_deref(), shape.elements_kind.as_deref()) {
            _ if !shape.known => return "(one of the engine's own)".into(),
            _ if shape.dictionary.is_some() => return format!("{class}{{dictionary}}"),
            (Some("JS_ARRAY_TYPE"), Some(elements)) => return array_type(elements),
            (Some(kind), _) if kind.ends_with("STRING_TYPE") => return "string".into(),
            (Some("HEAP_NUMBER_TYPE"), _) => return "number".into(),
            (Some(kind), _) if !kind.ends_with("OBJECT_TYPE") && !class.is_empty() => {
                return class.trim_end().into();
            }
            _ => {}
        }
        let properties =
            shape.properties.iter().skip(skipped).map(|property| match property.representation {
                Representation::SmallInteger => format!("{}: int", property.name),
                Representation::Double => format!("{}: float", property.name),
                _ => property.name.to_string(),
            });
        format!(
            "{class}{{{}{}}}",
            if skipped > 0 { "…, " } else { "" },
            some_of(properties, PROPERTIES_SHOWN)
        )
    }

    fn diagnosis(&self, site: &IcSite, diagnosis: &Diagnosis) -> String {
        let shape = |index: usize| {
            format!(
                "{}{}",
                self.shape_type(&site.shapes[index]),
                self.shape_origin(&site.shapes[index])
            )
        };
        let at = |place: Option<Place>| {
            place.map_or(String::new(), |place| format!(" at {}", self.brief_line_name(place)))
        };
        match diagnosis {
            &Diagnosis::PropertyOrder(a, b) => {
                let (a, b) = (&site.shapes[a], &site.shapes[b]);
                let same = a
                    .properties
                    .iter()
                    .zip(&b.properties)
                    .take_while(|(a, b)| a.name == b.name)
                    .count();
                let skipped = if same + 2 > PROPERTIES_SHOWN { same } else { 0 };
                let [a, b] = [a, b]
                    .map(|shape| self.shape_type_from(shape, skipped) + &self.shape_origin(shape));
                format!(
                    "{a} and {b} hold the same properties in a different order. Build them in one order."
                )
            }
            Diagnosis::OptionalProperties(properties) => format!(
                "Only some of these objects have {}. Give every object all of its properties when it is built, \
                 as undefined if need be.",
                some_of(
                    properties.iter().map(|p| format!(".{} (added{})", p.name, at(p.place))),
                    3
                )
            ),
            &Diagnosis::Dictionary(index, cause) => {
                let Shape { constructor, dictionary_at, created_at, .. } = &*site.shapes[index];
                let object =
                    constructor.as_ref().map_or("an object".into(), |class| format!("a {class}"));
                let slow = "into a dictionary, so each access is a hash lookup";
                match (cause, at(*dictionary_at)) {
                    (DictionaryCause::Delete, at) => format!(
                        "A delete{at} turned {object} {slow}. Set the property to undefined instead, or use a Map."
                    ),
                    (_, at) if dictionary_at.is_some() => format!(
                        "Adding too many properties{at} turned {object} {slow}. Keep the computed keys in a Map of \
                         their own."
                    ),
                    _ => format!(
                        "A builtin such as Object.assign added too many properties to {object} built{}, which turned it \
                         {slow}. Put them on its prototype, or give them in its constructor.",
                        at(*created_at)
                    ),
                }
            }
            &Diagnosis::FreshClass(index) => format!(
                "The class of {} is defined anew each time, and each copy has shapes of its own. Define it once, \
                 outside the function.",
                shape(index)
            ),
            &Diagnosis::Prototypes(a, b) => format!(
                "{} and {} have the same properties but different prototypes. Share one prototype, or give each \
                 kind its own copy of this code.",
                shape(a),
                shape(b)
            ),
            Diagnosis::Representation(field) => format!(
                ".{} got another kind of value{}, such as a fraction after integers, so every older object has \
                 to be converted. Start the field with the kind of value that it will hold, such as NaN.",
                field.name,
                at(field.place)
            ),
            Diagnosis::ElementKinds(kinds) => format!(
                "These arrays store their elements in different ways: {}. Keep to one kind{}.",
                some_of(kinds.iter().map(|kind| array_type(kind)), 6),
                if kinds.iter().any(|kind| kind.starts_with("HOLEY")) {
                    ", and fill arrays with push, since new Array(n) leaves holes"
                } else {
                    ""
                }
            ),
            Diagnosis::ManyKeys => format!(
                "The key varies ({}, …), and a site can cache only one name. Use a Map, or write a named access \
                 for each key.",
                site.keys
                    .iter()
                    .take(3)
                    .map(|key| format!("\"{key}\""))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        }
    }

    fn suspects(&self, function: FunctionIdx) -> Option<String> {
        let sites = self.analysis.ics.iter().filter(|site| site.state >= IcState::Megamorphic);
        let mut own = sites
            .filter_map(|site| Some((site, site.place.filter(|p| p.function == function)?)))
            .peekable();
        own.peek()?;
        Some(format!(
            "Only the function is known, and the time may include code inlined into it. Its megamorphic sites: {}.",
            some_of(own.map(|(site, place)| format!("{} on line {}", access(site), place.line)), 3)
        ))
    }
}

pub(crate) fn explain_deopt(site: &DeoptSite) -> Explained {
    let reason = match (&*site.reason, &*site.kind) {
        ("(unknown)" | "", "deopt-lazy") => "returned into invalidated code",
        ("", _) => "no reason given",
        (reason, _) => reason,
    };
    let times = if site.count == 1 { "once".into() } else { counted(site.count, "time") };
    let title = match site.class() {
        DeoptClass::Loop => format!("deopt loop, {times}: {reason}"),
        DeoptClass::OnStackReplacement => format!("left code {times}: {reason}"),
        _ => format!("deoptimised {times}: {reason}"),
    };
    let cause = deopt_cause(reason)
        .filter(|_| site.class() != DeoptClass::OnStackReplacement)
        .map(str::to_owned);
    Explained { title, function: site.place.map(|place| place.function), place: site.place, cause }
}

fn deopt_cause(reason: &str) -> Option<&'static str> {
    const CAUSES: &[(&[&str], &str)] = &[
        (
            &["wrong map", "wrong instance type"],
            "It met an object of a shape that it had not seen. Build the objects that come here alike.",
        ),
        (
            &["not a Smi", "lost precision", "overflow", "minus zero"],
            "It was compiled for small integers and met another value.",
        ),
        (
            &["not a heap number", "not a Number", "not a String"],
            "It met a value of another type than before.",
        ),
        (
            &["wrong call target", "wrong feedback cell"],
            "It was compiled to call one function and met another.",
        ),
        (&["out of bounds"], "An index went past the end of an array."),
        (&["hole"], "It read a hole in an array."),
        (&["Insufficient type feedback"], "This code first ran after the function was optimised."),
        (&["weak objects"], "The code relied on an object or a shape that was then collected."),
        (
            &["dependent", "dependencies"],
            "Something that it relied on, such as a prototype or a field's type, changed elsewhere.",
        ),
    ];
    CAUSES
        .iter()
        .find(|(words, _)| words.iter().any(|word| reason.contains(word)))
        .map(|cause| cause.1)
}

/// `load of .kind`.
fn access(site: &IcSite) -> String {
    let is_property = !site.kind.contains("Global") && !site.key.starts_with('[');
    let preposition = if site.kind.contains("Load") { "of" } else { "to" };
    match &*site.key {
        "" => operation(site).into(),
        key => {
            format!("{} {preposition} {}{key}", operation(site), if is_property { "." } else { "" })
        }
    }
}

fn operation(site: &IcSite) -> &str {
    match IcKind::from_spelling(&site.kind) {
        IcKind::Load => "load",
        IcKind::Store => "store",
        IcKind::KeyedLoad => "keyed load",
        IcKind::KeyedStore => "keyed store",
        IcKind::LoadGlobal => "global load",
        IcKind::StoreGlobal => "global store",
        IcKind::StoreInArrayLiteral => "array literal store",
        _ => &site.kind,
    }
}

/// `HOLEY_SMI_ELEMENTS` as `holey int[]`.
fn array_type(elements_kind: &str) -> String {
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
