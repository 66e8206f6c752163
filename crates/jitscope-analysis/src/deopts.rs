//! Where optimised code was given up, and what that cost.

use std::cmp::Reverse;
use std::time::Duration;

use jitscope::event::{Deopt, DeoptKind, Tier};
use rustc_hash::FxHashMap;

use crate::cause::Cause;
use crate::history::History;
use crate::isolate::{Catalog, Compiled};
use crate::profile::{Activity, Charged};
use crate::program::{FunctionIdx, FunctionInfo, FunctionKind, Originals, Place, Program};

/// An engine reports a change within microseconds of the deopts that it causes.
const CHANGE_FOLLOWS_WITHIN: Duration = Duration::from_micros(300);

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
    /// For an aborted compilation, those of the ticks in which its lines ran the collector.
    pub gc_ticks: u64,
    /// For code that was invalidated from outside, the change that did it, if that is known.
    pub changed_at: Option<Place>,
    /// For an aborted compilation, the start of the loop that it was for.
    pub abandoned_loop: Option<Place>,
    /// What the VM says of this reason.
    pub cause: Option<&'static Cause>,
    /// Each change that came right after one of its records, and how often.
    changes: Vec<(Place, u64)>,
    /// The class, where it does not follow from the repeats.
    fixed_class: Option<DeoptClass>,
}

/// What a [`DeoptSite`] amounts to, least worrying first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DeoptClass {
    /// A step on the way to better code: entering or leaving code compiled for a running loop.
    OnStackReplacement,
    /// The engine learned something new about the function, as it does once or twice for most.
    WarmUp,
    /// Optimised code was left, and stayed valid.
    SideExit,
    /// The compiler gave up, so there was no code to lose.
    Abort,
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
    pub sites: Vec<DeoptSite>,
    index: FxHashMap<SiteKey, usize>,
    pub unoptimizable: Vec<Unoptimizable>,
    /// By function instance and site. Like `setbacks`, it is the current isolate's.
    versions_lost: FxHashMap<(u64, usize), u32>,
    setbacks: FxHashMap<FunctionIdx, Handicap>,
    /// When each function last ran unoptimised, counted in ticks.
    last_sampled: FxHashMap<FunctionIdx, u64>,
    ticks_seen: u64,
    /// The sites of the latest records, whose change is still to be reported, and when they came.
    awaiting_change: Vec<usize>,
    awaiting_since: Duration,
}

/// Place, kind and reason.
type SiteKey = (Option<Place>, Box<str>, Box<str>);

/// What made a tick slower than it had to be, as an index into one of the two lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Setback {
    Deopt(usize),
    Unoptimizable(usize),
}

/// Why a function is running below its best.
enum Handicap {
    Deopt { site: usize, lost_tier: Tier },
    Disabled(usize),
    TooBig(usize),
}

impl DeoptSite {
    pub(crate) fn new(
        place: Option<Place>,
        kind: &str,
        reason: &str,
        class: Option<DeoptClass>,
    ) -> Self {
        Self {
            place,
            inlined_at: Vec::new(),
            kind: kind.into(),
            reason: reason.into(),
            count: 0,
            repeats: 0,
            first: Duration::ZERO,
            last: Duration::ZERO,
            ticks: 0,
            gc_ticks: 0,
            changed_at: None,
            abandoned_loop: None,
            cause: None,
            changes: Vec::new(),
            fixed_class: class,
        }
    }

    pub(crate) fn add_records(&mut self, count: u64, time: Duration) {
        self.first = if self.count == 0 { time } else { self.first.min(time) };
        self.last = self.last.max(time);
        self.count = self.count.saturating_add(count);
    }

    /// The place to edit: the change that caused it, or else its own.
    pub fn marked_place(&self) -> Option<Place> {
        self.changed_at.or(self.place)
    }

