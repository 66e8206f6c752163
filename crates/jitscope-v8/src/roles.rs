//! What running a piece of V8's code means, as told by its name.

use jitscope::event::CodeTag;
use jitscope_analysis::{Access, Role};

/// The builtins that serve inline caches and are not named after their kind of site.
const ACCESS_BY_PREFIX: &[(&str, Access)] = &[
    ("LoadSuperIC", Access::Load),
    ("LoadNoFeedbackIC", Access::Load),
    ("LoadWithReceiverIC", Access::Load),
    ("KeyedHasIC", Access::KeyedLoad),
    ("EnumeratedKeyedLoadIC", Access::KeyedLoad),
    ("DefineNamedOwnIC", Access::Store),
    ("DefineKeyedOwnIC", Access::KeyedStore),
    ("StoreFastElementIC", Access::KeyedStore),
    ("ElementsTransitionAndStore", Access::KeyedStore),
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
    // Only a listener for code, such as our addon, makes these do any work.
    "Compiler::LogFunctionCompilation",
    "CodeEventLogger::",
    "JitLogger::",
    "CodeTracer::",
    "Deoptimizer::Trace",
    "Map::MapPrint",
    "SamplingHeapProfiler::",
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

pub fn of_generated(tag: CodeTag<'_>, name: &str) -> Role {
    match Role::of_tagged(tag, name) {
        Role::Builtin if tag == CodeTag::RegExp => Role::Builtin,
        Role::Builtin if name.starts_with("CEntry") => Role::Glue,
        Role::Builtin => find(ACCESS_BY_PREFIX, name).map_or(Role::Builtin, Role::Ic),
        role => role,
    }
}

pub fn of_native(symbol: &str) -> Role {
    let starts_with_any = |name: &str, all: &[&str]| all.iter().any(|it| name.starts_with(it));
    if !symbol.starts_with("v8::internal::") {
        return if starts_with_any(symbol, STREAM_WRITING) { Role::Logging } else { Role::Native };
    }
    let name = plain_name(symbol);
    if starts_with_any(name, V8_LOGGING) {
        return Role::Logging;
    }
    let builtin = name.trim_start_matches("Runtime_");
    (Access::named(builtin).or_else(|| find(ACCESS_BY_PREFIX, builtin)))
        .or_else(|| find(RUNTIME_ACCESS, name))
        .map_or(Role::Native, Role::IcRuntime)
}

/// A native function's name without the parts that differ between builds.
pub fn plain_name(symbol: &str) -> &str {
    let name = symbol.trim_start_matches("v8::internal::");
    name.trim_start_matches("(anonymous namespace)::").trim_start_matches("__RT_impl_")
}

fn find(table: &[(&str, Access)], name: &str) -> Option<Access> {
    table.iter().find(|(prefix, _)| name.starts_with(prefix)).map(|entry| entry.1)
}
