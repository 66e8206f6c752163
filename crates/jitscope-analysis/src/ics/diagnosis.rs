//! Why a site is slow.
//!
//! Each rule counts the shapes that would merge into others if its cause were fixed. The rule with
//! the most wins, and only if that is at least half of the surplus: pointing at two shapes out of
//! thirty would be true, and no help.

use std::sync::Arc;

use jitscope::event::IcState;
use rustc_hash::FxHashSet;

use super::site::{Diagnosis, IcSite};
use crate::notation::{DictionaryCause, Notation};
use crate::shapes::{Shape, ShapeProperty};

/// A few handlers are recomputed in any program.
const MIN_CONVERSIONS: u64 = 20;

type Rule = fn(&[Arc<Shape>]) -> Option<(usize, Diagnosis)>;

/// On a tie, the earlier wins.
const RULES: [Rule; 5] =
    [representation, property_order, fresh_class, prototypes, optional_properties];

pub(crate) fn diagnose(site: &IcSite, notation: &dyn Notation) -> Option<Diagnosis> {
    let shapes = &site.shapes[..];
    let names = site.keys.iter().filter(|key| !key.is_empty() && key.parse::<f64>().is_err());
    let is_negative = |key: &str| key.parse::<i64>().is_ok_and(i64::is_negative);
    if let Some(index) = site.keys.iter().find(|key| is_negative(key)).filter(|_| site.is_slow()) {
        return Some(Diagnosis::NegativeIndex(index.clone()));
    }
    if site.state >= IcState::Megamorphic && names.count() > 1 {
        return Some(Diagnosis::ManyKeys);
    }
    if let Some(field) = converted_field(site) {
        return Some(Diagnosis::Representation(field.clone()));
    }
    // A site that has seen one shape at a time, in separate closures, is as fast as it can be.
    let rules = if site.is_slow() { &RULES[..] } else { &RULES[..1] };
    let arrays = element_kinds(shapes, notation).filter(|_| site.is_slow());
    let all = rules.iter().filter_map(|rule| rule(shapes)).chain(arrays);
    let best = all.rev().max_by_key(|(merged, _)| *merged);
    let convincing = best.filter(|(merged, _)| merged * 2 >= shapes.len().saturating_sub(1));
    convincing
        .map(|(_, diagnosis)| diagnosis)
        .or_else(|| dictionary(site))
        .or_else(|| in_general(site))
}

/// These say little, so they are kept for the sites that took time.
fn in_general(site: &IcSite) -> Option<Diagnosis> {
    let is_named = !site.key.is_empty() && site.shapes.iter().filter(|it| it.known).count() > 1;
    match site.state {
        IcState::Homomorphic => Some(Diagnosis::Homomorphic),
        _ if site.ticks == 0 => None,
        IcState::Megamorphic if is_named && site.shape_count > 4 => Some(Diagnosis::ManyShapes),
        _ => None,
    }
}

/// Each object of a retired shape is converted at its next access. That is a miss, which the engine
/// reports with the new shape.
fn converted_field(site: &IcSite) -> Option<&ShapeProperty> {
    let conversions = site.history.iter().filter(|change| change.from == IcState::RecomputeHandler);
    let conversions: u64 = conversions.map(|change| change.count).sum();
    let field = site.shapes.iter().find_map(|shape| shape.widened_field.as_ref());
    field.filter(|_| conversions >= MIN_CONVERSIONS && conversions * 2 >= site.misses)
}

/// All dictionaries of a class share one shape, so their number says nothing of their weight.
fn dictionary(IcSite { shapes, ticks, .. }: &IcSite) -> Option<Diagnosis> {
    let all = shapes.iter().enumerate().filter_map(|(index, it)| Some((index, it.dictionary?)));
    let (index, cause) = all
        .filter(|&(_, cause)| cause != DictionaryCause::Other || *ticks > 0)
        .min_by_key(|&(index, cause)| {
            (shapes[index].dictionary_at.is_none(), cause == DictionaryCause::Other)
        })?;
    let dictionaries = shapes.iter().filter(|shape| shape.dictionary.is_some()).count();
    (shapes.len() - dictionaries <= 4).then_some(Diagnosis::Dictionary(index, cause))
}

fn representation(shapes: &[Arc<Shape>]) -> Option<(usize, Diagnosis)> {
    let mut fields = shapes.iter().filter_map(|shape| shape.changed_field.as_ref());
    let first = fields.next().filter(|_| shapes.len() > 1)?;
    Some((1 + fields.count(), Diagnosis::Representation(first.clone())))
}

