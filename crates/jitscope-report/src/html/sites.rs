//! Inline caches for the page. Sites share their shapes, and shapes their properties and steps, so
//! each is listed once.

use std::sync::Arc;

use indexmap::IndexSet;
use jitscope::event::Representation;
use jitscope_analysis::{DictionaryCause, IcSite, Shape, ShapeProperty, Step};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::places::{explained, place};
use super::schema;
use super::sharing::Names;
use crate::Report;
use crate::names::{millis, precision_name};

#[derive(Default)]
struct Shapes {
    /// For a page without sources.
    names: Option<Names>,
    list: Vec<schema::Shape>,
    index: FxHashMap<*const Shape, usize>,
    properties: IndexSet<schema::Property, FxBuildHasher>,
    steps: IndexSet<schema::Step, FxBuildHasher>,
}

impl Report {
    pub(super) fn page_sites(&self, names: Option<Names>) -> schema::Sites<'_> {
        let mut shapes = Shapes { names, ..Shapes::default() };
        let sites =
            self.analysis.ics.iter().map(|site| self.page_site(site, &mut shapes)).collect();
        schema::Sites {
            sites,
            shapes: shapes.list,
            properties: shapes.properties.into_iter().collect(),
            steps: shapes.steps.into_iter().collect(),
        }
    }

    fn page_site<'a>(&self, site: &'a IcSite, shapes: &mut Shapes) -> schema::Site<'a> {
        let history = site.history.iter();
        // A row with no place pools several sites, whose shapes say nothing together.
        let shown = site.shapes.iter().filter(|_| site.is_notable() && site.place.is_some());
        schema::Site {
            explained: explained(self.explain_site(site), site.ticks),
            state: site.state.as_str(),
            is_dictionary: site.meets_dictionaries(),
            notable: site.is_notable(),
            misses: site.misses,
            precision: precision_name(site.precision),
            keys: &site.keys,
            slow_reason: site.slow_reason.as_deref(),
            history: history
                .map(|it| (it.from.as_str(), it.to.as_str(), millis(it.first), it.count))
                .collect(),
            shape_count: site.shape_count,
            shapes: shown.map(|shape| shapes.add(shape, self)).collect(),
        }
    }
}

impl Shapes {
    fn add(&mut self, shape: &Arc<Shape>, report: &Report) -> usize {
        *self.index.entry(Arc::as_ptr(shape)).or_insert_with(|| {
            let last_step = shape.steps().into_iter().fold(None, |parent, step| {
                let (label, place) =
                    (label(&step.step, self.names.as_mut()), step.place.map(place));
                Some(self.steps.insert_full(schema::Step { id: step.id, parent, label, place }).0)
            });
            let properties = shape.properties.iter().map(property);
            let r#type = report.shape_type(shape);
            self.list.push(schema::Shape {
                kind: kind(shape, &r#type),
                r#type,
                known: shape.known,
                place: shape.created_at.map(place),
                properties: properties.map(|it| self.properties.insert_full(it).0).collect(),
                step: last_step.unwrap_or_default(),
            });
            self.list.len() - 1
        })
    }
}

/// What is left of a shape's type without its properties.
fn kind(shape: &Shape, r#type: &str) -> String {
    let class = shape.constructor.as_deref().unwrap_or("Object");
    match r#type.ends_with('}') {
        false => r#type.into(),
        true if shape.dictionary.is_some() => format!("{class}, as a dictionary"),
        true if shape.own_prototype => format!("{class}, with its own prototype"),
        true => class.into(),
    }
}

fn property(property: &ShapeProperty) -> schema::Property {
    let stored = match property.representation {
        Representation::SmallInteger => "int",
        Representation::Double => "float",
        Representation::Accessor => "accessor",
        _ => "",
    };
    schema::Property { name: property.name.clone(), stored, place: property.place.map(place) }
}

fn label(step: &Step, names: Option<&mut Names>) -> String {
    let shown = |name: &Arc<str>| names.map_or(name.clone(), |names| names.shown(name));
    match step {
        Step::Constructor(name) if !name.is_empty() => return format!("new {}", shown(name)),
        Step::Property(name) => return format!("+ {}", shown(name)),
        Step::Constructor(_) => "new (anonymous)",
        Step::Unknown => "one of the engine's own shapes",
        Step::Unexplained => "a new root",
        Step::Literal => "object literal",
        Step::Prototype => "prototype set",
        Step::Dictionary(DictionaryCause::Delete) => "dictionary, after delete",
        Step::Dictionary(DictionaryCause::TooManyProperties) => {
            "dictionary, with too many properties"
        }
        Step::Dictionary(DictionaryCause::Other) => "dictionary",
        Step::Fast => "back from a dictionary",
        Step::Other => "other change",
    }
    .into()
}
