//! What running a piece of the engine's code means, as told by its name.

use jitscope::event::{CodeTag, IcKind, VmState};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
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
    /// Writing the log.
    Logging,
    /// Any other native code.
    #[default]
    Native,
}

/// What inline-cache code is doing. A name does not always tell it all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Access {
    Load,
    KeyedLoad,
    LoadGlobal,
    Store,
    KeyedStore,
    StoreGlobal,
    StoreInArrayLiteral,
    Any,
}

const ACCESS_BY_PREFIX: &[(&str, Access)] = &[
    ("LoadIC", Access::Load),
    ("LoadSuperIC", Access::Load),
    ("LoadNoFeedbackIC", Access::Load),
    ("LoadWithReceiverIC", Access::Load),
    ("KeyedLoadIC", Access::KeyedLoad),
    ("KeyedHasIC", Access::KeyedLoad),
    ("EnumeratedKeyedLoadIC", Access::KeyedLoad),
    ("LoadGlobalIC", Access::LoadGlobal),
    ("StoreIC", Access::Store),
    ("DefineNamedOwnIC", Access::Store),
    ("KeyedStoreIC", Access::KeyedStore),
    ("DefineKeyedOwnIC", Access::KeyedStore),
    ("StoreFastElementIC", Access::KeyedStore),
    ("ElementsTransitionAndStore", Access::KeyedStore),
    ("StoreGlobalIC", Access::StoreGlobal),
    ("StoreInArrayLiteralIC", Access::StoreInArrayLiteral),
];

/// Where inline caches go when they have no fast way. They jump there, so leave no frame.
const RUNTIME_ACCESS: &[(&str, Access)] = &[
    ("Runtime_GetProperty", Access::KeyedLoad),
    ("Runtime_KeyedGetProperty", Access::KeyedLoad),
    ("Runtime_HasProperty", Access::KeyedLoad),
    ("Runtime_SetKeyedProperty", Access::KeyedStore),
    ("Runtime_SetNamedProperty", Access::Store),
    ("Runtime_TryMigrateInstance", Access::Any),
    ("IC::", Access::Any),
    ("StubCache::", Access::Any),
];

const V8_LOGGING: &[&str] = &[
    "V8FileLogger::",
    "Logger::",
    "LogFile::",
    "Log::",
    "OFStreamBase::",
    "IC::TraceIC",
    "CodeTracer::",
    "Deoptimizer::Trace",
    "Map::MapPrint",
];

/// Node does its own input and output without C or C++ streams, so these serve the log.
const STREAM_WRITING: &[&str] = &[
    "_IO_",
    "fputc",
    "fwrite",
    "fflush",
    "std::ostream::",
    "std::basic_ostream",
    "std::__ostream_insert",
];

impl Role {
    pub fn of_generated(tag: CodeTag<'_>, name: &str) -> Self {
        match tag {
            CodeTag::BytecodeHandler => Self::Interpreter,
            CodeTag::Callback => Self::Native,
            CodeTag::RegExp => Self::Builtin,
            _ if name.starts_with("CEntry") => Self::Glue,
            // Before V8 6, each inline cache had code of its own, tagged with its kind.
            _ => find(ACCESS_BY_PREFIX, name)
                .or_else(|| find(ACCESS_BY_PREFIX, tag.as_str()))
                .map_or(Self::Builtin, Self::Ic),
        }
    }

    /// A VM other than V8 says by its state what its native code is doing.
    pub fn of_native_in(state: VmState) -> Self {
        match state {
            VmState::Interpreter => Self::Interpreter,
            VmState::InlineCache => Self::IcRuntime(Access::Any),
            _ => Self::Native,
        }
    }

    pub fn of_native(symbol: &str) -> Self {
        let starts_with_any =
            |name: &str, prefixes: &[&str]| prefixes.iter().any(|p| name.starts_with(p));
        let Some(name) = symbol.strip_prefix("v8::internal::") else {
            return if starts_with_any(symbol, STREAM_WRITING) {
                Self::Logging
            } else {
                Self::Native
            };
        };
        if starts_with_any(name, V8_LOGGING) {
            return Self::Logging;
        }
        let name =
            name.trim_start_matches("(anonymous namespace)::").trim_start_matches("__RT_impl_");
        find(ACCESS_BY_PREFIX, name.trim_start_matches("Runtime_"))
            .or_else(|| find(RUNTIME_ACCESS, name))
            .map_or(Self::Native, Self::IcRuntime)
    }
}

impl Access {
    /// The kind of site that usually runs this code.
    pub fn usual_kind(self) -> IcKind<'static> {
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
    pub fn can_serve(self, kind: &str) -> bool {
        self == Self::Any || kind.contains("Load") == self.usual_kind().as_str().contains("Load")
    }
}

fn find(table: &[(&str, Access)], name: &str) -> Option<Access> {
    table.iter().find(|(prefix, _)| name.starts_with(prefix)).map(|entry| entry.1)
}
