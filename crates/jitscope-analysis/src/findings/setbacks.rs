//! Findings for functions that run below their best: after a deopt, or never optimised.

use std::collections::BTreeMap;
use std::time::Duration;

use super::finding::{Finding, FindingPlace, PlacePrecision, Subject};
use super::places::{Item, commonest};
use super::scale::Scale;
use crate::deopts::{DeoptClass, Deopts, Setback};
use crate::program::Program;

/// Most functions deoptimise once or twice as they warm up, so that must cost more to be a finding.
const MIN_WARM_UP_SHARE: f64 = 0.05;

/// Takes the items that it makes findings of.
pub(super) fn find(
    items: &mut Vec<Item<'_>>,
    deopts: &Deopts,
    scale: &Scale<'_>,
    program: &Program,
) -> Vec<Finding> {
    let mut by_setback = BTreeMap::<_, Vec<_>>::new();
    for item in items.iter() {
        let setback = item.cost.setback.map(|it| deopts.first_with_same_change(it));
        by_setback.entry(setback).or_default().push(*item);
    }
    items.clear();
    let mut findings = Vec::new();
    for (setback, its) in by_setback {
        match setback.and_then(|setback| finding(setback, &its, deopts, scale, program)) {
            Some(finding) => findings.push(finding),
            None => items.extend(its),
        }
    }
    findings
}

fn finding(
    setback: Setback,
    items: &[Item<'_>],
    deopts: &Deopts,
    scale: &Scale<'_>,
    program: &Program,
) -> Option<Finding> {
    let ticks = items.iter().map(|item| item.cost.ticks).sum();
    let share = scale.counts.share(ticks);
    let (subject, place, precision) = match setback {
        Setback::Deopt(index) => {
            let site = &deopts.sites[index];
            let matters = site.class() > DeoptClass::WarmUp || share >= MIN_WARM_UP_SHARE;
            let place = site.marked_place().filter(|_| matters)?;
            (Subject::Deopt(index), place, PlacePrecision::Expression)
        }
        Setback::Unoptimizable(index) => {
            let start = program.start_of(deopts.unoptimizable[index].function);
            (Subject::Unoptimizable(index), start, PlacePrecision::Function)
        }
    };
    let called_from =
        commonest(items.iter().filter_map(|it| Some((it.cost.called_from?, it.time))));
    let (waited, suspects) = (Duration::ZERO, Vec::new());
    let places = vec![FindingPlace {
        place,
        precision,
        ticks,
        waited,
        generated: None,
        called_from,
        suspects,
        costs: items.iter().map(|item| item.index).collect(),
    }];
    (scale.is_costly(ticks) && program.origin_of(place.function).is_editable()).then_some(Finding {
        storm: None,
        subject,
        ticks,
        waited,
        share,
        places,
    })
}
