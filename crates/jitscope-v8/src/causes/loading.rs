//! Loading and compiling code.

use jitscope_analysis::{Activity, Cause, FindingKind, FixScope};

use super::rule::{Rule, call, waiting_for_disk};
use super::work::Work;

const fn for_the_program(cause: Cause) -> Cause {
    Cause { kind: Some(FindingKind::Load), scope: FixScope::Program, ..waiting_for_disk(cause) }
}

const REPEATED_REQUIRE: Cause = call(
    "repeated-require",
    "require() on each call",
    "The module is loaded once, but each require() still works out which file is meant.",
    "Require it once, at the top of the file.",
);
pub(super) const MODULE_LOADING: Cause = for_the_program(call(
    "module-loading",
    "loading modules",
    "Node finds, reads and compiles every module that is imported, whether or not it is then used.",
    "Import what is seldom used where it is used. If a package offers its parts one by one, import only those that you need.",
));
const FIRST_CALLS: Cause = for_the_program(call(
    "lazy-compilation",
    "compiling functions at their first call",
    "V8 parses and compiles each function when it first runs, in every run of the program.",
    "Keep compiled code between runs: set NODE_COMPILE_CACHE, or call module.enableCompileCache() before the code is loaded.",
));
const EVAL: Cause = call(
    "eval",
    "compiling source text with {eval or new Function}",
    "Each call parses and compiles its text, and the code starts unoptimised each time.",
    "Compile it once, and keep the function.",
);
const NEW_CONTEXT: Cause = call(
    "new-context",
    "a new vm context on each call",
    "A context has its own copy of every built-in object, which takes long to set up.",
    "Create one context, and run each script in it.",
);
const OPTIMISING: Cause =
    Cause::background("optimizing", "optimising and deoptimising hot functions");
const START_UP: Cause = Cause::background("node-start-up", "Node's own start");

pub(super) const FIRST_USE: Cause =
    Cause::background("node-first-use", "loading a part of Node at its first use");

const LOADERS: &[&str] =
    &["node:internal/modules/", "node:internal/process/esm_loader", "node:internal/source_map/"];
/// How V8, OpenSSL and libuv each run something once in a process.
pub(super) const ONCE_ONLY: &[&str] = &["*CallOnceImpl", "CRYPTO_THREAD_run_once", "uv_once"];
const FIRST_LOAD: &[&str] = &[
    "node:internal/modules/cjs/loader _compile",
    "node:internal/modules/cjs/loader _extensions",
    "node:internal/bootstrap/ requireBuiltin",
    "node::builtins::BuiltinLoader",
];
/// With fewer, a module that was loaded may not have been seen loading.
const MIN_REPEATED_TICKS: u64 = 10;
/// Node 22.1 has the compile cache.
const FIRST_WITH_COMPILE_CACHE: u32 = 12;

pub(super) const RULES: &[Rule] = &[
    // It happens once, so the advice for the call that led to it would not hold.
    Rule::new(
        &FIRST_USE,
        &["node:internal/bootstrap/ requireBuiltin", "node:internal/bootstrap/ getStd"],
    )
    .overriding()
    .when(|work| work.cost.owner.is_some() && !work.passes_through(LOADERS)),
    Rule::new(&FIRST_USE, ONCE_ONLY).overriding().when(|work| work.cost.owner.is_some()),
    Rule::new(&REPEATED_REQUIRE, LOADERS).when(|work| {
        let is_in_function = work.syntax.is_none_or(|syntax| syntax.is_in_function);
        work.passes_through(&["node:internal/modules/ require", "node:internal/modules/ resolve"])
            && work.cost.owner.is_some()
            && is_in_function
            && work.expressions_ticks() >= MIN_REPEATED_TICKS
            && work.share_through(FIRST_LOAD) < 0.02
    }),
    Rule::new(
        &START_UP,
        &[
            "node:internal/bootstrap/",
            "node:internal/per_context/",
            "node:internal/process/pre_execution",
            "node::CreateEnvironment",
            "node::NewContext",
            "node::NewIsolate",
        ],
    )
    .when(|work| work.cost.owner.is_none() && !work.passes_through(LOADERS)),
    Rule::new(&MODULE_LOADING, LOADERS),
    Rule::new(
        &NEW_CONTEXT,
        &["node:vm createContext", "node::contextify::ContextifyContext::MakeContext"],
    ),
    Rule::new(
        &EVAL,
        &[
            "GlobalEval",
            "FunctionConstructor",
            "AsyncFunctionConstructor",
            "Runtime_ResolvePossiblyDirectEval",
            "node:vm Script",
            "node:vm compileFunction",
        ],
    )
    .or_calls(&["eval", "new Function"])
    .naming_the_call(),
    Rule::new(&FIRST_CALLS, &["CompileLazy", "Runtime_CompileLazy"])
        .when(|work| work.is_direct())
        .helps_when(can_start_compile_cache),
    Rule::new(
        &OPTIMISING,
        &[
            "Runtime_CompileOptimized",
            "Runtime_StartMaglev",
            "Runtime_StartTurbofan",
            "Runtime_Optimize",
            "Runtime_BytecodeBudgetInterrupt",
            "Runtime_InstallBaselineCode",
            "Runtime_InstallSFICode",
            "Runtime_CompileBaseline",
            "Runtime_NotifyDeoptimized",
            "Runtime_HealOptimizedCodeSlot",
            "Runtime_MarkLazyDeoptimized",
            "DeoptimizationEntry",
            "Deoptimizer::",
            "OptimizingCompileDispatcher::",
            "maglev::",
            "compiler::",
            "baseline::",
        ],
    )
    .when(|work| work.is_direct()),
    // Inputs without native frames tell only that something was being compiled.
    Rule::new(&Cause::COMPILING, &[])
        .general()
        .when(|work| work.cost.activity == Activity::Compiling && work.is_direct()),
];

pub(super) fn can_start_compile_cache(work: &Work<'_>) -> bool {
    work.v8_major().is_none_or(|major| major >= FIRST_WITH_COMPILE_CACHE)
        && !work.has_compile_cache()
}
