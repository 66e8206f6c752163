//! Tracers that are written in C.

use std::ffi::c_void;
use std::time::Duration;

use jitscope::trace::{Category, Flags, Handle, TraceEvent, Tracer};

use super::arg::ArgStorage;
use super::event::{JITSCOPE_NOW, JitscopeTraceEvent};
use crate::foreign::{Context, JitscopeText, growable, required};
use crate::status::Result;

/// The embedder's own tracer. It is called on the thread that reports an event, which may be any
/// thread and several at once. Events that it reports itself during a call are ignored.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeTracer {
    pub size: usize,
    pub context: *mut c_void,
    /// Called once it has been replaced and every thread has let go of it, which a thread does at
    /// its next event or its exit. May be null.
    pub release: Option<extern "C" fn(context: *mut c_void)>,
    /// Handles an event, for the purposes in the JITSCOPE_FOR_ bits. For an 'X' with no duration,
    /// the result is passed to `complete` later.
    pub add: Option<
        extern "C" fn(
            context: *mut c_void,
            category: JitscopeText,
            purposes: u8,
            event: &JitscopeTraceEvent,
        ) -> u64,
    >,
    /// Ends a span, on the thread that added it. The duration may be JITSCOPE_NOW. May be null.
    pub complete: Option<extern "C" fn(context: *mut c_void, handle: u64, duration_nanos: i64)>,
}
growable!(JitscopeTracer, first size 40);

pub(super) struct ForeignTracer {
    add: extern "C" fn(*mut c_void, JitscopeText, u8, &JitscopeTraceEvent) -> u64,
    complete: Option<extern "C" fn(*mut c_void, u64, i64)>,
    context: Context,
}

impl ForeignTracer {
    pub fn new(
        JitscopeTracer { context, release, add, complete, .. }: JitscopeTracer,
    ) -> Result<Self> {
        let add = required(add, "the tracer's add")?;
        Ok(Self { add, complete, context: Context { pointer: context, release } })
    }
}

impl Tracer for ForeignTracer {
    fn add(&self, category: &'static Category, flags: Flags, event: &TraceEvent<'_>) -> Handle {
        let storage = &mut ArgStorage::default();
        let (group, event) =
            (storage.texts.keep(category.name()), JitscopeTraceEvent::of(event, storage));
        Handle((self.add)(self.context.pointer, group, flags.bits(), &event))
    }

    fn complete(&self, handle: Handle, duration: Option<Duration>) {
        let nanos =
            duration.map_or(JITSCOPE_NOW, |it| it.as_nanos().try_into().unwrap_or(i64::MAX));
        if let Some(complete) = self.complete {
            complete(self.context.pointer, handle.0, nanos);
        }
    }
}
