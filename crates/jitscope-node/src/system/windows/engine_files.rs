//! Up to Node 25, V8 opens its file of code traces at each deopt, and aborts if it cannot.
//!
//! Its `fopen` cannot be replaced here. But the file is `NUL`, so that fails only when Node has no
//! descriptor left. Deopts therefore go unlogged from the moment at which many are in use.

use std::ffi::c_int;
use std::io::Write;
use std::time::Duration;
use std::{io, thread};

use super::{borrow_file, handle_of};
use crate::napi::{Call, Value};
use crate::{loader, v8};

/// The lowest free descriptor is always taken, and opening the other 7,000 takes many looks.
const WARNING_DESCRIPTOR: c_int = 1024;
const LOOK_EVERY: Duration = Duration::from_millis(10);

pub(crate) fn guard_files(call: &Call) -> Result<Value, String> {
    let has_code_traces = call.string_argument(1).is_some_and(|file| !file.is_empty());
    let notes = call.integer_argument(2).and_then(|it| handle_of(it as c_int));
    let watch = move || {
        while handle_of(WARNING_DESCRIPTOR).is_none() {
            thread::sleep(LOOK_EVERY);
        }
        v8::set_flags("--no-log-deopt");
        let note = format!(
            "A process had over {WARNING_DESCRIPTOR} files open, so its later deopts were not \
             recorded: V8 would abort if it ran out of them.\n"
        );
        // SAFETY: the preload never closes its notes.
        notes.map(|notes| unsafe { borrow_file(notes) }.write_all(note.as_bytes()))
    };
    if has_code_traces {
        loader::stay_loaded();
        let thread = thread::Builder::new().name("jitscope files".into());
        thread.spawn(watch).map_err(|error: io::Error| error.to_string())?;
    }
    Ok(Value::UNDEFINED)
}

pub(crate) fn show_deopts(_: &Call) -> Result<Value, String> {
    Err("on Windows, V8's traces cannot be told from the deopts that it prints".into())
}
