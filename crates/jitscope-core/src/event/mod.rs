//! Everything a VM can report.
//!
//! Events borrow their data, so building one allocates nothing. Each type has a `new` for the
//! fields it needs and a setter for each of the others; later releases may add fields and variants.
//!
//! ```
//! use jitscope::event::*;
//!
//! let function = Function::new(FunctionId(1), "add").script("math.toy").line(3);
//! let positions = [Position::new(0, SourcePoint::at_line(3))];
//! let code = Code::new(CodeAddr(0x1000), 32, CodeTag::Function, Description::Function(function))
//!     .tier(Tier::Optimized)
//!     .source(SourceInfo::new().positions(&positions));
//! assert_eq!(code.description.to_string(), "add math.toy:3");
//! ```

mod about;
mod activity;
mod code;
mod deopt;
mod function;
mod heap;
mod host;
mod ic;
mod ids;
mod macros;
mod owned;
mod process;
mod shape;
mod source;
mod source_frame;
mod tag;
mod tick;

pub use about::*;
pub use activity::*;
pub use code::*;
pub use deopt::*;
pub use function::*;
pub use heap::*;
pub use host::*;
pub use ic::*;
pub use ids::*;
pub use owned::*;
pub use process::*;
pub use shape::*;
pub use source::*;
pub use source_frame::*;
pub use tag::*;
pub use tick::*;

use crate::clock::Timestamp;

