//! Switching tracing on and off.

#![allow(dead_code, reason = "only C uses the constants")]

use std::any::Any;
use std::fs::File;
use std::sync::Arc;

use jitscope::trace::{self, Flags, JsonWriter, PerfettoWriter, Recorder, Tracer};

use super::tracer::{ForeignTracer, JitscopeTracer};
use crate::foreign::{JitscopeText, read};
use crate::status::{Error, JitscopeStatus, Result, guard};

/// A category is on for the file. The four bits are V8's.
pub const JITSCOPE_FOR_RECORDING: u8 = 1;
/// It is on for a ring that is dumped on demand.
pub const JITSCOPE_FOR_MONITORING: u8 = 2;
/// It is on for the embedder's callback.
pub const JITSCOPE_FOR_CALLBACK: u8 = 4;
/// It is on for the operating system's tracing.
pub const JITSCOPE_FOR_OS_EXPORT: u8 = 8;

/// Writes the categories that a filter such as "vm.*,-vm.gc" chooses to a file: as JSON if its name
/// ends in .json, else in Perfetto's format. The process has one tracer, so this ends any other.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_trace_start_file(
    path: JitscopeText,
    filter: JitscopeText,
) -> JitscopeStatus {
    guard(|| {
        let (path, filter) = (path.path("the path")?, filter.required("the filter")?);
        let file = File::create(path)
            .map_err(|error| Error::failed(format_args!("{}: {error}", path.display())))?;
        let recorder = match path.extension().is_some_and(|it| it == "json") {
            true => Recorder::stream(JsonWriter::new(file)),
            false => Recorder::stream(PerfettoWriter::new(file)),
        };
        finish(trace::start(recorder.build()?, &*filter))
    })
}

/// Like jitscope_trace_start_file, with the embedder's own tracer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_trace_start(
    tracer: *const JitscopeTracer,
    filter: JitscopeText,
) -> JitscopeStatus {
    guard(|| {
        let filter = filter.required("the filter")?;
        // SAFETY: the header's rule for pointers.
        let tracer = ForeignTracer::new(unsafe { read(tracer) }?)?;
        finish(trace::start(Arc::new(tracer), &*filter))
    })
}

/// Sets the filter for each of these JITSCOPE_FOR_ bits. A null filter chooses nothing.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_trace_enable(purposes: u8, filter: JitscopeText) -> JitscopeStatus {
    guard(|| {
        trace::enable(Flags::from_bits(purposes), &*filter.or_empty());
        Ok(())
    })
}

/// Switches every category off. If a file was being written, this waits until it is whole.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_trace_stop() -> JitscopeStatus {
    guard(|| finish(trace::stop()))
}

/// Names the calling thread, in this trace and later ones.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_trace_thread_name(name: JitscopeText) -> JitscopeStatus {
    guard(|| name.required("the name").map(|name| trace::set_thread_name(&name)))
}

/// Names the process, in this trace and later ones.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_trace_process_name(name: JitscopeText) -> JitscopeStatus {
    guard(|| name.required("the name").map(|name| trace::set_process_name(&name)))
}

fn finish(replaced: Option<Arc<dyn Tracer>>) -> Result {
    let recorder = replaced.as_deref().and_then(|it| (it as &dyn Any).downcast_ref::<Recorder>());
    Ok(recorder.map_or(Ok(()), Recorder::finish)?)
}
