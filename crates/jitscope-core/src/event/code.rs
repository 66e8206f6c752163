//! Code coming into being, moving and going away.

use std::fmt;

use super::macros::record;
use super::{CodeAddr, CodeTag, Function, FunctionId, SourceInfo};
use crate::clock::Timestamp;

record! {
    /// New machine code or bytecode. Report it before it runs. It replaces all code it overlaps.
    pub struct Code<'a> {
        /// The first byte.
        addr: CodeAddr,
        /// The length in bytes.
        size: u32,
        /// What the code is for.
        tag: CodeTag<'a>,
        /// What to call it.
        description: Description<'a>,
    }
    defaults {
        /// Which compiler made it.
        tier: Tier,
        /// It is entered from a running loop (on-stack replacement).
        osr: bool,
        /// It is specialised to one closure's context.
        context_specialized: bool,
        /// The VM has ruled out optimising this function.
        never_optimized: bool,
        /// It was compiled from WebAssembly.
        wasm: bool,
        /// Nothing lies at its address, which only stands for a [`SourceFrame`](super::SourceFrame)
        /// in ticks.
        made_up: bool,
        /// Where in the source each instruction comes from.
        source: SourceInfo<'a>,
    }
    options {
        /// When it was made. Listeners read the clock if this is absent, as with every event.
        time: Timestamp,
        /// The instructions, for profilers that keep a copy.
        bytes: &'a [u8],
        /// How to unwind through it.
        unwind: UnwindInfo<'a>,
    }
}

/// The ways to name a piece of code.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Description<'a> {
    /// Free text.
    Comment(&'a str),
    /// The name of a builtin, a stub or the property that an inline cache serves.
    Name(&'a str),
    /// A function of the program, with its script and, if known, its line and column.
    Function(Function<'a>),
    /// A call stub for this many arguments.
    ArgumentCount(u32),
    /// The pattern of a regular expression.
    RegExp(&'a str),
}

/// How far a function has come through the VM's compilers, lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// The VM did not say, or the code is no function.
    #[default]
    Unknown,
    /// Bytecode (V8's Ignition).
    Interpreted,
    /// Machine code that does not speculate (Sparkplug, Liftoff).
    Baseline,
    /// Quickly optimised code (Maglev).
    MidTier,
    /// Fully optimised code (TurboFan).
    Optimized,
}

record! {
    /// Call-frame information for one piece of code. It holds no address, so it survives a move.
    pub struct UnwindInfo<'a> {
        /// DWARF call-frame instructions: the body of an FDE. They assume the platform's usual CIE,
        /// which on x86-64 has code alignment 1, data alignment -8, CFA = rsp + 8, and the return
        /// address at CFA - 8.
        instructions: &'a [u8],
    }
    defaults {
        /// How many bytes after the code hold no other code, wherever it moves. perf unwinds by
        /// these instructions only given [`padding_needed`](Self::padding_needed).
        padding: u32,
    }
}

record! {
    /// A function of the embedder that the program can call.
    pub struct Callback<'a> {
        /// Its entry point.
        entry: CodeAddr,
        /// The name of the function or property.
        name: &'a str,
    }
    defaults {
        /// How the program reaches it.
        kind: CallbackKind,
    }
    options {
        /// When it was registered.
        time: Timestamp,
    }
}

/// How the program reaches a [`Callback`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CallbackKind {
    /// By a call.
    #[default]
    Function,
    /// By reading a property.
    Getter,
    /// By writing a property.
    Setter,
}

record! {
    /// Code now starts at another address. It replaces all code it overlaps there.
    pub struct CodeMove {
        /// The old start.
        from: CodeAddr,
        /// The new start.
        to: CodeAddr,
    }
}

record! {
    /// Code is about to be freed. Report it while the code is still in memory.
    pub struct CodeDelete {
        /// Its start.
        addr: CodeAddr,
    }
}

record! {
    /// A function's record moved, so its id changed.
    pub struct FunctionMove {
        /// The old id.
        from: FunctionId,
        /// The new id.
        to: FunctionId,
    }
}

record! {
    /// The name of code in a start-up snapshot.
    pub struct SnapshotCodeName<'a> {
        /// Where the code lies in the snapshot.
        position: u64,
        /// Its name.
        name: &'a str,
    }
}

record! {
    /// A listing of code that was already reported.
    pub struct Disassembly<'a> {
        /// The code's start.
        addr: CodeAddr,
        /// The VM's name for this kind of code.
        kind: &'a str,
        /// The listing.
        text: &'a str,
    }
}

impl Tier {
    /// Every tier, lowest first.
    pub const ALL: &[Self] =
        &[Self::Unknown, Self::Interpreted, Self::Baseline, Self::MidTier, Self::Optimized];

    /// A lower-case name, as reports print it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Interpreted => "interpreted",
            Self::Baseline => "baseline",
            Self::MidTier => "mid-tier",
            Self::Optimized => "optimized",
        }
    }
}

impl UnwindInfo<'_> {
    /// The padding that perf needs. It pretends that its unwind tables follow the code, and would
    /// take the samples of a neighbour that lay there.
    pub fn padding_needed(&self) -> u32 {
        const TABLES_AND_ALIGNMENT: usize = 80;
        u32::try_from(self.instructions.len() + TABLES_AND_ALIGNMENT).unwrap_or(u32::MAX)
    }
}

impl<'a> Callback<'a> {
    /// The callback as a code map holds it: one byte at its entry point.
    pub fn as_code(&self) -> Code<'a> {
        Code::new(self.entry, 1, CodeTag::Callback, Description::Name(self.name)).time(self.time)
    }
}

impl CallbackKind {
    /// What V8 writes before the name: nothing, `get ` or `set `.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Function => "",
            Self::Getter => "get ",
            Self::Setter => "set ",
        }
    }
}

/// Writes the name as V8 does, such as `add math.js:3:13`.
impl fmt::Display for Description<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Comment(text) | Self::Name(text) | Self::RegExp(text) => f.write_str(text),
            Self::ArgumentCount(count) => write!(f, "args_count: {count}"),
            Self::Function(function) => {
                f.write_str(function.name)?;
                if !function.script.is_empty() || function.line != 0 {
                    write!(f, " {}", function.script)?;
                }
                match (function.line, function.column) {
                    (0, _) => Ok(()),
                    (line, 0) => write!(f, ":{line}"),
                    (line, column) => write!(f, ":{line}:{column}"),
                }
            }
        }
    }
}
