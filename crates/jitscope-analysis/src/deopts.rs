//! Where optimised code was given up, and what that cost.

use std::cmp::Reverse;
use std::time::Duration;

use jitscope::event::{Deopt, Tier};
use rustc_hash::FxHashMap;

use crate::history::History;
use crate::isolate::{Catalog, Compiled};
use crate::profile::{Activity, Charged};
use crate::program::{FunctionIdx, FunctionInfo, FunctionKind, Originals, Place, Program};

/// The deopts at one place, for one reason.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeoptSite {
    /// Where, if that is known. Code that was invalidated from outside has its own start here.
    pub place: Option<Place>,
    /// The calls that the place was inlined at the first time, innermost first.
    pub inlined_at: Vec<Place>,
    /// Such as `deopt-eager`.
    pub kind: Box<str>,
    /// The VM's own words.
    pub reason: Box<str>,
    /// How many records.
    pub count: u64,
    /// The most compiled versions that any one function lost here.
    pub repeats: u32,
    /// When the first happened.
    pub first: Duration,
    /// When the last happened.
    pub last: Duration,
    /// The ticks that the functions then spent in lower tiers, until they were optimised again.
    pub ticks: u64,
    is_tier_up: bool,
}

/// What a [`DeoptSite`] amounts to, least worrying first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeoptClass {
    /// A step on the way to better code: entering or leaving code compiled for a running loop.
    OnStackReplacement,
    /// The engine learned something new about the function, as it does once or twice for most.
    WarmUp,
    /// One function lost three or four versions here.
    Repeated,
    /// One function lost more versions here than an inline cache has states to go through.
    Loop,
}

/// A function that the VM will not optimise.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unoptimizable {
    /// The function.
    pub function: FunctionIdx,
    /// The VM's own words.
    pub reason: Box<str>,
    /// The ticks that it spent in unoptimised code from then on.
    pub ticks: u64,
}

#[derive(Default)]
pub(crate) struct Deopts {
    sites: Vec<DeoptSite>,
    index: FxHashMap<SiteKey, usize>,
    unoptimizable: Vec<Unoptimizable>,
    /// By function instance and site. Like `setbacks`, it is the current isolate's.
    versions_lost: FxHashMap<(u64, usize), u32>,
    setbacks: FxHashMap<FunctionIdx, Setback>,
    /// When each function last ran unoptimised, counted in ticks.
    last_sampled: FxHashMap<FunctionIdx, u64>,
    ticks_seen: u64,
}

/// Place, kind and reason.
type SiteKey = (Option<Place>, Box<str>, Box<str>);

/// Why a function is running below its best.
enum Setback {
    Deopt { site: usize, lost_tier: Tier },
    Disabled(usize),
    TooBig(usize),
}

impl DeoptSite {
    /// What it amounts to.
    pub fn class(&self) -> DeoptClass {
        match self.repeats {
            _ if self.is_tier_up => DeoptClass::OnStackReplacement,
            ..3 => DeoptClass::WarmUp,
            3 | 4 => DeoptClass::Repeated,
            _ => DeoptClass::Loop,
        }
    }
}

impl Deopts {
    pub fn start_isolate(&mut self) {
        self.versions_lost.clear();
        self.setbacks.clear();
        self.last_sampled.clear();
    }

    /// `time` is `None` before the time range, where a deopt is not counted but can still cost ticks.
    /// Returns the index of its site.
    pub fn add(
        &mut self,
        deopt: &Deopt<'_>,
        time: Option<Duration>,
        code: Option<&mut Compiled>,
        catalog: &mut Catalog,
        program: &mut Program,
    ) -> usize {
        let mut places = places(deopt, code.as_deref(), catalog, program).into_iter();
        let key = (places.next(), deopt.kind.as_str().into(), deopt.reason.into());
        let index = *self.index.entry(key).or_insert_with_key(|(place, kind, reason)| {
            self.sites.push(DeoptSite {
                place: *place,
                inlined_at: places.collect(),
                kind: kind.clone(),
                reason: reason.clone(),
                count: 0,
                repeats: 0,
                first: Duration::ZERO,
                last: Duration::ZERO,
                ticks: 0,
                is_tier_up: program.notation.is_tier_up(reason),
            });
            self.sites.len() - 1
        });
        let site = &mut self.sites[index];
        if let Some(time) = time {
            site.first = if site.count == 0 { time } else { site.first.min(time) };
            site.last = site.last.max(time);
            site.count += 1;
        }
        // Each frame of invalidated code adds a record as it is returned to. The first is the cause.
        if let Some(code) = code.filter(|code| !code.deoptimized) {
            code.deoptimized = true;
            let lost = self.versions_lost.entry((code.instance, index)).or_default();
            *lost += u32::from(time.is_some());
            site.repeats = site.repeats.max(*lost);
            if site.class() != DeoptClass::OnStackReplacement {
                self.setbacks
                    .insert(code.function, Setback::Deopt { site: index, lost_tier: code.tier });
            }
        }
        index
    }

    pub fn code_created(&mut self, code: &Compiled) {
        if code.tier >= Tier::MidTier
            && let Some(Setback::Deopt { lost_tier, .. }) = self.setbacks.get(&code.function)
            && code.tier >= *lost_tier
        {
            self.setbacks.remove(&code.function);
        }
    }

