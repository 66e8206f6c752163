//! A Node addon that passes V8's code events to jitscope's listeners. One build serves Node 18 to
//! 26 on 64-bit Linux: every function of Node and V8 is looked up when it is needed.
//!
//! Load it with `process.dlopen`, on the main thread and in each worker. That does nothing but
//! export these:
//!
//! - `listen(list)` adds listeners, named as in `JITSCOPE_LISTEN`, to this thread's isolate. It
//!   throws an `Error` of one line if any cannot start; the others run regardless.
//! - `takeFailures()` returns a string for each listener that has stopped since the last call.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod code_name;
mod inlining;
mod isolate;
mod loader;
mod napi;
mod translate;
mod v8;

use isolate::Isolate;
use napi::{Call, Export, Value};

const EXPORTS: &[Export] = &[(c"listen", listen), (c"takeFailures", take_failures)];

fn listen(call: &Call) -> Result<Value, String> {
    let list = call.string_argument(0).ok_or("listen takes a string, such as \"jitdump,gdb\"")?;
    let isolate = Isolate::current(call)?;
    jitscope::listeners::add_from_list(&isolate.dispatcher, &list).map_err(|e| e.to_string())?;
    Ok(Value::UNDEFINED)
}

fn take_failures(call: &Call) -> Result<Value, String> {
    let failures = Isolate::current(call)?.dispatcher.take_failures();
    call.string_array(failures.iter().map(ToString::to_string))
}
