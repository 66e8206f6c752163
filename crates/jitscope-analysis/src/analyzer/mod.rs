//! Hands each event to the part that it concerns.

mod host;
mod host_events;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jitscope::clock::Timestamp;
use jitscope::event::{Code, CodeAddr, Location, Tick, Tier, VmState, WaitSample};
use jitscope::{Event, Listener, ListenerError};

use crate::bailouts::Bailouts;
use crate::costs::{Bytes, CostTable, Heap, Thread};
use crate::deopts::Deopts;
use crate::event_loop::{Sampled, USUAL_STALL};
use crate::findings::{Findings, Scale, USUAL_INTERVAL};
use crate::history::History;
use crate::ics::Ics;
use crate::isolate::{
    AddrKind, AddressSpace, Catalog, IsolateInfo, Lookup, Pauses, Resolved, Symbols, Tables,
    ThreadChoice, Threads,
};
use crate::knowledge::{Evidence, Knowledge, KnowledgeOf};
use crate::notation::AnyVm;
use crate::own_causes::OwnCauses;
use crate::profile::{Activity, Frames, ProfileBuilder};
use crate::program::{
    FunctionIdx, FunctionInfo, Originals, Place, Positions, Program, ScriptIdx, ScriptMaps,
    SourceMaps,
};
use crate::role::Role;
use crate::shapes::ShapeTable;
use crate::storm_kind::StormKind;
use crate::storms::Storms;
use crate::{Analysis, costs, findings, loading};
use host::Host;

/// Only damage gives a longer one. Ticks are multiplied by it.
const MAX_INTERVAL: Duration = Duration::from_secs(60);
/// Only damage gives a time past a century. Reports add times up as numbers of nanoseconds.
const MAX_ELAPSED: Duration = Duration::from_hours(100 * 366 * 24);

/// Builds an [`Analysis`] from events. Its memory follows the number of distinct functions, sites
/// and stacks, not the number of events.
pub struct Analyzer {
    range: TimeRange,
    threads: ThreadChoice,
    knowledge_of: KnowledgeOf,
    tables: Tables,
    profile: ProfileBuilder,
    ics: Ics,
    deopts: Deopts,
    bailouts: Bailouts,
    own_causes: OwnCauses,
    costs: CostTable,
    heap: Heap,
    host: Host,
    storms: Storms,
    history: Option<History>,
    /// Where to look for the map of each script of the finished isolates.
    source_maps: Vec<(ScriptIdx, Arc<dyn SourceMaps>)>,
    maps: ScriptMaps,
    finished_isolates: Vec<IsolateInfo>,
    isolate: Option<Isolate>,
}

/// An [`Analyzer`] that can join a [`Dispatcher`](jitscope::Dispatcher).
pub struct LiveAnalyzer(Mutex<Analyzer>);

/// The part of a run to look at, from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeRange {
    /// Inclusive.
    pub from: Option<Duration>,
    /// Inclusive.
    pub to: Option<Duration>,
}

/// What is known of an isolate apart from its events.
#[derive(Clone, Default)]
pub struct IsolateStart {
    /// Its process.
    pub pid: Option<u32>,
    /// When its timestamps start, from the start of the run.
    pub start: Duration,
    /// Without these, native code is known only by its library.
    pub symbols: Option<Arc<dyn Symbols>>,
    /// Without these, places are those of the code that ran.
    pub source_maps: Option<Arc<dyn SourceMaps>>,
}

#[derive(Default)]
struct Isolate {
    info: IsolateInfo,
    catalog: Catalog,
    space: AddressSpace,
    shapes: ShapeTable,
    threads: Threads,
    pauses: Pauses,
    source_maps: Option<Arc<dyn SourceMaps>>,
    scripts_before: usize,
    /// The latest time that an event gave.
    clock: Timestamp,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::new(TimeRange::default(), |_| &AnyVm)
    }
}

impl Analyzer {
    /// An analyzer that counts what happens within `range`.
    pub fn new(range: TimeRange, knowledge_of: KnowledgeOf) -> Self {
        Self {
            range,
            threads: ThreadChoice::All,
            knowledge_of,
            tables: Tables {
                program: Program::new(knowledge_of(None)),
                frames: Frames::default(),
                positions: Positions::default(),
                symbols: None,
            },
            profile: ProfileBuilder::default(),
            ics: Ics::default(),
            deopts: Deopts::default(),
            bailouts: Bailouts::default(),
            own_causes: OwnCauses::default(),
            costs: CostTable::default(),
            heap: Heap::default(),
            host: Host::new(USUAL_STALL),
            storms: Storms::default(),
            history: None,
            source_maps: Vec::new(),
            maps: ScriptMaps::default(),
            finished_isolates: Vec::new(),
            isolate: None,
        }
    }

