//! The one list of what is worth fixing.

use std::cmp::Reverse;

use crate::deopts::{DeoptClass, DeoptSite, Unoptimizable};
use crate::ics::{IcSite, Precision};
use crate::profile::TickCounts;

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
    /// One of `deopts`.
    Deopt(usize),
    /// One of `unoptimizable`.
    Unoptimizable(usize),
}

pub(crate) fn find(
    counts: &TickCounts,
    ics: &[IcSite],
    deopts: &[DeoptSite],
    unoptimizable: &[Unoptimizable],
) -> Vec<Finding> {
    let ics = (ics.iter().enumerate())
        .filter(|(_, site)| {
            site.precision != Precision::None && (site.is_slow() || site.diagnosis.is_some())
        })
        .map(|(index, site)| (Subject::Ic(index), site.ticks));
    let deopts = (deopts.iter().enumerate())
        .filter(|(_, site)| {
            site.class() > DeoptClass::WarmUp || counts.share(site.ticks) >= MIN_WARM_UP_SHARE
        })
        .map(|(index, site)| (Subject::Deopt(index), site.ticks));
    let unoptimizable = unoptimizable
        .iter()
        .enumerate()
        .map(|(index, function)| (Subject::Unoptimizable(index), function.ticks));
    let mut findings: Vec<_> = (ics.chain(deopts).chain(unoptimizable))
        .filter(|&(_, ticks)| ticks >= MIN_TICKS && counts.share(ticks) >= MIN_SHARE)
        .map(|(subject, ticks)| Finding { subject, ticks })
        .collect();
    findings.sort_by_key(|finding| Reverse(finding.ticks));
    findings
}
