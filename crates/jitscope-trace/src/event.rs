use jitscope_core::clock::monotonic_nanos;
use jitscope_core::internal::thread_id;

use super::Arg;

pub(super) const METADATA_CATEGORY: &str = "__metadata";
pub(super) const PROCESS_NAME: &str = "process_name";
pub(super) const THREAD_NAME: &str = "thread_name";

/// One entry of a trace. It borrows its data, and each optional field has a setter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TraceEvent<'a> {
    /// What kind of entry it is.
    pub phase: Phase,
    /// Its category group: names separated by commas.
    pub category: &'a str,
    /// What viewers call it.
    pub name: &'a str,
    /// Its arguments.
    pub args: &'a [Arg<'a>],
    /// The thread on which it happened. If this is absent, it is the calling thread.
    pub thread: Option<Thread>,
    /// When it happened, on `CLOCK_MONOTONIC`. Absent means now.
    pub time_nanos: Option<u64>,
    /// The length of a [`Phase::Complete`] event. Absent means that it has not ended.
    pub duration_nanos: Option<u64>,
    /// Ties async events together within a category and process, or flow events within a
    /// category and name. It also tells apart counters that share a name.
    pub id: Option<u64>,
    /// The VM context that the event belongs to. Viewers show it as the argument `context_id`.
    pub context_id: Option<u64>,
    /// Joins this span by arrows to the others that have this id.
    pub bind_id: Option<u64>,
    /// An arrow of [`bind_id`](Self::bind_id) arrives here.
    pub flow_in: bool,
    /// An arrow of [`bind_id`](Self::bind_id) leaves from here.
    pub flow_out: bool,
    /// A [`Phase::FlowEnd`] points at the thread's next span, and not at the enclosing one.
    pub binds_to_next: bool,
    /// How far a [`Phase::Instant`] reaches.
    pub scope: Scope,
}

/// The kind of a [`TraceEvent`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// `B`: a span starts. Spans of one thread must nest.
    Begin,
    /// `E`: the thread's innermost `Begin` ends.
    End,
    /// `X`: a whole span.
    Complete,
    /// `I`: a moment.
    Instant,
    /// `C`: a new value for each of the series that the arguments name.
    Counter,
    /// `b`: a span starts that belongs to an id and not to a thread.
    AsyncBegin,
    /// `n`: a moment in such a span.
    AsyncInstant,
    /// `e`: such a span ends.
    AsyncEnd,
    /// `s`: an arrow leaves the enclosing span.
    FlowStart,
    /// `t`: it passes through the enclosing span.
    FlowStep,
    /// `f`: it arrives.
    FlowEnd,
    /// `M`: a fact such as `process_name` or `thread_name`, with the text in the argument `name`.
    Metadata,
    /// `P`: part of a CPU profile.
    Sample,
    /// A letter that has no variant of its own. JSON keeps it; Perfetto's format gets an instant.
    Other(char),
}

/// How far an instant reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scope {
    /// Its thread.
    #[default]
    Thread,
    /// Its process.
    Process,
    /// The whole trace.
    Global,
}

/// A thread, as the operating system numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Thread {
    /// The id of its process.
    pub pid: u32,
    /// Its own id.
    pub tid: u32,
}

/// Gives a struct a setter for each listed field.
macro_rules! setters {
    ($($field:ident: $type:ty,)*) => {$(
        #[doc = concat!("Sets the field `", stringify!($field), "`.")]
        #[inline]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
#[cfg(feature = "ic-stats")]
pub(crate) use setters;

impl<'a> TraceEvent<'a> {
    /// An event without arguments, on the calling thread, now.
    #[inline]
    pub fn new(phase: Phase, category: &'a str, name: &'a str) -> Self {
        Self {
            phase,
            category,
            name,
            args: &[],
            thread: None,
            time_nanos: None,
            duration_nanos: None,
            id: None,
            context_id: None,
            bind_id: None,
            flow_in: false,
            flow_out: false,
            binds_to_next: false,
            scope: Scope::Thread,
        }
    }

    setters! {
        args: &'a [Arg<'a>],
        thread: impl Into<Option<Thread>>,
        time_nanos: impl Into<Option<u64>>,
        duration_nanos: impl Into<Option<u64>>,
        id: impl Into<Option<u64>>,
        context_id: impl Into<Option<u64>>,
        bind_id: impl Into<Option<u64>>,
        flow_in: bool,
        flow_out: bool,
        binds_to_next: bool,
        scope: Scope,
    }

    /// The thread and time, with the calling thread and the present for what is absent.
    #[inline]
    pub(super) fn place(&self) -> (Thread, u64) {
        (
            self.thread.unwrap_or_else(Thread::current),
            self.time_nanos.unwrap_or_else(monotonic_nanos),
        )
    }

    pub(super) fn is_unfinished(&self) -> bool {
        self.phase == Phase::Complete && self.duration_nanos.is_none()
    }
}

macro_rules! phase_letters {
    ($($variant:ident = $letter:literal $(| $alias:literal)?,)*) => {
        impl Phase {
            /// The phase that trace-event JSON writes as this letter.
            pub fn from_letter(letter: char) -> Self {
                match letter {
                    $($letter $(| $alias)? => Self::$variant,)*
                    other => Self::Other(other),
                }
            }

            /// The letter that trace-event JSON writes for this phase.
            pub fn letter(self) -> char {
                match self {
                    $(Self::$variant => $letter,)*
                    Self::Other(letter) => letter,
                }
            }
        }
    };
}

phase_letters! {
    Begin = 'B',
    End = 'E',
    Complete = 'X',
    // DevTools shows only the capital.
    Instant = 'I' | 'i',
    Counter = 'C',
    AsyncBegin = 'b',
    AsyncInstant = 'n',
    AsyncEnd = 'e',
    FlowStart = 's',
    FlowStep = 't',
    FlowEnd = 'f',
    Metadata = 'M',
    Sample = 'P',
}

impl Thread {
    /// Thread `tid` of process `pid`.
    pub const fn new(pid: u32, tid: u32) -> Self {
        Self { pid, tid }
    }

    /// The calling thread.
    pub fn current() -> Self {
        Self::new(std::process::id(), thread_id())
    }
}