    /// The VM gives only a name. It decides this for a function that is hot.
    pub fn disable(&mut self, name: &str, reason: &str, catalog: &Catalog, program: &Program) {
        if is_too_big(reason, program)
            && self.unoptimizable.iter().any(|f| *program[f.function].name == *name)
        {
            return;
        }
        let sampled = self.last_sampled.iter().filter(|(f, _)| *program[**f].name == *name);
        let hot = sampled.max_by_key(|(_, when)| **when).map(|(function, _)| *function);
        let Some(function) = hot.or_else(|| catalog.function_named(name, program)) else { return };
        let index = self.unoptimizable_index(function, reason);
        self.setbacks.insert(function, Setback::Disabled(index));
    }

    /// An engine may pass over a big function without a word.
    pub fn bytecode_created(&mut self, function: FunctionIdx, size: u32, program: &Program) {
        if let Some((_, reason)) = program.notation.bytecode_limit().filter(|it| size > it.0) {
            let index = self.unoptimizable_index(function, reason);
            self.setbacks.insert(function, Setback::TooBig(index));
        }
    }

    fn unoptimizable_index(&mut self, function: FunctionIdx, reason: &str) -> usize {
        let known = self.unoptimizable.iter().position(|known| known.function == function);
        known.unwrap_or_else(|| {
            self.unoptimizable.push(Unoptimizable { function, reason: reason.into(), ticks: 0 });
            self.unoptimizable.len() - 1
        })
    }

    /// Ticks in inline caches are left to their sites, so that no tick counts for two findings.
    pub fn charge(&mut self, tick: &Charged) {
        let counts = tick.owner_is_sure && tick.activity == Activity::Js;
        let Some(owner) = tick.owner.filter(|_| counts) else { return };
        if owner.tier < Tier::MidTier {
            self.ticks_seen += 1;
            self.last_sampled.insert(owner.outer, self.ticks_seen);
        }
        match self.setbacks.get(&owner.outer) {
            Some(&Setback::Deopt { site, lost_tier }) if owner.tier < lost_tier => {
                self.sites[site].ticks += 1
            }
            Some(&Setback::Disabled(index)) if owner.tier < Tier::MidTier => {
                self.unoptimizable[index].ticks += 1
            }
            // Big code that never left the interpreter ran too seldom to be optimised anyway.
            Some(&Setback::TooBig(index)) if owner.tier == Tier::Baseline => {
                self.unoptimizable[index].ticks += 1
            }
            _ => {}
        }
    }

    pub fn finish(
        mut self,
        originals: &mut Originals<'_>,
        history: Option<&mut History>,
    ) -> (Vec<DeoptSite>, Vec<Unoptimizable>) {
        for site in &mut self.sites {
            originals.move_place(&mut site.place);
            site.inlined_at.iter_mut().for_each(|call| *call = originals.place(*call));
        }
        let mut new_index = vec![0; self.sites.len()];
        let mut sites: Vec<_> = self.sites.into_iter().enumerate().collect();
        sites.retain(|(_, site)| site.count > 0 || site.ticks > 0);
        sites.sort_by_key(|(_, site)| Reverse((site.ticks, site.class(), site.count)));
        sites.iter().enumerate().for_each(|(new, (old, _))| new_index[*old] = new);
        if let Some(history) = history {
            history.renumber_deopts(&new_index);
        }
        self.unoptimizable.retain(|function| {
            function.ticks > 0 || !is_too_big(&function.reason, originals.program)
        });
        self.unoptimizable.sort_by_key(|function| Reverse(function.ticks));
        (sites.into_iter().map(|(_, site)| site).collect(), self.unoptimizable)
    }
}

fn is_too_big(reason: &str, program: &Program) -> bool {
    program.notation.bytecode_limit().is_some_and(|(_, words)| words == reason)
}

/// The place of a deopt, then each call that it was inlined at.
fn places(
    deopt: &Deopt<'_>,
    code: Option<&Compiled>,
    catalog: &mut Catalog,
    program: &mut Program,
) -> Vec<Place> {
    let chain: Vec<_> = code
        .into_iter()
        .flat_map(|code| code.source.chain(deopt.source.into()))
        .map(|(&function, point)| (function, point))
        .collect();
    if deopt.locations.is_empty() {
        return chain
            .iter()
            .map_while(|&(function, point)| program.place(function, point))
            .collect();
    }
    // Without source info the chain holds only the outermost function, so the two are matched
    // from the outside.
    let unknown = deopt.locations.len().saturating_sub(chain.len());
    let functions = std::iter::repeat_n(None, unknown).chain(chain.iter().map(|link| Some(link.0)));
    (deopt.locations.iter().zip(functions))
        .map(|(location, function)| {
            let scripted = function.filter(|&function| program[function].script.is_some());
            let function = scripted.unwrap_or_else(|| {
                let script = catalog.script_named(location.script, program);
                catalog
                    .function_around(script, location.line, location.column, program)
                    .unwrap_or_else(|| {
                        let unknown = FunctionInfo::named("", FunctionKind::Script);
                        program.add_function(FunctionInfo { script: Some(script), ..unknown })
                    })
            });
            Place { function, line: location.line, column: location.column }
        })
        .collect()
}
