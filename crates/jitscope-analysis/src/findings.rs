//! The one list of what is worth fixing.

use std::cmp::Reverse;

use jitscope::event::IcState;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::deopts::{DeoptClass, DeoptSite, Unoptimizable};
use crate::ics::{Diagnosis, IcSite, Precision};
use crate::profile::TickCounts;
use crate::program::Place;

/// Fewer ticks than this are too few for a claim: their standard error is a third of them.
pub const MIN_TICKS: u64 = 10;
/// A smaller share of the run is not worth anyone's time.
pub const MIN_SHARE: f64 = 0.005;
/// Most functions deoptimise once or twice as they warm up, so that must cost more to be a finding.
const MIN_WARM_UP_SHARE: f64 = 0.05;

/// Something that the engine could not make fast, with a measured cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What it is.
    pub subject: Subject,
    /// What it cost. No tick counts for two findings.
    pub ticks: u64,
}

/// What a [`Finding`] is about, as an index into a list of the [`Analysis`](crate::Analysis).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// One of `ics`.
    Ic(usize),
    /// One of `ic_groups`.
    IcGroup(usize),
    /// One of `deopts`.
    Deopt(usize),
    /// One of `unoptimizable`.
    Unoptimizable(usize),
}

/// Sites that one fix serves: all that are slowed by one dictionary, or the megamorphic ones that
/// access one property in one way and are each too cheap to be a finding.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IcGroup {
    /// Indexes into `ics`, costliest first.
    pub sites: Vec<usize>,
    /// Their sum.
    pub ticks: u64,
}

#[derive(PartialEq, Eq, Hash)]
enum InCommon<'a> {
    Dictionary(Place),
    Access(&'a str, &'a str),
}

/// `ics` are costliest first.
pub(crate) fn group(counts: &TickCounts, ics: &[IcSite]) -> Vec<IcGroup> {
    let mut groups: Vec<IcGroup> = Vec::new();
    let mut by_cause = FxHashMap::default();
    for (index, site) in ics.iter().enumerate().take_while(|(_, site)| site.ticks > 0) {
        let is_named = site.place.is_some() && !site.key.is_empty();
        let cause = match site.diagnosis {
            Some(Diagnosis::Dictionary(shape, _))
                if let Some(place) = site.shapes[shape].created_at =>
            {
                InCommon::Dictionary(place)
            }
            _ if is_named
                && site.state >= IcState::Megamorphic
                && !is_costly(counts, site.ticks) =>
            {
                InCommon::Access(&site.kind, &site.key)
            }
            _ => continue,
        };
        let group = *by_cause.entry(cause).or_insert_with(|| {
            groups.push(IcGroup { sites: Vec::new(), ticks: 0 });
            groups.len() - 1
        });
        groups[group].sites.push(index);
        groups[group].ticks += site.ticks;
    }
    groups.retain(|group| group.sites.len() > 1);
    groups.sort_by_key(|group| Reverse(group.ticks));
    groups
}

pub(crate) fn find(
    counts: &TickCounts,
    ics: &[IcSite],
    groups: &[IcGroup],
    deopts: &[DeoptSite],
    unoptimizable: &[Unoptimizable],
) -> Vec<Finding> {
    let grouped: FxHashSet<_> = groups.iter().flat_map(|group| &group.sites).collect();
    let ics = (ics.iter().enumerate())
        .filter(|(index, site)| {
            site.precision != Precision::None && site.is_notable() && !grouped.contains(index)
        })
        .map(|(index, site)| (Subject::Ic(index), site.ticks));
    let groups =
        groups.iter().enumerate().map(|(index, group)| (Subject::IcGroup(index), group.ticks));
    let deopts = (deopts.iter().enumerate())
        .filter(|(_, site)| {
            site.class() > DeoptClass::WarmUp || counts.share(site.ticks) >= MIN_WARM_UP_SHARE
        })
        .map(|(index, site)| (Subject::Deopt(index), site.ticks));
    let unoptimizable = unoptimizable
        .iter()
        .enumerate()
        .map(|(index, function)| (Subject::Unoptimizable(index), function.ticks));
    let mut findings: Vec<_> = (ics.chain(groups).chain(deopts).chain(unoptimizable))
        .filter(|&(_, ticks)| is_costly(counts, ticks))
        .map(|(subject, ticks)| Finding { subject, ticks })
        .collect();
    findings.sort_by_key(|finding| Reverse(finding.ticks));
    findings
}

fn is_costly(counts: &TickCounts, ticks: u64) -> bool {
    ticks >= MIN_TICKS && counts.share(ticks) >= MIN_SHARE
}