    /// Says whether to keep a [`History`] too. Call it before the first event.
    pub fn with_history(self, wanted: bool) -> Self {
        Self { history: wanted.then(History::default), ..self }
    }

    /// Says which threads count. Call it before the first event.
    pub fn with_threads(self, threads: ThreadChoice) -> Self {
        Self { threads, ..self }
    }

    /// Says which turns of an event loop are stalls. Call it before the first event.
    pub fn with_least_stall(self, least: Duration) -> Self {
        Self { host: Host::new(least), ..self }
    }

    /// Says that the events that follow come from another isolate.
    pub fn start_isolate(
        &mut self,
        IsolateStart { pid, start, symbols, source_maps }: IsolateStart,
    ) {
        self.end_isolate();
        self.history.iter_mut().for_each(History::start_isolate);
        self.tables.symbols = symbols;
        self.tables.program.notation = (self.knowledge_of)(None);
        self.tables.program.authors.clear();
        let threads = Threads::new(self.threads.clone(), self.finished_isolates.len());
        let info = IsolateInfo { pid, start, ..IsolateInfo::default() };
        let scripts_before = self.tables.program.scripts().count();
        self.isolate =
            Some(Isolate { info, threads, source_maps, scripts_before, ..Isolate::default() });
    }

    /// Takes the next event.
    pub fn handle(&mut self, event: &Event<'_>) {
        let Some(isolate) = &mut self.isolate else {
            self.start_isolate(IsolateStart::default());
            return self.handle(event);
        };
        // Release 0.1.0 gave the shapes that its addon describes the time of another clock.
        let time = event.time().filter(|_| !matches!(event, Event::ShapeDetails(_)));
        isolate.clock = time.unwrap_or(isolate.clock);
        let elapsed = Duration::from_micros(isolate.clock.0).min(MAX_ELAPSED);
        isolate.info.duration = isolate.info.duration.max(elapsed);
        let now = isolate.info.start + elapsed;
        let past_range = self.range.to.is_some_and(|to| now > to);
        let thread = thread_of(event).map(|id| isolate.threads.seen(id, now));
        if let (Event::Tick(_), Some(thread)) = (event, thread) {
            isolate.pauses.note_running(thread, now);
        }
        let is_chosen = isolate.threads.counts(thread);
        let time_in_range =
            (is_chosen && !past_range && self.range.from.is_none_or(|from| now >= from))
                .then_some(now);
        let thread = thread.unwrap_or(0);
        let (info, program) = (&mut isolate.info, &mut self.tables.program);
        match event {
            Event::Tick(tick) if time_in_range.is_some() => self.tick(tick, thread, now),
            Event::WaitSampled(sample) if time_in_range.is_some() => self.wait(sample, thread, now),
            Event::HeapSampled(sample) if time_in_range.is_some() => {
                let stack =
                    sample.stack.iter().filter_map(|it| isolate.catalog.function_at(it, program));
                let bytes = Bytes { allocated: sample.allocated, survived: sample.survived };
                self.heap.add(stack, bytes, program);
            }
            Event::Engine(engine) => {
                info.engine = Some((engine.name.into(), engine.version.into()));
                program.notation = (self.knowledge_of)(Some(engine.name));
            }
            Event::ThreadNamed(named) => isolate.threads.add_name(named),
            Event::KindsDeclared(kinds) => info.kinds = *kinds,
            Event::AuthorDeclared(scripts) => program.add_author(scripts),
            Event::CauseDeclared(cause) => self.own_causes.add(cause),
            Event::CompileAborted(abort) if !past_range => {
                info.has_deopts = true;
                self.bailouts.add_abort(abort, time_in_range, &mut isolate.catalog, program);
            }
            Event::SideExited(exits) if !past_range => {
                info.has_deopts = true;
                self.bailouts.add_exits(exits, time_in_range, &mut isolate.catalog, program);
            }
            Event::Gc(span) if !program.notation.explains_collections() => {
                info.kinds.collections = true;
                isolate.pauses.add(span.phase, now);
            }
            Event::Library(library) => isolate.space.add_library(library),
            Event::Script(script) => {
                info.has_sources = true;
                isolate.catalog.add_script(script, program);
            }
            Event::CodeCreated(code) => self.code(code, now),
            Event::CallbackCreated(callback) => self.code(&callback.as_code(), now),
            Event::CodeMoved(moved) => isolate.space.relocate(moved),
            Event::CodeDeleted(deleted) => isolate.space.remove(deleted.addr),
            Event::FunctionMoved(moved) => isolate.catalog.move_function(moved),
            Event::OptimizationDisabled(disabled) => {
                self.deopts.disable(disabled.function, disabled.reason, &isolate.catalog, program);
            }
            Event::Deoptimized(deopt) => {
                info.has_deopts = true;
                if !past_range {
                    let code = isolate.space.code_mut(deopt.code);
                    let version = code.as_ref().map(|code| code.version);
                    let site =
                        self.deopts.add(deopt, time_in_range, code, &mut isolate.catalog, program);
                    if let Some((history, now)) = self.history.as_mut().zip(time_in_range) {
                        history.add_deopt(site, version, now);
                    }
                }
            }
            Event::SamplingStarted(sampling) => {
                info.interval = Some(sampling.interval).filter(|it| *it <= MAX_INTERVAL);
                (info.call_sites, info.wait_stacks) = (sampling.call_sites, sampling.wait_stacks);
                isolate.pauses.is_sampling = true;
            }
            Event::SamplingStopped => isolate.pauses.is_sampling = false,
            Event::Waited(wait) => {
                let end = now.saturating_add(wait.duration);
                let (from, to) = (self.range.from.unwrap_or(now), self.range.to.unwrap_or(end));
                let waiter = isolate.threads.get(thread);
                waiter.waited =
                    waiter.waited.saturating_add(end.min(to).saturating_sub(now.max(from)));
                waiter.last_seen = waiter.last_seen.max(end);
                info.duration = info.duration.max(end - info.start);
                self.host.ledger.add_idle_time(now, wait.duration);
            }
            Event::TicksLost(lost) => info.lost_ticks = info.lost_ticks.saturating_add(lost.count),
            Event::Ic(ic) => {
                info.has_ics = true;
                if !past_range {
                    let code = isolate.program_code_at(ic.pc, &mut self.tables);
                    self.storms.note(StormKind::Misses, code, ic.line);
                    if self.deopts.awaits_change() && ic.kind.as_str().contains("Store") {
                        let place =
                            code.and_then(|it| it.place(ic.line, ic.column, &self.tables.program));
                        isolate.report_change(Some(ic.pc), place, now, &mut self.deopts);
                    }
                    let shape = ic.shape.map(|shape| isolate.shapes.get(shape));
                    self.ics.add(
                        ic,
                        now,
                        time_in_range.is_some(),
                        code,
                        shape,
                        &self.tables.program,
                    );
                }
            }
            Event::ShapeCreated(created) => {
                info.has_shapes = true;
                isolate.shapes.create(created.shape, info.has_sources);
            }
            Event::ShapeChanged(change) => {
                info.has_shapes = true;
                let code = change.pc.and_then(|pc| isolate.program_code_at(pc, &mut self.tables));
                self.storms.note(StormKind::Shapes, code, change.line);
                let place =
                    code.and_then(|it| it.place(change.line, change.column, &self.tables.program));
                if self.deopts.awaits_change() {
                    isolate.report_change(change.pc, place, now, &mut self.deopts);
                }
                isolate.shapes.change(change, place, self.tables.program.notation);
            }
            Event::ShapeDetails(details) => isolate.shapes.describe(details, program.notation),
            Event::ShapeMoved(moved) => isolate.shapes.relocate(moved),
            _ if is_chosen => self.handle_host(event),
            _ => {}
        }
        if let Some((history, isolate)) = self.history.as_mut().zip(self.isolate.as_mut()) {
            isolate.space.gone.drain(..).for_each(|version| history.end_code(version, now));
        }
    }

