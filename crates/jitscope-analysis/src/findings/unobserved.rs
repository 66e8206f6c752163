//! What ticks alone tell of a site, in a recording that has no misses.

use jitscope::event::{IcState, Tier};

use crate::costs::Cost;
use crate::ics::{Diagnosis, IcSite};
use crate::knowledge::Knowledge;
use crate::program::Program;

/// A site's ticks by the code that served it.
#[derive(Clone, Copy, Default)]
struct Lookups {
    megamorphic: u64,
    from_optimised_code: u64,
}

/// Lower tiers call the engine for every access, so their ticks do not show that a site is slow.
pub(crate) fn infer_sites(
    ics: &mut [IcSite],
    costs: &[Cost],
    program: &Program,
    knowledge: &dyn Knowledge,
) {
    let mut all = vec![Lookups::default(); ics.len()];
    for (cost, site) in costs.iter().filter_map(|cost| Some((cost, cost.site?))) {
        if cost.callees.iter().any(|&it| knowledge.is_megamorphic_lookup(&program[it].name)) {
            all[site].megamorphic += cost.ticks;
        } else if cost.tier >= Tier::MidTier {
            all[site].from_optimised_code += cost.ticks;
        }
    }
    for (site, lookups) in ics.iter_mut().zip(all).filter(|(site, _)| site.history.is_empty()) {
        if lookups.megamorphic * 4 > site.ticks {
            (site.state, site.diagnosis) = (IcState::Megamorphic, Some(Diagnosis::Megamorphic));
        } else if lookups.from_optimised_code * 2 > site.ticks {
            site.diagnosis = Some(Diagnosis::NotInlined);
        }
        if let Some(name) = property_in_source(site, program) {
            site.key = name.into();
        }
    }
}

/// The position of a named load is that of the name after the dot.
fn property_in_source<'p>(site: &IcSite, program: &'p Program) -> Option<&'p str> {
    let place = site.generated.filter(|_| site.kind.contains("Load") && !site.is_keyed())?;
    let source = program.script_of(place.function)?.source.as_ref()?;
    let (before, rest) = source.split_line(place.line, place.column)?;
    let name = rest.split(|c: char| !c.is_alphanumeric() && !"_$#".contains(c)).next()?;
    before.ends_with('.').then_some(name)
}
