//! Inline caches and their shapes.

use jitscope::event::{IcKind, IcState, Representation};
use jitscope_analysis::*;

use super::explained::Explained;
use crate::Report;
use crate::names::{counted, some_of};

/// How many properties of a shape are written out.
const PROPERTIES_SHOWN: usize = 6;
/// How many of the properties that some objects lack are listed. The reader needs each of them.
const MISSING_PROPERTIES_SHOWN: usize = 40;

impl Report {
    pub(super) fn explain_group(&self, IcGroup { sites, bond, .. }: &IcGroup) -> Explained {
        let site = &self.analysis.ics[sites[0]];
        let what = match (bond, &site.diagnosis) {
            (IcBond::Dictionary, _) => "lookups in a dictionary".into(),
            (IcBond::Property, _) => format!("megamorphic {}", access(site)),
            (IcBond::Diagnosis, Some(diagnosis)) => diagnosis.title().into(),
            (IcBond::Diagnosis, None) => "megamorphic accesses".into(),
        };
        let title = format!("{what} at {}", counted(sites.len() as u64, "site"));
        Explained { title, ..self.explain_site(site) }
    }

    pub(crate) fn explain_site(&self, site: &IcSite) -> Explained {
        let mut title = match (site.place, site.within) {
            (None, Some(_)) if site.misses == 0 => format!("{}s at several sites", operation(site)),
            _ if site.history.is_empty() && !site.is_slow() => access(site),
            // All dictionaries of a class share one shape, so the state says nothing of such a site.
            _ if site.meets_dictionaries() => format!("dictionary {}", access(site)),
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
        let fix = site.fix.map(String::from);
        Explained { title, function: site.function(), place: site.place, cause, fix }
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
        if !shape.known {
            return "(one of the engine's own)".into();
        } else if shape.dictionary.is_some() {
            return format!("{class}{{dictionary}}");
        } else if let Some(label) = self.analysis.knowledge.shape_label(shape) {
            return label;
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
                format!("{a} and {b} hold the same properties in a different order.")
            }
            Diagnosis::OptionalProperties(properties) => {
                let named =
                    properties.iter().enumerate().map(|(index, property)| match property.place {
                        Some(_) if index < 3 => {
                            format!(".{} (added{})", property.name, at(property.place))
                        }
                        _ => format!(".{}", property.name),
                    });
                format!(
                    "Only some of these objects have {}.",
                    some_of(named, MISSING_PROPERTIES_SHOWN)
                )
            }
            &Diagnosis::Dictionary(index, cause) => {
                let Shape { constructor, dictionary_at, created_at, .. } = &*site.shapes[index];
                let object =
                    constructor.as_ref().map_or("an object".into(), |class| format!("a {class}"));
                let slow = "into a dictionary, so each access is a hash lookup";
                match (cause, at(*dictionary_at)) {
                    (DictionaryCause::Other, _) => {
                        format!(
                            "Here {object} is a dictionary, so each access is a hash lookup. Where it became one is not known."
                        )
                    }
                    (DictionaryCause::Delete, at) => {
                        format!("A delete{at} turned {object} {slow}.")
                    }
                    (_, at) if dictionary_at.is_some() => {
                        format!("Adding too many properties{at} turned {object} {slow}.")
                    }
                    _ if created_at.is_none() => {
                        format!("Adding too many properties turned {object} {slow}.")
                    }
                    _ => format!(
                        "A builtin added too many properties to {object} built{}, which turned it \
                         {slow}.",
                        at(*created_at)
                    ),
                }
            }
            &Diagnosis::FreshClass(index) => format!(
                "The class of {} is defined anew each time, and each copy has shapes of its own.",
                shape(index)
            ),
            &Diagnosis::Prototypes(a, b) => format!(
                "{} and {} have the same properties but different prototypes.",
                shape(a),
                shape(b)
            ),
            Diagnosis::Representation(field) => format!(
                ".{} got another kind of value{}, such as a fraction after integers, so every older object has \
                 to be converted.",
                field.name,
                at(field.place)
            ),
            Diagnosis::ElementKinds(kinds) => format!(
                "These arrays store their elements in different ways: {}.",
                some_of(kinds.iter().map(|kind| self.analysis.knowledge.elements_label(kind)), 6),
            ),
            Diagnosis::NegativeIndex(index) => format!(
                "An index of {index} is no element but the name of a property, so each access here takes the slowest way from then on."
            ),
            Diagnosis::Homomorphic => format!(
                "Objects of many shapes come here, such as {}. They all hold this property in the same place, but each \
                 access must still check that.",
                self.examples(site)
            ),
            Diagnosis::ManyShapes => format!(
                "Objects of many shapes come here, such as {}. A site can cache four, so each access searches a shared table.",
                self.examples(site)
            ),
            Diagnosis::Megamorphic => {
                let what = if site.is_keyed() { "keys or shapes" } else { "shapes" };
                format!(
                    "More {what} come here than a site can cache, so each access is a search. Which ones was not recorded."
                )
            }
            Diagnosis::NotInlined => {
                "Even optimised code calls the engine for this access, as it must \
                for a dictionary. A recording with shapes would show the reason."
                    .into()
            }
            Diagnosis::ManyKeys if site.keys.is_empty() => {
                "The key varies, and a site can cache only one name.".into()
            }
            Diagnosis::ManyKeys => format!(
                "The key varies ({}, …), and a site can cache only one name.",
                site.keys
                    .iter()
                    .take(3)
                    .map(|key| format!("\"{key}\""))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        }
    }

    fn examples(&self, site: &IcSite) -> String {
        let known = site.shapes.iter().filter(|shape| shape.known);
        let mut examples: Vec<_> =
            known.map(|it| self.shape_type(it) + &self.shape_origin(it)).collect();
        examples.dedup();
        examples.truncate(2);
        if examples.is_empty() { "the engine's own".into() } else { examples.join(" and ") }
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
