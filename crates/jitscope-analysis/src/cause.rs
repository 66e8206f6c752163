//! Why time was spent. The causes here hold for any VM, and an engine's knowledge adds its own.

use std::sync::Arc;

/// One reason for which a program can be slow, in words.
#[derive(Debug)]
pub struct Cause {
    /// Its stable name, such as `process-env`.
    pub name: &'static str,
    /// The kind of finding that it gives. Time that nobody can act on gives none.
    pub kind: Option<FindingKind>,
    /// What is happening. A [`Verdict`]'s detail takes the place of the words in braces.
    pub title: &'static str,
    /// Why that is slow.
    pub why: &'static str,
    /// What to write instead.
    pub fix: Option<&'static str>,
    /// Which places one fix serves.
    pub scope: FixScope,
    /// Whether it waits for a disk, and so for longer whenever the system has not cached the files.
    pub waits_for_disk: bool,
}

/// The kinds of finding that a [`Cause`] can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    /// An expression that calls into the engine or the runtime.
    Call,
    /// Making objects, and collecting them.
    Allocation,
    /// A regular expression.
    RegExp,
    /// A thread that is blocked.
    Wait,
    /// Loading and compiling code.
    Load,
    /// The program's own code.
    HotLine,
}

/// Which of the places that share a [`Cause`] make one finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixScope {
    /// All of them, except that one which outweighs the rest stands alone.
    Places,
    /// Those with the same detail, such as one pattern. The cheap ones that remain make one more.
    SameDetail,
    /// Each line stands alone.
    Line,
    /// All of them, since the fix is made once for the program. They are shown at the user's calls.
    Program,
}

/// The cause of one [`Cost`](crate::Cost).
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The cause.
    pub cause: &'static Cause,
    /// What it concerns here, such as a pattern or the name of what is called. It may quote source.
    pub detail: Option<Arc<str>>,
    /// False if the cause's fix is not known to help on this version of the engine.
    pub offers_fix: bool,
    /// Whether the source at the cost's place bears the cause out. A place that the ticks alone
    /// leave in doubt is only shown if it does.
    pub is_confirmed: bool,
}

impl From<&'static Cause> for Verdict {
    fn from(cause: &'static Cause) -> Self {
        Self { cause, detail: None, offers_fix: true, is_confirmed: false }
    }
}

impl Cause {
    /// The program's own code.
    pub const OWN_CODE: Self = Self {
        kind: Some(FindingKind::HotLine),
        why: "The time is in the program's own code. Run this line less often, or give it less to do.",
        ..Self::background("own-code", "a hot line")
    };
    /// Stands for time that is not understood. Reports give it no name.
    pub const UNKNOWN: Self = Self {
        kind: Some(FindingKind::Call),
        why: "The time is spent inside that call, for a reason that jitscope does not know.",
        ..Self::background("", "calls to {the engine}")
    };
    /// Collections that cannot be tied to what was allocated.
    pub const GARBAGE_COLLECTION: Self =
        Self::background("garbage-collection", "garbage collection");
    /// Parsing and compiling.
    pub const COMPILING: Self = Self::background("compiling", "compiling");
    /// Inline caches that work as they should, in code that is not optimised.
    pub const PROPERTY_ACCESS: Self =
        Self::background("property-access", "property accesses in unoptimised code");
    /// Inline caches that have met several shapes, for no known reason.
    pub const POLYMORPHIC_ACCESS: Self =
        Self::background("polymorphic-access", "property accesses on several shapes");
    /// Time that a plain run would not spend.
    pub const LOGGING: Self = Self::background("logging", "recording the run");
    /// Ticks of a thread that had nothing to do.
    pub const IDLE: Self = Self::background("idle", "waiting");

    /// The rest of the time of a line that was seen to make new shapes without end.
    pub const SHAPE_STORM: Self = Self::storm(
        "shape-storm",
        "making new shapes without end",
        "Each object here gets a shape that no other has, so no inline cache that meets it can stay warm.",
    );
    /// The same for misses.
    pub const MISS_STORM: Self = Self::storm(
        "miss-storm",
        "an inline cache that misses without end",
        "The engine never learns a fast way to make this access, and works it out again each time.",
    );
    /// The same for code.
    pub const CODE_STORM: Self = Self::storm(
        "code-storm",
        "compiling new code without end",
        "This line has the engine compile something new each time that it runs.",
    );

    /// All of those above that have a name.
    pub const OF_ANY_VM: [&Self; 10] = [
        &Self::SHAPE_STORM,
        &Self::MISS_STORM,
        &Self::CODE_STORM,
        &Self::OWN_CODE,
        &Self::GARBAGE_COLLECTION,
        &Self::COMPILING,
        &Self::PROPERTY_ACCESS,
        &Self::POLYMORPHIC_ACCESS,
        &Self::LOGGING,
        &Self::IDLE,
    ];

    /// A cause that accounts for ticks, but gives no finding.
    pub const fn background(name: &'static str, title: &'static str) -> Self {
        Self {
            name,
            kind: None,
            title,
            why: "",
            fix: None,
            scope: FixScope::Line,
            waits_for_disk: false,
        }
    }

    const fn storm(name: &'static str, title: &'static str, why: &'static str) -> Self {
        Self { kind: Some(FindingKind::Call), why, ..Self::background(name, title) }
    }

    /// Its name, unless it is [`UNKNOWN`](Self::UNKNOWN).
    pub fn diagnosis(&self) -> Option<&'static str> {
        Some(self.name).filter(|name| !name.is_empty())
    }

    /// What to call all of its time in a run.
    pub(crate) fn total_title(&self) -> String {
        match self.diagnosis() {
            None => "no known cause".into(),
            Some(name) if name == Self::OWN_CODE.name => "the program's own code".into(),
            Some(_) => self.title_with(None),
        }
    }

    /// Its title, with `detail` in place of the words in braces.
    pub fn title_with(&self, detail: Option<&str>) -> String {
        let parts = self.title.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)));
        match parts {
            Some((before, (words, after))) => [before, detail.unwrap_or(words), after].concat(),
            None => self.title.into(),
        }
    }
}

impl FindingKind {
    /// As the JSON report spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Allocation => "allocation",
            Self::RegExp => "regexp",
            Self::Wait => "wait",
            Self::Load => "load",
            Self::HotLine => "hot-line",
        }
    }
}
