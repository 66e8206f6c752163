//! Findings for slow inline caches.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use jitscope::event::IcState;

use super::finding::{Finding, FindingPlace, IcBond, IcGroup, PlacePrecision, Subject};
use super::places::{Item, commonest};
use super::scale::Scale;
use crate::ics::{Diagnosis, IcSite, Precision};
use crate::notation::Origin;
use crate::program::{Place, Program};

/// A site with the ticks that no cause has claimed.
struct Slow<'a> {
    index: usize,
    site: &'a IcSite,
    place: FindingPlace,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum InCommon<'a> {
    Dictionary(Place),
    Property(&'a str, &'a str),
    /// With whether the sites are the user's.
    Diagnosis(Option<&'static str>, bool),
}

pub(super) struct Sites<'a> {
    scale: &'a Scale<'a>,
    pub groups: Vec<IcGroup>,
    pub findings: Vec<Finding>,
}

impl<'a> Sites<'a> {
    pub fn find(
        by_site: BTreeMap<usize, Vec<Item<'_>>>,
        ics: &[IcSite],
        scale: &'a Scale<'a>,
        program: &Program,
    ) -> Self {
        let mut slow: Vec<_> = (by_site.iter())
            .filter_map(|(&index, items)| Slow::new(index, &ics[index], items, program))
            .collect();
        slow.sort_by_key(|it| Reverse(it.place.ticks));

        let mut sites = Self { scale, groups: Vec::new(), findings: Vec::new() };
        let mut slow = sites.take_groups(slow, |Slow { site, .. }| match site.diagnosis {
            Some(Diagnosis::Dictionary(shape, _)) => {
                let shape = &site.shapes[shape];
                shape.dictionary_at.or(shape.created_at).map(InCommon::Dictionary)
            }
            _ => None,
        });
        for it in slow.extract_if(.., |it| scale.is_costly(it.place.ticks)) {
            sites.add(Subject::Ic(it.index), vec![it.place]);
        }
        let slow = sites.take_groups(slow, |Slow { site, .. }| {
            let is_named = site.place.is_some() && !site.key.is_empty();
            (is_named && site.state >= IcState::Megamorphic)
                .then_some(InCommon::Property(&site.kind, &site.key))
        });
        sites.take_groups(slow, |Slow { site, place, .. }| {
            let is_users = *program.origin_of(place.place.function) == Origin::User;
            (site.diagnosis.is_some() || site.state >= IcState::Megamorphic).then(|| {
                InCommon::Diagnosis(site.diagnosis.as_ref().map(Diagnosis::name), is_users)
            })
        });
        sites
    }

    /// Makes a finding of each costly set of sites that have something in common. Returns the others.
    fn take_groups<'s>(
        &mut self,
        all: Vec<Slow<'s>>,
        in_common: impl Fn(&Slow<'s>) -> Option<InCommon<'s>>,
    ) -> Vec<Slow<'s>> {
        let mut sets = BTreeMap::<_, Vec<_>>::new();
        all.into_iter().for_each(|slow| sets.entry(in_common(&slow)).or_default().push(slow));
        let mut others = Vec::new();
        for (common, set) in sets {
            let is_costly = self.scale.is_costly(set.iter().map(|it| it.place.ticks).sum());
            let bond = match common.filter(|_| is_costly && set.len() > 1) {
                Some(InCommon::Dictionary(_)) => IcBond::Dictionary,
                Some(InCommon::Property(..)) => IcBond::Property,
                Some(InCommon::Diagnosis(..)) => IcBond::Diagnosis,
                None => {
                    others.extend(set);
                    continue;
                }
            };
            self.groups.push(IcGroup { sites: set.iter().map(|it| it.index).collect(), bond });
            let places = set.into_iter().map(|it| it.place).collect();
            self.add(Subject::IcGroup(self.groups.len() - 1), places);
        }
        others.sort_by_key(|it| Reverse(it.place.ticks));
        others
    }

    fn add(&mut self, subject: Subject, places: Vec<FindingPlace>) {
        let ticks = places.iter().map(|place| place.ticks).sum();
        let share = self.scale.counts.share(ticks);
        self.findings.push(Finding {
            storm: None,
            subject,
            ticks,
            waited: Duration::ZERO,
            share,
            places,
        });
    }
}

impl<'a> Slow<'a> {
    fn new(index: usize, site: &'a IcSite, items: &[Item<'_>], program: &Program) -> Option<Self> {
        let function = site.function().filter(|&it| program.origin_of(it).is_editable())?;
        let calls = items.iter().filter_map(|it| Some((it.cost.called_from?, it.time)));
        let place = FindingPlace {
            place: site.generated.unwrap_or(program.start_of(function)),
            precision: match site.place {
                Some(_) => PlacePrecision::Expression,
                None => PlacePrecision::FunctionOrInlined,
            },
            ticks: items.iter().map(|item| item.cost.ticks).sum(),
            waited: Duration::ZERO,
            generated: None,
            called_from: commonest(calls),
            suspects: Vec::new(),
            costs: items.iter().map(|item| item.index).collect(),
        };
        (site.precision != Precision::None && site.is_notable()).then_some(Self {
            index,
            site,
            place,
        })
    }
}
