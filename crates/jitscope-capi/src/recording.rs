//! Recordings for `jitscope report`.

use std::mem::MaybeUninit;

use jitscope::recording::{Options, Recording};

use crate::dispatcher::{JitscopeDispatcher, hub};
use crate::foreign::{Growable, JitscopeText, give, growable, read, required};
use crate::sampler::interval;
use crate::status::{JitscopeStatus, guard};
use crate::types::{JitscopeTypes, collector};

/// The VM reports the ticks of its own profiler, so no thread is sampled for it.
pub const JITSCOPE_RECORDING_OWN_TICKS: u64 = 1;

/// A recording that is being written.
pub struct JitscopeRecording(Recording);

/// What to record besides the dispatcher's events.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeRecordingOptions {
    pub size: usize,
    /// The time between samples, unless the sampler is already running. 0 is the sampler's own.
    pub interval_nanos: u64,
    /// A type profile to start now and save at the end, or null.
    pub types: *const JitscopeTypes,
    /// The trace categories to record, such as "vm.*", or null.
    pub trace: JitscopeText,
    /// JITSCOPE_RECORDING_ bits.
    pub flags: u64,
}
growable!(JitscopeRecordingOptions, first size 32);

/// Starts recording into a folder, which is created. An earlier recording there is replaced. If the
/// dispatcher has no sampler, the calling thread is sampled. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_recording_start(
    dispatcher: Option<&JitscopeDispatcher>,
    folder: JitscopeText,
    options: *const JitscopeRecordingOptions,
    recording: Option<&mut MaybeUninit<*mut JitscopeRecording>>,
) -> JitscopeStatus {
    let start = || {
        // SAFETY: the header's rule for pointers.
        let (options, types) = unsafe {
            let options = if options.is_null() { Growable::empty() } else { read(options)? };
            (options, options.types.as_ref())
        };
        let options = Options::new()
            .interval(interval(options.interval_nanos))
            .own_ticks(options.flags & JITSCOPE_RECORDING_OWN_TICKS != 0)
            .types(collector(types).ok().cloned())
            .trace(options.trace.or_empty());
        let started = Recording::start(hub(dispatcher)?, folder.path("the folder")?, options);
        Ok(JitscopeRecording(started?))
    };
    guard(|| give(recording, start))
}

/// Ends and frees a recording. After a failure, such as a full disk, what was written can be read.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_recording_finish(
    recording: Option<Box<JitscopeRecording>>,
) -> JitscopeStatus {
    guard(|| Ok(required(recording, "the recording")?.0.finish()?))
}
