//! A Node addon that samples V8 and passes its code events to jitscope's listeners. One build
//! serves Node 18 to 26: every function of Node and V8 is looked up when it is needed.
//!
//! Load it with `process.dlopen`, on the main thread and in each worker. That does nothing but
//! export these:
//!
//! - `checkLayouts(v8Version, smallInteger)` throws unless the addon knows how this V8 lays out its
//!   data. Only the next four may be called without it.
//! - `guardFiles(folder, codeTraces, notesDescriptor, note)` keeps V8 from failing to open its
//!   files. Except on Windows, the note is written, with the cause, for each log that cannot be opened.
//! - `showDeopts(isOn)` says whether the deopts that V8 prints are the program's own output.
//! - `pointAtNothing(descriptor)` makes a descriptor lead to an empty file, on Linux.
//! - `restart(program, option, node)` starts this process again by way of the shim.
//! - `listen(name, argument)` adds a listener, named as in `JITSCOPE_LISTEN`, to this thread's
//!   isolate.
//! - `takeFailures()` returns a string for each listener that has stopped since the last call.
//! - `sample(request)` samples this thread, beside V8's log or into a light log, until a limit is
//!   reached. `jitscope-addon.cjs` lists the request's fields.
//! - `isSampling(holdInode)` says whether the request with that field is still being served.
//! - `checkSampler()` takes trial samples, and throws if they are wrong. It may crash.
//! - `describeShape(value, instanceType, elementsKind, className)` adds the shape of `value` to
//!   that file.
//! - `beginRequest(id, method, target, socket)`, `resumeRequest(id)` and `endRequest(id)` say which
//!   request this thread is working for. The id 0 is none.
//! - `markJob(name)` notes the stack that hands a job to the thread pool.
//! - Those that `src/types/mod.rs` lists serve the probes of `--types`.
//!
//! Each throws an `Error` of one line if it fails. They serve `jitscope run`, and may change.

#![cfg(any(
    all(
        any(target_os = "linux", target_os = "macos"),
        any(target_arch = "x86_64", target_arch = "aarch64")
    ),
    all(windows, target_arch = "x86_64"),
))]

mod activity;
mod code_name;
mod code_ranges;
mod engine_log;
mod heap;
#[cfg(unix)]
mod imports;
mod interrupt;
mod isolate;
mod layouts;
mod light;
mod loader;
mod log_positions;
mod napi;
mod positions;
mod sampling;
mod system;
mod translate;
mod types;
mod v8;

use isolate::Isolate;
use napi::{Call, Export, Value};

const EXPORTS: &[Export] = &[
    (c"checkLayouts", layouts::check),
    (c"guardFiles", system::guard_files),
    (c"showDeopts", system::show_deopts),
    #[cfg(target_os = "linux")]
    (c"pointAtNothing", system::point_at_nothing),
    (c"restart", system::restart),
    (c"listen", listen),
    (c"takeFailures", take_failures),
    (c"ask", types::ask),
    (c"constructorName", types::constructor_name),
    (c"mapCells", types::map_cells),
    (c"makeCounter", types::make_counter),
    (c"count", types::count),
    (c"remember", types::remember),
    (c"sample", sampling::start),
    (c"isSampling", sampling::is_sampling),
    (c"checkSampler", sampling::check),
    (c"describeShape", sampling::describe_shape),
    (c"beginRequest", activity::begin_request),
    (c"resumeRequest", activity::resume_request),
    (c"endRequest", activity::end_request),
    (c"markJob", activity::mark_job),
];

/// Node calls this when it loads the addon.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
unsafe extern "C" fn napi_register_module_v1(env: napi::Env, exports: Value) -> Value {
    // SAFETY: Node passed both.
    unsafe { napi::register(env, exports, EXPORTS) }
}

fn listen(call: &Call) -> Result<Value, String> {
    let [name, argument] = [0, 1].map(|index| call.string_argument(index).unwrap_or_default());
    let isolate = Isolate::current(call)?;
    isolate.learn_layout(call)?;
    jitscope::listeners::add_by_name(&isolate.dispatcher, &name, &argument)
        .map_err(|e| e.to_string())?;
    Ok(Value::UNDEFINED)
}

fn take_failures(call: &Call) -> Result<Value, String> {
    let failures = Isolate::current(call)?.dispatcher.take_failures();
    call.string_array(failures.iter().map(ToString::to_string))
}
