//! What running a piece of code means.

use jitscope::event::{CodeTag, IcKind, VmState};

/// The part that a piece of code plays in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// A function of the program.
    Program,
    /// Part of the interpreter. Its time belongs to the function being interpreted.
    Interpreter,
    /// The stub between generated code and the runtime.
    Glue,
    /// A builtin that serves an inline cache.
    Ic(Access),
    /// Any other generated code.
    Builtin,
    /// The runtime's handling of a miss or of a slow access.
    IcRuntime(Access),
    /// Work that is only done because the program is being recorded.
    Logging,
    /// Any other native code.
    #[default]
    Native,
}

/// What inline-cache code is doing. A name does not always tell it all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is named after the `IcKind` that it serves")]
pub enum Access {
    Load,
    KeyedLoad,
    LoadGlobal,
    Store,
    KeyedStore,
    StoreGlobal,
    StoreInArrayLiteral,
    Any,
}

impl Role {
    /// The role that the event model itself gives to generated code: a stub serves inline caches if
    /// its tag or its name starts with the name of an [`IcKind`].
    pub fn of_tagged(tag: CodeTag<'_>, name: &str) -> Self {
        match tag {
            CodeTag::BytecodeHandler => Self::Interpreter,
            CodeTag::Callback => Self::Native,
            CodeTag::RegExp => Self::Builtin,
            _ => Access::named(name)
                .or_else(|| Access::named(tag.as_str()))
                .map_or(Self::Builtin, Self::Ic),
        }
    }

    /// A VM can say by its state what its native code, or a stub with no telling tag, is doing.
    pub(crate) fn in_state(self, state: VmState) -> Self {
        match (self, state) {
            (Self::Native | Self::Builtin, VmState::Interpreter) => Self::Interpreter,
            (Self::Native, VmState::InlineCache) => Self::IcRuntime(Access::Any),
            (Self::Builtin, VmState::InlineCache) => Self::Ic(Access::Any),
            _ => self,
        }
    }
}

impl Access {
    const SPECIFIC: [Self; 7] = [
        Self::Load,
        Self::KeyedLoad,
        Self::LoadGlobal,
        Self::Store,
        Self::KeyedStore,
        Self::StoreGlobal,
        Self::StoreInArrayLiteral,
    ];

    /// The access whose [`IcKind`] starts this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::SPECIFIC.into_iter().find(|access| name.starts_with(access.usual_kind().as_str()))
    }

    /// The kind of site that usually runs this code.
    pub(crate) fn usual_kind(self) -> IcKind<'static> {
        match self {
            Self::Load | Self::Any => IcKind::Load,
            Self::KeyedLoad => IcKind::KeyedLoad,
            Self::LoadGlobal => IcKind::LoadGlobal,
            Self::Store => IcKind::Store,
            Self::KeyedStore => IcKind::KeyedStore,
            Self::StoreGlobal => IcKind::StoreGlobal,
            Self::StoreInArrayLiteral => IcKind::StoreInArrayLiteral,
        }
    }

    /// Whether a site of this kind can run this code. Keyed and named sites share much of theirs.
    pub(crate) fn can_serve(self, kind: &str) -> bool {
        self == Self::Any || kind.contains("Load") == self.usual_kind().as_str().contains("Load")
    }
}