    /// What lies at each address, as of the latest event. It needs a [history](Self::with_history).
    pub fn lookup(&mut self) -> Lookup<'_> {
        debug_assert!(self.history.is_some(), "only a history numbers the code");
        if self.isolate.is_none() {
            self.start_isolate(IsolateStart::default());
        }
        Lookup(&self.isolate.get_or_insert_default().space)
    }

    /// The scripts and functions so far, as they ran.
    pub fn program(&self) -> &Program {
        &self.tables.program
    }

    /// The functions on the stack of the latest tick, innermost first.
    pub fn latest_stack(&self) -> impl Iterator<Item = FunctionIdx> {
        self.profile.latest_stack(&self.tables.frames)
    }

    /// The function that the code at `addr` was compiled for.
    pub fn function_at(&mut self, addr: CodeAddr) -> Option<FunctionIdx> {
        Some(self.isolate.as_mut()?.space.code_mut(addr)?.function)
    }

    /// What the analysis will make of a function through its source map, if it has one.
    pub fn original_function(&mut self, function: FunctionIdx) -> Option<FunctionInfo> {
        let (finder, program) =
            (self.isolate.as_ref()?.source_maps.as_ref()?, &mut self.tables.program);
        self.maps.load(program[function].script?, &**finder, program);
        self.maps.function(&program[function])
    }

    /// The same for a location in a script whose code has been reported: its file, line and column.
    pub fn original_location(&mut self, at: &Location<'_>) -> Option<(ScriptIdx, u32, u32)> {
        let (isolate, program) = (self.isolate.as_mut()?, &mut self.tables.program);
        let script = isolate.catalog.script_named(at.script, program);
        self.maps.load(script, &**isolate.source_maps.as_ref()?, program);
        self.maps.position(script, at.line, at.column)
    }

    /// Ends the analysis.
    pub fn finish(mut self) -> Analysis {
        self.end_isolate();
        let knowledge = self.common_knowledge();
        let Tables { mut program, frames, positions, .. } = self.tables;
        program.notation = knowledge;
        let call_sites =
            self.finished_isolates.iter().all(|info| info.call_sites || info.ticks == 0);
        for (script, finder) in &self.source_maps {
            self.maps.load(*script, &**finder, &mut program);
        }
        let (mut modules, mut charges) = (Vec::new(), Vec::new());
        for (index, ledger) in &self.host.finished_ledgers {
            let (first, isolate) = (modules.len(), &mut self.finished_isolates[*index]);
            charges.extend(ledger.settle(
                *index,
                &mut modules,
                &positions,
                &mut program,
                |modules, program| knowledge.imports(modules, program),
            ));
            let times = modules[first..].iter().map(|it| it.start_up_time(isolate.loaded_at));
            let has_entry = modules[first..].iter().any(|it| it.imported_at.is_none());
            isolate.start_up =
                has_entry.then(|| times.fold(Duration::ZERO, Duration::saturating_add));
        }
        let mut originals = Originals::new(&mut program, self.maps);
        let profile = self.profile.finish(frames, call_sites, &mut originals);
        let (mut ics, site_indexes) = self.ics.finish(&mut originals, &profile);
        let (ran, isolates, mut deopts) =
            (&*originals.program, self.finished_isolates, self.deopts);
        let mut costs = self.costs.finish(&positions, ran, &site_indexes);
        self.bailouts.charge(&mut costs, &mut deopts.sites);
        self.own_causes.explain(&mut deopts.sites);
        let renumber = deopts.finish(ran, self.history.as_mut());
        costs.iter_mut().for_each(|cost| cost.setback = cost.setback.map(&renumber));
        let mut imports =
            loading::single_out_imports(&modules, &charges, &mut costs, ran, |cost| {
                let is_slow = cost.site.is_some_and(|site| ics[site].diagnosis.is_some());
                cost.activity == Activity::Gc || cost.setback.is_some() || is_slow
            });
        self.heap.divide(&mut costs, ran);

        let evidence = Evidence {
            program: ran,
            costs: &costs,
            sites: &ics,
            isolates: &isolates,
            modules: &modules,
            imports: &imports,
        };
        let mut verdicts = knowledge.diagnose(&evidence);
        self.own_causes.diagnose(&costs, &mut verdicts, ran);
        if isolates
            .iter()
            .any(|it| it.call_sites && it.ticks > 0 && (!it.has_ics || it.has_lost_misses))
        {
            findings::infer_sites(&mut ics, &costs, ran, knowledge);
        }
        self.storms.explain(&costs, &mut verdicts, |site| ics[site].diagnosis.is_some());
        findings::settle_sites(&mut ics, &costs, &mut verdicts, |site| {
            knowledge.site_fix(site, ran)
        });
        let scale = Scale::new(&profile.ticks, &isolates, self.range.from, self.range.to);
        let mut findings = Findings::new(&costs, verdicts, &ics, &deopts, &scale, ran);
        if !knowledge.explains_collections() {
            findings.add_collections(self.own_causes.collection, &scale);
        }
        self.storms.mark(&mut findings);
        self.history.iter_mut().for_each(|history| findings.blame_ticks(history, &costs, &ics));
        for (cost, judgement) in costs.iter().zip(&findings.judgements) {
            cost.import
                .into_iter()
                .for_each(|it| imports[it].verdict = Some(judgement.verdict.clone()));
        }
        let (mut event_loops, stalls) = self.host.loops.finish(scale.interval);
        let stalls = stalls.into_iter();
        event_loops.stalls = stalls
            .map(|it| it.explain(&costs, &findings.judgements, &profile, &mut originals))
            .collect();
        let cpu = self.host.cpu.finish(&isolates, &positions, &mut originals);
        modules.iter_mut().for_each(|module| originals.move_place(&mut module.imported_at));
        findings.move_places(&mut originals);
        deopts.move_places(&mut originals);
        originals.finish();
        Analysis {
            knowledge,
            isolates,
            program,
            profile,
            ics,
            ic_groups: findings.ic_groups,
            deopts: deopts.sites,
            unoptimizable: deopts.unoptimizable,
            expenses: findings.expenses,
            causes: findings.causes,
            cause_places: findings.cause_places,
            owners: costs::owners(&costs),
            findings: findings.list,
            event_loops,
            modules,
            imports,
            cpu,
            history: self.history,
        }
    }

    fn common_knowledge(&self) -> &'static dyn Knowledge {
        let engines = self.finished_isolates.iter().map(|info| info.engine.as_ref());
        let mut all = engines.map(|engine| (self.knowledge_of)(engine.map(|(name, _)| &**name)));
        let first = all.next().unwrap_or((self.knowledge_of)(None));
        if all.all(|other| other.vocabulary() == first.vocabulary()) { first } else { &AnyVm }
    }

    fn tick(&mut self, tick: &Tick<'_>, thread: usize, now: Duration) {
        let Isolate { info, space, threads, pauses, .. } = self.isolate.get_or_insert_default();
        threads.get(thread).ticks += 1;
        let tick = &mut { *tick };
        tick.state = pauses.state_of(tick.state, now);
        info.lost_ticks = info.lost_ticks.saturating_add(tick.overflow.into());
        let charged = self.profile.add(tick, info.call_sites, space, &mut self.tables);
        let site = self.ics.time.charge(&charged, info.call_sites);
        let setback = self.deopts.charge(&charged);
        let (stack, activity) = (self.profile.stack(charged.top), charged.activity);
        let cost = self.costs.add_tick(&charged, stack, site, setback, &self.tables);
        let time = info.interval.unwrap_or(USUAL_INTERVAL);
        let sample =
            Sampled { at: now, time, cost, stack: charged.stack, activity, is_under_loader: false };
        self.host.add_sample(sample, stack.loading());
        if activity == Activity::Compiling {
            self.storms.note(StormKind::Code, charged.owner, 0);
        }
        if let Some(history) = &mut self.history {
            history.add_tick(&charged, cost.as_usize(), thread, now);
        }
    }

    /// The engine's own waits, as for its collector's threads, are not the program's doing.
    fn wait(&mut self, sample: &WaitSample<'_>, thread: usize, now: Duration) {
        let Isolate { space, .. } = self.isolate.get_or_insert_default();
        if [VmState::Js, VmState::External, VmState::AtomicsWait].contains(&sample.tick.state) {
            let top = self.profile.locate(&sample.tick, space, &mut self.tables);
            let thread = Thread(self.finished_isolates.len() + thread);
            let (stack, time, activity) =
                (self.profile.stack(top), sample.duration, Activity::Idle);
            let cost = self.costs.add_wait(stack, time, thread, &self.tables);
            let sample = Sampled {
                at: now,
                time,
                cost,
                stack: stack.callers(),
                activity,
                is_under_loader: false,
            };
            self.host.add_sample(sample, stack.loading());
        }
    }

    fn code(&mut self, code: &Code<'_>, now: Duration) {
        let isolate = self.isolate.get_or_insert_default();
        isolate.info.has_code = true;
        let mut compiled = isolate.catalog.compile(code, &mut self.tables.program);
        if let Some(history) = &mut self.history {
            compiled.version = history.add_code(code, compiled.function, now);
        }
        self.deopts.code_created(&compiled);
        if code.tier == Tier::Interpreted {
            self.deopts.bytecode_created(compiled.function, code.size, &self.tables.program);
            self.host.ledger.add_first_call(self.tables.program[compiled.function].script, now);
        }
        self.ics.time.code_created(&compiled);
        isolate.space.add(code.addr, code.size, compiled);
    }

    /// A pause stops every thread but counts once, for the one that ran last before it.
    fn add_pauses(&mut self, Isolate { info, threads, pauses, .. }: &mut Isolate) {
        let range = self.range.from.unwrap_or_default()..self.range.to.unwrap_or(Duration::MAX);
        let mut ticks = pauses.missing_ticks(info.interval.unwrap_or_default(), range);
        ticks.retain(|&(_, thread)| threads.counts(Some(thread)));
        info.pause_ticks = ticks.len() as u64;
        for (time, thread) in ticks {
            let stopped = threads.get(thread);
            (stopped.ticks, stopped.last_seen) = (stopped.ticks + 1, stopped.last_seen.max(time));
            let charged = self.profile.add_pause(&mut self.tables);
            let cost = self.costs.add_tick(
                &charged,
                self.profile.stack(charged.top),
                None,
                None,
                &self.tables,
            );
            self.history
                .iter_mut()
                .for_each(|history| history.add_tick(&charged, cost.as_usize(), thread, time));
        }
    }

    fn end_isolate(&mut self) {
        self.end_host_isolate();
        if let Some(mut isolate) = self.isolate.take() {
            isolate.shapes.end_deprecation();
            if let Some(maps) = isolate.source_maps.take() {
                let scripts = self.tables.program.scripts().skip(isolate.scripts_before);
                self.source_maps.extend(scripts.map(|script| (script, maps.clone())));
            }
            self.add_pauses(&mut isolate);
            let ticks = isolate.info.pause_ticks.try_into().unwrap_or(u32::MAX);
            let paused = isolate.info.interval.unwrap_or_default().saturating_mul(ticks);
            self.finished_isolates.extend(isolate.threads.divide(&isolate.info, paused));
            if let Some(history) = &mut self.history {
                history.end_isolate(self.finished_isolates.len(), ticks > 0);
            }
        }
        self.profile.start_isolate();
        self.ics.start_isolate();
        self.storms.start_isolate();
        self.deopts.start_isolate();
    }
}

