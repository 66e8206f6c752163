//! Events in; a profile, inline-cache sites, deopts and findings out.
//!
//! An [`Analyzer`] takes the events of one isolate after another and merges them by function. As a
//! [`LiveAnalyzer`] it listens to a running VM. It knows no engine: what an engine's names mean,
//! and what to advise its users, comes from a [`Knowledge`].
//!
//! ```
//! use std::sync::Arc;
//! use jitscope::{Dispatcher, event::*};
//! use jitscope_analysis::{Analyzer, Charge, LiveAnalyzer};
//!
//! let dispatcher = Dispatcher::new();
//! let analyzer = Arc::new(LiveAnalyzer::new(Analyzer::default()));
//! dispatcher.add(analyzer.clone());
//!
//! let function = Description::Function(Function::new(FunctionId(1), "hot").script("a.js"));
//! dispatcher.emit(|| Code::new(CodeAddr(0x100), 64, CodeTag::Function, function));
//! dispatcher.emit(|| Tick::new(CodeAddr(0x108), VmState::Js));
//!
//! let analysis = analyzer.finish();
//! let hottest = &analysis.profile.functions(&analysis.program, Charge::Itself)[0];
//! assert_eq!((&*analysis.program[hottest.key].name, hottest.self_ticks), ("hot", 1));
//! ```
#![forbid(unsafe_code)]

mod analyzer;
mod bailouts;
mod cause;
mod costs;
mod cpu;
mod deopts;
mod entry;
mod event_loop;
mod findings;
mod helper_work;
mod history;
mod ics;
mod isolate;
mod knowledge;
mod loading;
mod notation;
mod own_causes;
mod profile;
mod program;
mod role;
pub mod script_path;
mod shapes;
mod spans;
mod storm_kind;
mod storms;

pub use analyzer::{Analyzer, IsolateStart, LiveAnalyzer, TimeRange};
pub use cause::{Cause, FindingKind, FixScope, Verdict};
pub use costs::{Bytes, Cost};
pub use cpu::{CpuTimes, HelperTime};
pub use deopts::{DeoptClass, DeoptSite, Unoptimizable};
pub use entry::Entry;
pub use event_loop::{EventLoops, MAX_STALLS, Route, Split, Stall, TurnClass, USUAL_STALL};
pub use findings::{
    CausePlace, CauseTotal, Expense, Finding, FindingPlace, IcBond, IcGroup, MIN_SHARE, MIN_TICKS,
    PlacePrecision, Subject,
};
pub use helper_work::{HelperKind, HelperWork};
pub use history::{Blame, CodeVersion, History, Sample, Timeline};
pub use ics::{Diagnosis, IcSite, Precision, StateChange};
pub use isolate::{IsolateInfo, Lookup, NativeLibrary, Symbols, ThreadChoice};
pub use knowledge::{Advice, Evidence, Knowledge, KnowledgeOf, Vocabulary};
pub use loading::{CostlyImport, ImportEdge, LoadStep, LoadTimes, Module, Stage};
pub use notation::{AnyVm, DictionaryCause, Notation, Origin, Step};
pub use profile::{
    Activity, CallNode, CallTree, Charge, LineTicks, Profile, Row, StackIdx, TickCounts, TreeRow,
};
pub use program::{
    FunctionIdx, FunctionInfo, FunctionKind, Place, Program, ScriptIdx, ScriptInfo, ScriptPlace,
    SourceMap, SourceMaps, SourceText, trailing_directive,
};
pub use role::{Access, Role};
pub use shapes::{Shape, ShapeProperty, ShapeStep};
pub use spans::{MAX_SPANS, Span, SpanCollector, SpanKind, Spans};
pub use storm_kind::StormKind;

/// All that was learned from a run. Every list is complete and costliest first.
#[derive(Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// What is known of the engine. A run that mixes engines gets [`AnyVm`].
    pub knowledge: &'static dyn Knowledge,
    /// The isolates, in the order they were read.
    pub isolates: Vec<IsolateInfo>,
    /// The scripts and functions that the other fields refer to.
    pub program: Program,
    /// Where the ticks went.
    pub profile: Profile,
    /// Every inline cache that missed or was sampled.
    pub ics: Vec<IcSite>,
    /// Those among them that one fix serves.
    pub ic_groups: Vec<IcGroup>,
    /// Every place where optimised code was given up.
    pub deopts: Vec<DeoptSite>,
    /// The functions that the VM will not optimise.
    pub unoptimizable: Vec<Unoptimizable>,
    /// What the findings that have a [`Cause`] are about.
    pub expenses: Vec<Expense>,
    /// Every tick once, by its cause.
    pub causes: Vec<CauseTotal>,
    /// The time of each cause that can be a finding, in each function, however little it is.
    pub cause_places: Vec<CausePlace>,
    /// The functions of the user and of packages. Their self ticks include all the time that they
    /// caused in the engine and the runtime.
    pub owners: Vec<Row<FunctionIdx>>,
    /// What is worth fixing.
    pub findings: Vec<Finding>,
    /// What the event loops did.
    pub event_loops: EventLoops,
    /// The modules of each thread, as trees.
    pub modules: Vec<Module>,
    /// The user's imports that took a noticeable time.
    pub imports: Vec<CostlyImport>,
    /// The CPU time of whole processes, and of the threads that are not sampled.
    pub cpu: CpuTimes,
    /// What happened when, if the analyzer was [asked to keep it](Analyzer::with_history).
    pub history: Option<History>,
}