fn property_order(shapes: &[Arc<Shape>]) -> Option<(usize, Diagnosis)> {
    let (count, a, b) = merges(shapes, |a, b| {
        a.properties.len() == b.properties.len()
            && !same_order(a, b)
            && holds_all(a, b)
            && a.constructor == b.constructor
    })?;
    Some((count, Diagnosis::PropertyOrder(a, b)))
}

fn fresh_class(shapes: &[Arc<Shape>]) -> Option<(usize, Diagnosis)> {
    let (count, first, _) = merges(shapes, |a, b| {
        same_order(a, b)
            && a.constructor.is_some()
            && a.constructor == b.constructor
            && a.root != b.root
            && a.created_at.is_some()
            && a.created_at == b.created_at
    })?;
    Some((count, Diagnosis::FreshClass(first)))
}

fn prototypes(shapes: &[Arc<Shape>]) -> Option<(usize, Diagnosis)> {
    let (count, a, b) = merges(shapes, |a, b| {
        same_order(a, b)
            && !a.properties.is_empty()
            && a.instance_type == b.instance_type
            && (a.constructor != b.constructor || a.own_prototype || b.own_prototype)
    })?;
    Some((count, Diagnosis::Prototypes(a, b)))
}

fn optional_properties(shapes: &[Arc<Shape>]) -> Option<(usize, Diagnosis)> {
    let mut smallest_first: Vec<_> = comparable(shapes).map(|(_, shape)| shape).collect();
    smallest_first.sort_by_key(|shape| shape.properties.len());
    let (mut optional, mut names, mut count) = (Vec::new(), FxHashSet::default(), 0);
    for shape in comparable(shapes).map(|(_, shape)| shape) {
        let is_base = |base: &&&Shape| {
            let smaller = (1..shape.properties.len()).contains(&base.properties.len());
            smaller && holds_all(shape, base) && base.constructor == shape.constructor
        };
        let Some(base) = smallest_first.iter().find(is_base) else { continue };
        count += 1;
        for property in &shape.properties {
            if !names.contains(&property.name) && !has(&base.properties, property) {
                names.insert(&property.name);
                optional.push(property.clone());
            }
        }
    }
    (count > 0).then_some((count, Diagnosis::OptionalProperties(optional)))
}

fn element_kinds(shapes: &[Arc<Shape>], notation: &dyn Notation) -> Option<(usize, Diagnosis)> {
    let is_array = |shape: &&Arc<Shape>| {
        shape.instance_type.as_deref().is_some_and(|kind| notation.is_array(kind))
    };
    let mut kinds: Vec<Arc<str>> = Vec::new();
    for kind in shapes.iter().filter(is_array).filter_map(|shape| shape.elements_kind.as_ref()) {
        if !kinds.contains(kind) {
            kinds.push(kind.clone());
        }
    }
    (kinds.len() > 1).then(|| (kinds.len() - 1, Diagnosis::ElementKinds(kinds)))
}

/// The number of shapes that are `alike` an earlier one, and the first such pair.
fn merges(
    shapes: &[Arc<Shape>],
    alike: impl Fn(&Shape, &Shape) -> bool,
) -> Option<(usize, usize, usize)> {
    let mut pairs = comparable(shapes).filter_map(|(later, b)| {
        comparable(&shapes[..later]).find(|(_, a)| alike(a, b)).map(|(earlier, _)| (earlier, later))
    });
    let (a, b) = pairs.next()?;
    Some((1 + pairs.count(), a, b))
}

fn comparable(shapes: &[Arc<Shape>]) -> impl Iterator<Item = (usize, &Shape)> {
    shapes
        .iter()
        .map(Arc::as_ref)
        .enumerate()
        .filter(|(_, shape)| shape.known && shape.dictionary.is_none())
}

fn same_order(a: &Shape, b: &Shape) -> bool {
    a.names.order == b.names.order
}

fn holds_all(holder: &Shape, of: &Shape) -> bool {
    // Most are found at once, at the same index.
    let is_held = |(index, property): (usize, &ShapeProperty)| {
        holder.properties.get(index).is_some_and(|it| it.name == property.name)
            || has(&holder.properties, property)
    };
    of.names.bits & !holder.names.bits == 0 && of.properties.iter().enumerate().all(is_held)
}

fn has(properties: &[ShapeProperty], property: &ShapeProperty) -> bool {
    properties.iter().any(|known| known.name == property.name)
}