impl Isolate {
    fn report_change(
        &mut self,
        pc: Option<CodeAddr>,
        place: Option<Place>,
        now: Duration,
        deopts: &mut Deopts,
    ) {
        if !pc.and_then(|pc| self.space.code_mut(pc)).is_some_and(|code| code.deoptimized) {
            deopts.note_change(place, now);
        }
    }

    fn program_code_at(&mut self, pc: CodeAddr, tables: &mut Tables) -> Option<Resolved> {
        self.space.resolve(pc, AddrKind::Return, tables).filter(|code| code.role == Role::Program)
    }
}

/// For an event of a sampled thread, that thread's id if it is given.
fn thread_of(event: &Event<'_>) -> Option<Option<u32>> {
    match event {
        Event::Tick(tick) | Event::WaitSampled(WaitSample { tick, .. }) => Some(tick.thread),
        Event::Waited(wait) => Some(wait.thread),
        _ => None,
    }
}

impl LiveAnalyzer {
    /// Wraps an analyzer, so that any thread can feed it.
    pub fn new(analyzer: Analyzer) -> Self {
        Self(Mutex::new(analyzer))
    }

    /// Ends the analysis, and starts an empty one.
    pub fn finish(&self) -> Analysis {
        std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)).finish()
    }
}

impl Listener for LiveAnalyzer {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        let mut analyzer = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if event.time().is_none() {
            analyzer.handle(&Event::ClockRead(Timestamp::now()));
        }
        analyzer.handle(event);
        Ok(())
    }

    fn name(&self) -> &str {
        "analysis"
    }
}
