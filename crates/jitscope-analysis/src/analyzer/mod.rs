//! Holds every part of an analysis under way, from one isolate to the next.

mod events;
mod finish;
mod host;
mod host_events;
mod live;
mod samples;

use std::sync::Arc;
use std::time::Duration;

use jitscope::clock::Timestamp;
use jitscope::event::{CodeAddr, Location};

use crate::bailouts::Bailouts;
use crate::costs::{CostTable, Heap};
use crate::deopts::Deopts;
use crate::event_loop::USUAL_STALL;
use crate::history::History;
use crate::ics::Ics;
use crate::isolate::{
    AddressSpace, Catalog, IsolateInfo, Lookup, Pauses, Symbols, Tables, ThreadChoice, Threads,
};
use crate::knowledge::KnowledgeOf;
use crate::notation::AnyVm;
use crate::own_causes::OwnCauses;
use crate::profile::{Frames, ProfileBuilder};
use crate::program::{
    FunctionIdx, FunctionInfo, Positions, Program, ScriptIdx, ScriptMaps, SourceMaps,
};
use crate::shapes::ShapeTable;
use crate::storms::Storms;
use host::Host;
pub use live::LiveAnalyzer;

/// Builds an [`Analysis`](crate::Analysis) from events. Its memory follows the number of distinct functions, sites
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