/// Something that happened in one VM instance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Which VM this is.
    Engine(Engine<'a>),
    /// Where it runs.
    Platform(Platform<'a>),
    /// Where its clock starts.
    ClockOrigin(ClockOrigin),
    /// A library is mapped.
    Library(Library<'a>),
    /// The libraries present at start-up have all been reported.
    LibrariesListed,

    /// Code was created.
    CodeCreated(Code<'a>),
    /// A native function, getter or setter was registered.
    CallbackCreated(Callback<'a>),
    /// Code moved.
    CodeMoved(CodeMove),
    /// Code is about to be freed.
    CodeDeleted(CodeDelete),
    /// A function's record moved.
    FunctionMoved(FunctionMove),
    /// A collection that may move code starts.
    MovingGcStarted,
    /// Code in a start-up snapshot was named.
    SnapshotCodeNamed(SnapshotCodeName<'a>),
    /// Code was listed.
    Disassembled(Disassembly<'a>),
    /// A function will not be optimised.
    OptimizationDisabled(OptimizationDisabled<'a>),
    /// Optimised code was given up.
    Deoptimized(Deopt<'a>),

    /// A script's text.
    Script(Script<'a>),
    /// A script's place in its file.
    ScriptDetails(ScriptDetails<'a>),
    /// A step in a script's life.
    ScriptStep(ScriptStep<'a>),
    /// A step in a function's life.
    FunctionStep(FunctionStep<'a>),
    /// The cache of compiled scripts was used.
    CompilationCache(CompilationCache<'a>),

    /// Sampling started.
    SamplingStarted(Sampling),
    /// A sample.
    Tick(Tick<'a>),
    /// The sampled thread waited.
    Waited(Wait),
    /// Samples were lost.
    TicksLost(LostTicks),
    /// The ticks that follow were taken when the VM's own log had this many bytes. It orders them
    /// against that log, for a VM that does not report its code to the dispatcher.
    LogPosition(u64),
    /// Sampling stopped.
    SamplingStopped,

    /// An inline cache missed.
    Ic(IcTransition<'a>),
    /// A feedback vector was printed.
    FeedbackDumped(FeedbackDump<'a>),
    /// A shape was created.
    ShapeCreated(ShapeCreate),
    /// A shape was derived or retired.
    ShapeChanged(ShapeChange<'a>),
    /// A shape's layout.
    ShapeDetails(ShapeDetails<'a>),
    /// A shape moved.
    ShapeMoved(ShapeMove),

    /// A timer started or stopped.
    Timer(Span<'a>),
    /// A garbage collection that pauses the program started or ended. Report concurrent work as a
    /// [`Timer`](Self::Timer).
    Gc(Span<'a>),
    /// The program read the clock.
    ClockRead(Timestamp),
    /// The ticks that follow belong to the runtime timer with this name.
    RuntimeTimer(&'a str),
    /// The VM took memory for itself.
    Allocated(Allocation<'a>),
    /// The VM gave memory back.
    Freed(Allocation<'a>),
    /// The heap's present capacity in bytes.
    HeapCapacity(u64),
    /// The bytes that the heap may still grow by.
    HeapAvailable(u64),
    /// Where the sampled thread was blocked.
    WaitSampled(WaitSample<'a>),
    /// Who allocated, and whose objects survived.
    HeapSampled(HeapSample<'a>),

    /// The event loop is being watched.
    LoopWatched(LoopWatch),
    /// The event loop has turned.
    LoopTurned(Turn),
    /// A request has come.
    RequestReceived(Request<'a>),
    /// The thread has worked for a request.
    RequestServed(RequestWork),
    /// A request was answered.
    RequestAnswered(Response),
    /// The module of this path or URL has been compiled, and has not run yet.
    ModuleCompiled(Mark<'a>),
    /// A job of this name was handed to a pool of threads.
    JobQueued(Mark<'a>),
    /// CPU time was read.
    CpuUsed(CpuUse<'a>),
    /// The events that came just before this are a storm, and no more of their kind follow.
    StormBegan(Storm<'a>),

    /// A thread was named.
    ThreadNamed(ThreadName<'a>),
    /// Which kinds of event the VM reports.
    KindsDeclared(ReportedKinds),
    /// Whose some scripts are.
    AuthorDeclared(ScriptAuthor<'a>),
    /// The VM's words for one of its own causes.
    CauseDeclared(KnownCause<'a>),
    /// The compiler gave up.
    CompileAborted(CompileAbort<'a>),
    /// Compiled code was left through a side exit.
    SideExited(SideExits<'a>),
}

impl Event<'_> {
    /// When it happened, if the event says.
    pub fn time(&self) -> Option<Timestamp> {
        match self {
            Self::CodeCreated(event) => event.time,
            Self::CallbackCreated(event) => event.time,
            Self::Deoptimized(event) => event.time,
            Self::CompileAborted(event) => event.time,
            Self::SideExited(event) => event.time,
            Self::ScriptStep(event) => event.time,
            Self::FunctionStep(event) => event.time,
            Self::CompilationCache(event) => event.time,
            Self::Tick(event) => event.time,
            Self::Waited(event) => Some(event.start),
            Self::WaitSampled(event) => event.tick.time,
            Self::HeapSampled(event) => event.time,
            Self::Ic(event) => event.time,
            Self::FeedbackDumped(event) => event.time,
            Self::ShapeCreated(event) => event.time,
            Self::ShapeChanged(event) => event.time,
            Self::ShapeDetails(event) => event.time,
            Self::ShapeMoved(event) => event.time,
            Self::Timer(event) | Self::Gc(event) => event.time,
            Self::ClockRead(time) => Some(*time),
            _ => None,
        }
    }
}

macro_rules! into_event {
    ($($variant:ident($payload:ty),)*) => {$(
        impl<'a> From<$payload> for Event<'a> {
            #[inline]
            fn from(payload: $payload) -> Self {
                Self::$variant(payload)
            }
        }
    )*};
}

into_event! {
    Engine(Engine<'a>),
    Platform(Platform<'a>),
    ClockOrigin(ClockOrigin),
    Library(Library<'a>),
    CodeCreated(Code<'a>),
    CallbackCreated(Callback<'a>),
    CodeMoved(CodeMove),
    CodeDeleted(CodeDelete),
    FunctionMoved(FunctionMove),
    SnapshotCodeNamed(SnapshotCodeName<'a>),
    Disassembled(Disassembly<'a>),
    OptimizationDisabled(OptimizationDisabled<'a>),
    Deoptimized(Deopt<'a>),
    Script(Script<'a>),
    ScriptDetails(ScriptDetails<'a>),
    ScriptStep(ScriptStep<'a>),
    FunctionStep(FunctionStep<'a>),
    CompilationCache(CompilationCache<'a>),
    SamplingStarted(Sampling),
    Tick(Tick<'a>),
    Waited(Wait),
    WaitSampled(WaitSample<'a>),
    HeapSampled(HeapSample<'a>),
    TicksLost(LostTicks),
    Ic(IcTransition<'a>),
    FeedbackDumped(FeedbackDump<'a>),
    ShapeCreated(ShapeCreate),
    ShapeChanged(ShapeChange<'a>),
    ShapeDetails(ShapeDetails<'a>),
    ShapeMoved(ShapeMove),
    LoopWatched(LoopWatch),
    LoopTurned(Turn),
    RequestReceived(Request<'a>),
    RequestServed(RequestWork),
    RequestAnswered(Response),
    CpuUsed(CpuUse<'a>),
    StormBegan(Storm<'a>),

    ThreadNamed(ThreadName<'a>),
    KindsDeclared(ReportedKinds),
    AuthorDeclared(ScriptAuthor<'a>),
    CauseDeclared(KnownCause<'a>),
    CompileAborted(CompileAbort<'a>),
    SideExited(SideExits<'a>),
}
