//! The rules that turn a tick into a stack. The analysis, live timelines and DevTools all follow
//! them, and differ only in how much they know of each address.

use crate::event::{Code, CodeAddr, CodeTag, Description, Tick, VmState};
use crate::source_table::AddrKind;

/// What the rules need to know of an address that has been looked up.
pub trait StackFrame: Clone {
    /// What sort of code it is.
    fn kind(&self) -> FrameKind;
    /// Whether both lie in one function.
    fn is_in_function_of(&self, other: &Self) -> bool;
}

/// The sorts of code that a stack treats differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    /// A function of the program.
    Program,
    /// Part of the interpreter, whose time belongs to the function being interpreted.
    Interpreter,
    /// A stub that only passes a call on.
    Glue,
    /// Any other code of the VM, and native code.
    Other,
}

/// The innermost frames of a tick, which are not among its return addresses.
#[derive(Clone, Copy, Debug)]
pub struct StackTop<F> {
    /// The code that was running.
    pub leaf: Option<F>,
    /// The embedder's callback, unless it shows among the native frames.
    pub callback: Option<F>,
    /// The function that called code which has no frame of its own.
    pub frameless_caller: Option<F>,
}

/// Which of a tick's return addresses its stack keeps, counting from the outermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callers {
    /// The stack starts at the root.
    None,
    /// Those up to the program's innermost function, if there is one.
    UpToProgram,
    /// All of them.
    All,
}

/// One line of a stack.
#[derive(Clone, Copy, Debug)]
pub enum StackEntry<F> {
    /// Code, which may hold inlined calls.
    Frame(F),
    /// Time that belongs to no code.
    Heading(Heading),
}

/// A line of a stack that is no code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heading {
    /// The thread was waiting.
    Idle,
    /// The VM was writing its log.
    Logging,
    /// The VM was collecting garbage.
    GarbageCollector,
    /// The running instruction lies in no known code.
    Unresolved,
}

impl Heading {
    /// DevTools knows the names for idle time and garbage collection.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Idle => "(idle)",
            Self::Logging => "(logging)",
            Self::GarbageCollector => "(garbage collector)",
            Self::Unresolved => "(unresolved)",
        }
    }
}

impl FrameKind {
    /// What the event alone says of reported code.
    pub fn of(code: &Code<'_>) -> Self {
        use CodeTag::{BytecodeHandler, Eval, Function, Js, LazyCompile, Script};
        match (code.description, code.tag) {
            (Description::Function(_), _) => Self::Program,
            (_, Function | LazyCompile | Js | Script | Eval) => Self::Program,
            (_, BytecodeHandler) => Self::Interpreter,
            _ => Self::Other,
        }
    }

    /// Whether a return address in such code gets a line of its own.
    pub fn shows_as_caller(self) -> bool {
        matches!(self, Self::Program | Self::Other)
    }
}

impl<F: StackFrame> StackTop<F> {
    /// `callers` are the tick's return addresses that could be looked up, innermost first.
    #[inline]
    pub fn of(
        tick: &Tick<'_>,
        callers: impl Iterator<Item = F>,
        mut look_up: impl FnMut(CodeAddr, AddrKind) -> Option<F>,
    ) -> Self {
        let is_program = |frame: &F| frame.kind() == FrameKind::Program;
        let leaf = look_up(tick.pc, AddrKind::Running);
        let mut native_frames =
            leaf.clone().into_iter().chain(callers).take_while(|it| !is_program(it));
        let callback = (tick.callback)
            .and_then(|entry| look_up(entry, AddrKind::Running))
            .filter(|callback| !native_frames.any(|frame| frame.is_in_function_of(callback)));
        // The word is a return address only while the running code has no frame of its own.
        let frameless_caller = (tick.top_of_stack)
            .filter(|word| {
                !leaf.as_ref().is_some_and(is_program) && tick.frames.first() != Some(word)
            })
            .and_then(|word| look_up(word, AddrKind::Return))
            .filter(is_program);
        Self { leaf, callback, frameless_caller }
    }

    /// The callers that the stack keeps, and the lines that follow them, outermost first.
    /// `has_program_frame` says whether the program has a function anywhere in the tick.
    #[inline]
    pub fn layout(
        self,
        state: VmState,
        has_program_frame: bool,
    ) -> (Callers, [Option<StackEntry<F>>; 3]) {
        let alone = |heading| (Callers::None, [None, None, Some(StackEntry::Heading(heading))]);
        let caller = self.frameless_caller.map(StackEntry::Frame);
        let leaf_is_program = self.leaf.as_ref().is_some_and(|it| it.kind() == FrameKind::Program);
        let leaf = match self.leaf {
            None => Some(StackEntry::Heading(Heading::Unresolved)),
            Some(leaf) if leaf.kind() == FrameKind::Interpreter && has_program_frame => None,
            Some(leaf) => Some(StackEntry::Frame(leaf)),
        };
        match state {
            // Neither is the fault of whatever happened to be on the stack.
            VmState::Logging => alone(Heading::Logging),
            VmState::Idle | VmState::IdleExternal | VmState::AtomicsWait => alone(Heading::Idle),
            // A collection sits under the function that it interrupted, or else under the root.
            VmState::Gc if leaf_is_program => {
                (Callers::All, [leaf, Some(StackEntry::Heading(Heading::GarbageCollector)), None])
            }
            VmState::Gc => {
                let callers = if caller.is_some() { Callers::All } else { Callers::UpToProgram };
                (callers, [caller, Some(StackEntry::Heading(Heading::GarbageCollector)), leaf])
            }
            _ => (Callers::All, [caller, self.callback.map(StackEntry::Frame), leaf]),
        }
    }
}