    /// What it amounts to.
    pub fn class(&self) -> DeoptClass {
        match self.repeats {
            _ if let Some(class) = self.fixed_class => class,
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
        self.awaiting_change.clear();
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
            let class =
                program.notation.is_tier_up(reason).then_some(DeoptClass::OnStackReplacement);
            let site = DeoptSite::new(*place, kind, reason, class);
            self.sites.push(DeoptSite { inlined_at: places.collect(), ..site });
            self.sites.len() - 1
        });
        if let Some(time) = time {
            if program.notation.is_caused_by_a_change(deopt.kind.as_str(), deopt.reason) {
                self.await_change(index, time);
            } else if deopt.kind == DeoptKind::Lazy {
                self.note_change(self.sites[index].place, time);
            }
        }
        let site = &mut self.sites[index];
        if let Some(time) = time {
            site.add_records(1, time);
        }
        // Each frame of invalidated code adds a record as it is returned to. The first is the cause.
        if let Some(code) = code.filter(|code| !code.deoptimized) {
            code.deoptimized = true;
            let lost = self.versions_lost.entry((code.instance, index)).or_default();
            *lost += u32::from(time.is_some());
            site.repeats = site.repeats.max(*lost);
            if site.class() != DeoptClass::OnStackReplacement {
                self.setbacks
                    .insert(code.function, Handicap::Deopt { site: index, lost_tier: code.tier });
            }
        }
        index
    }

    /// Takes the place of a store or of a change of shape. Positions in code that has just been
    /// invalidated are wrong, so such code tells its place by the deopt that it returns into.
    pub fn note_change(&mut self, place: Option<Place>, now: Duration) {
        let is_prompt = now.saturating_sub(self.awaiting_since) <= CHANGE_FOLLOWS_WITHIN;
        for index in self.awaiting_change.drain(..) {
            let (changes, Some(place)) =
                (&mut self.sites[index].changes, place.filter(|_| is_prompt))
            else {
                continue;
            };
            match changes.iter_mut().find(|(known, _)| *known == place) {
                Some((_, count)) => *count += 1,
                None => changes.push((place, 1)),
            }
        }
    }

    pub fn awaits_change(&self) -> bool {
        !self.awaiting_change.is_empty()
    }

    fn await_change(&mut self, site: usize, now: Duration) {
        if now.saturating_sub(self.awaiting_since) > CHANGE_FOLLOWS_WITHIN {
            self.awaiting_change.clear();
        }
        self.awaiting_change.push(site);
        self.awaiting_since = now;
    }

    /// One change often invalidates several functions, and one edit mends them all.
    pub fn first_with_same_change(&self, setback: Setback) -> Setback {
        let Setback::Deopt(index) = setback else { return setback };
        let first = self.sites[index]
            .changed_at
            .and_then(|change| self.sites.iter().position(|site| site.changed_at == Some(change)));
        Setback::Deopt(first.unwrap_or(index))
    }

    pub fn code_created(&mut self, code: &Compiled) {
        if code.tier >= Tier::MidTier
            && let Some(Handicap::Deopt { lost_tier, .. }) = self.setbacks.get(&code.function)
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
        self.setbacks.insert(function, Handicap::Disabled(index));
    }

    /// An engine may pass over a big function without a word.
    pub fn bytecode_created(&mut self, function: FunctionIdx, size: u32, program: &Program) {
        if let Some((_, reason)) = program.notation.bytecode_limit().filter(|it| size > it.0) {
            let index = self.unoptimizable_index(function, reason);
            self.setbacks.insert(function, Handicap::TooBig(index));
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
    pub fn charge(&mut self, tick: &Charged) -> Option<Setback> {
        let counts = matches!(tick.activity, Activity::Js | Activity::Compiling);
        let owner = tick.owner.filter(|_| counts && tick.owner_is_sure)?;
        if owner.tier < Tier::MidTier {
            self.ticks_seen += 1;
            self.last_sampled.insert(owner.outer, self.ticks_seen);
        }
        let setback = match *self.setbacks.get(&owner.outer)? {
            Handicap::Deopt { site, lost_tier } if owner.tier < lost_tier => Setback::Deopt(site),
            Handicap::Disabled(index) if owner.tier < Tier::MidTier => {
                Setback::Unoptimizable(index)
            }
            // Big code that never left the interpreter ran too seldom to be optimised anyway.
            Handicap::TooBig(index) if owner.tier == Tier::Baseline => {
                Setback::Unoptimizable(index)
            }
            _ => return None,
        };
        match setback {
            Setback::Deopt(site) => self.sites[site].ticks += 1,
            Setback::Unoptimizable(index) => self.unoptimizable[index].ticks += 1,
        }
        Some(setback)
    }

    /// Drops what did not count and puts the costliest first. Returns each setback's new number.
    pub fn finish(
        &mut self,
        program: &Program,
        history: Option<&mut History>,
    ) -> impl Fn(Setback) -> Setback + use<> {
        for site in &mut self.sites {
            let commonest = site.changes.iter().max_by_key(|(_, count)| *count);
            let is_editable = |place: Place| program.origin_of(place.function).is_editable();
            let trusted = commonest.filter(|it| it.1 * 2 >= site.count && is_editable(it.0));
            site.changed_at = trusted.map(|(place, _)| *place);
        }
        let sites = arrange(
            &mut self.sites,
            |site| site.count > 0 || site.ticks > 0,
            |site| Reverse((site.ticks, site.class(), site.count)),
        );
        let functions = arrange(
            &mut self.unoptimizable,
            |function| function.ticks > 0 || !is_too_big(&function.reason, program),
            |function| Reverse(function.ticks),
        );
        history.into_iter().for_each(|history| history.renumber_deopts(&sites));
        move |setback| match setback {
            Setback::Deopt(index) => Setback::Deopt(sites[index]),
            Setback::Unoptimizable(index) => Setback::Unoptimizable(functions[index]),
        }
    }

    pub fn move_places(&mut self, originals: &mut Originals<'_>) {
        for site in &mut self.sites {
            originals.move_place(&mut site.place);
            originals.move_place(&mut site.changed_at);
            originals.move_place(&mut site.abandoned_loop);
            site.inlined_at.iter_mut().for_each(|call| *call = originals.place(*call));
        }
    }
}

/// Filters and sorts a list. Returns the new index of each item that it kept, by the old one.
fn arrange<T, K: Ord>(
    list: &mut Vec<T>,
    keeps: impl Fn(&T) -> bool,
    key: impl Fn(&T) -> K,
) -> Vec<usize> {
    let mut new_index = vec![0; list.len()];
    let mut numbered: Vec<_> = list.drain(..).enumerate().filter(|(_, item)| keeps(item)).collect();
    numbered.sort_by_key(|(_, item)| key(item));
    numbered.iter().enumerate().for_each(|(new, (old, _))| new_index[*old] = new);
    list.extend(numbered.into_iter().map(|(_, item)| item));
    new_index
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
