//! Opens V8's files for it, so that it never sees that fail.
//!
//! V8 opens a log for each worker, and writes it to standard output if it cannot. Up to Node 25 it
//! also opens its file of code traces at each deopt, and aborts if it cannot. The program may by
//! then have used up its descriptors, given up its privileges or removed the folder.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::io;
use std::os::fd::RawFd;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use libc::{FILE, fopen};

use crate::engine_log::EngineLog;
use crate::napi::{Call, Value};
use crate::system::{FOPEN, Write, new_stream, stdout};
use crate::v8::IsolateId;
use crate::{imports, loader};

struct Files {
    /// How the path of each log starts.
    log_prefix: String,
    code_traces: String,
    /// V8 accepts only a stream whose descriptor is a regular file's. The main log's stands in.
    regular: RawFd,
    notes: RawFd,
    note_on_lost_log: String,
}

static FILES: OnceLock<Files> = OnceLock::new();
/// Whether the program has turned `--trace-deopt` on.
static SHOWS_DEOPTS: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The stream without a file that this thread has just been given.
    static JUST_OPENED: Cell<*mut FILE> = const { Cell::new(null_mut()) };
    /// Whether this thread is in the middle of printing a deopt.
    static IN_DEOPT: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn guard_files(call: &Call) -> Result<Value, String> {
    let [folder, code_traces, note_on_lost_log] =
        [0, 1, 3].map(|index| call.string_argument(index).unwrap_or_default());
    let notes = call.integer_argument(2).map_or(-1, |descriptor| descriptor as RawFd);
    let regular = EngineLog::find(Path::new(&folder), IsolateId::current()?)?.descriptor;
    let log_prefix = format!("{folder}/isolate-");
    if FILES.set(Files { log_prefix, code_traces, regular, notes, note_on_lost_log }).is_ok() {
        loader::stay_loaded();
        // SAFETY: the descriptor is open, and each replacement has the type of its original.
        unsafe {
            // V8 lets children inherit it.
            libc::fcntl(regular, libc::F_SETFD, libc::FD_CLOEXEC);
            let v8 = loader::address_in_v8()?;
            imports::replace(c"fileno", descriptor_of as *const (), v8)?;
            let outcomes = FOPEN.iter().map(|name| imports::replace(name, open as *const (), v8));
            outcomes.reduce(Result::or).transpose()?;
        }
    }
    Ok(Value::UNDEFINED)
}

pub(crate) fn show_deopts(call: &Call) -> Result<Value, String> {
    SHOWS_DEOPTS.store(call.integer_argument(0) == Some(1), Ordering::Relaxed);
    Ok(Value::UNDEFINED)
}

unsafe extern "C" fn open(path: *const c_char, mode: *const c_char) -> *mut FILE {
    // SAFETY: the caller passes C strings, as for `fopen`. The note is written from its own buffer.
    unsafe {
        let files = FILES.get().filter(|_| !path.is_null());
        let Some(files) = files else { return fopen(path, mode) };
        let name = CStr::from_ptr(path).to_bytes();
        if !name.is_empty() && name == files.code_traces.as_bytes() {
            return stream_without_file(&(print_all_but_deopts as Write));
        }
        if !name.starts_with(files.log_prefix.as_bytes()) {
            return fopen(path, mode);
        }
        let log = fopen(path, c"w+e".as_ptr());
        if !log.is_null() {
            return log;
        }
        let note = format!("{} ({}).\n", files.note_on_lost_log, io::Error::last_os_error());
        libc::write(files.notes, note.as_ptr().cast(), note.len());
        stream_without_file(&(discard as Write))
    }
}

unsafe extern "C" fn descriptor_of(stream: *mut FILE) -> c_int {
    match FILES.get() {
        Some(files) if JUST_OPENED.replace(null_mut()) == stream => files.regular,
        // SAFETY: the caller passes a stream, as for `fileno`.
        _ => unsafe { libc::fileno(stream) },
    }
}

fn stream_without_file(write: &'static Write) -> *mut FILE {
    let stream = new_stream(write);
    if !stream.is_null() {
        // SAFETY: the stream is new. Without a buffer, traces keep their place in the output.
        unsafe { libc::setvbuf(stream, null_mut(), libc::_IONBF, 0) };
    }
    JUST_OPENED.set(stream);
    stream
}

fn discard(_: &[u8]) {}

/// V8 prints a deopt in several pieces: `[bailout (kind: …`, and at last `…]\n`.
fn print_all_but_deopts(piece: &[u8]) {
    let starts_deopt = piece.starts_with(b"[bailout ") && !SHOWS_DEOPTS.load(Ordering::Relaxed);
    if IN_DEOPT.get() || starts_deopt {
        IN_DEOPT.set(!piece.ends_with(b"]\n"));
    } else {
        // SAFETY: the same bytes go to the stream that V8 would have used without jitscope.
        unsafe { libc::fwrite(piece.as_ptr().cast(), 1, piece.len(), stdout) };
    }
}
