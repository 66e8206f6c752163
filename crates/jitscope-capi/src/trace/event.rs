//! Categories, events and spans.

use std::cell::RefCell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jitscope::trace::{Category, Phase, Scope, Span, Thread, TraceEvent};

use super::arg::{ArgStorage, JitscopeArg};
use crate::foreign::{Growable, JitscopeText, growable, read, read_all, required};
use crate::status::{Error, JITSCOPE_BAD_VALUE, JitscopeStatus, Result, guard};

/// The event's `duration_nanos` counts.
pub const JITSCOPE_EVENT_HAS_DURATION: u32 = 1;
/// Its `id` counts.
pub const JITSCOPE_EVENT_HAS_ID: u32 = 2;
/// Its `context_id` counts.
pub const JITSCOPE_EVENT_HAS_CONTEXT_ID: u32 = 4;
/// An arrow of its `bind_id` arrives here.
pub const JITSCOPE_EVENT_FLOW_IN: u32 = 8;
/// An arrow of its `bind_id` leaves from here.
pub const JITSCOPE_EVENT_FLOW_OUT: u32 = 16;
/// The end of a flow points at the thread's next span, and not at the enclosing one.
pub const JITSCOPE_EVENT_BINDS_TO_NEXT: u32 = 32;
/// An instant reaches across its process.
pub const JITSCOPE_EVENT_PROCESS_SCOPE: u32 = 64;
/// An instant reaches across the whole trace.
pub const JITSCOPE_EVENT_GLOBAL_SCOPE: u32 = 128;

/// As a span's duration: it ends now.
pub const JITSCOPE_NOW: i64 = -1;

/// A category group, such as "gc" or "gc,heap". Its first byte is 0 while it is off, and holds its
/// JITSCOPE_FOR_ bits while it is on. It is never freed.
pub struct JitscopeCategory;

/// One entry of a trace.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeTraceEvent {
    pub size: usize,
    pub name: JitscopeText,
    pub args: *const JitscopeArg,
    pub arg_count: usize,
    /// On CLOCK_MONOTONIC. 0 is now.
    pub time_nanos: u64,
    pub duration_nanos: u64,
    /// Ties async events or flow events together.
    pub id: u64,
    /// The VM context that it belongs to.
    pub context_id: u64,
    /// Joins spans by arrows.
    pub bind_id: u64,
    /// The letter of trace-event JSON: 'X' a span, 'B' and 'E' its two ends, 'I' an instant, 'C' a
    /// counter, 'b', 'n' and 'e' async events, 's', 't' and 'f' a flow, and 'M' a name.
    pub phase: u32,
    /// JITSCOPE_EVENT_ bits.
    pub flags: u32,
    /// Both 0 for the calling thread.
    pub pid: u32,
    pub tid: u32,
}
growable!(JitscopeTraceEvent, first size 88);

/// C gets a number for each, so that ending one twice, or on another thread, does no harm.
struct OpenSpans {
    spans: Vec<(u64, Span)>,
    last_number: u64,
}

thread_local! {
    static OPEN: RefCell<OpenSpans> = {
        static THREADS: AtomicU64 = AtomicU64::new(0);
        let last_number = THREADS.fetch_add(1 << 40, Ordering::Relaxed);
        RefCell::new(OpenSpans { spans: Vec::new(), last_number })
    };
}

/// The category of this name, which is made on first use. It takes a lock, so keep the result.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_category(group: JitscopeText) -> *const JitscopeCategory {
    std::ptr::from_ref(Category::get(&group.or_empty())).cast()
}

/// Gives an event to the tracer, if its category is on. An 'X' with no duration stays open until
/// the number in `span` is passed to jitscope_trace_end_span. For other events, `span` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_trace_add(
    category: *const JitscopeCategory,
    event: *const JitscopeTraceEvent,
    span: Option<&mut MaybeUninit<u64>>,
) -> JitscopeStatus {
    guard(|| {
        let number = span.map(|span| span.write(0));
        // SAFETY: the header's rule for pointers, and a category's came from `jitscope_category`.
        let (category, event, args) = unsafe {
            let (category, event) = (category.cast::<Category>().as_ref(), read(event)?);
            (required(category, "the category")?, event, read_all(event.args, event.arg_count)?)
        };
        let args = args.iter().map(|arg| arg.as_arg(0)).collect::<Result<Vec<_>>>()?;
        let name = event.name.required("the event's name")?;
        let event = event.as_event(category, &name)?.args(&args);
        if event.phase != Phase::Complete || event.duration_nanos.is_some() {
            category.add(&event);
            return Ok(());
        }
        let (number, span) = (required(number, "the place for the span")?, category.add(&event));
        let keep = |open: &mut OpenSpans| {
            open.last_number += 1;
            *number = open.spans.push_mut((open.last_number, span)).0;
        };
        OPEN.try_with(|open| keep(&mut open.borrow_mut())).map_err(Error::failed)
    })
}

/// Ends a span on the thread that began it, this long after it began, or at JITSCOPE_NOW. The number
/// 0 is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_trace_end_span(span: u64, duration_nanos: i64) -> JitscopeStatus {
    let take = |open: &mut OpenSpans| {
        let index = open.spans.iter().rposition(|it| it.0 == span)?;
        Some(open.spans.remove(index).1)
    };
    guard(|| {
        let found = OPEN.try_with(|open| take(&mut open.borrow_mut())).ok().flatten();
        match (found, u64::try_from(duration_nanos)) {
            (Some(span), Ok(nanos)) => span.set_duration(Duration::from_nanos(nanos)),
            (Some(span), Err(_)) => span.end(),
            (None, _) if span == 0 => {}
            (None, _) => {
                return Err(Error::new(JITSCOPE_BAD_VALUE, "this thread has no such span"));
            }
        }
        Ok(())
    })
}

impl JitscopeTraceEvent {
    fn as_event<'a>(&self, category: &'a Category, name: &'a str) -> Result<TraceEvent<'a>> {
        let has = |bits| self.flags & bits != 0;
        let letter = char::from_u32(self.phase).filter(char::is_ascii_alphabetic);
        let phase = Phase::from_letter(letter.ok_or_else(|| Error::unknown("phase", self.phase))?);
        let scope = match (has(JITSCOPE_EVENT_GLOBAL_SCOPE), has(JITSCOPE_EVENT_PROCESS_SCOPE)) {
            (true, _) => Scope::Global,
            (_, true) => Scope::Process,
            _ => Scope::Thread,
        };
        Ok((category.event(phase, name).scope(scope))
            .thread(((self.pid, self.tid) != (0, 0)).then_some(Thread::new(self.pid, self.tid)))
            .time_nanos((self.time_nanos != 0).then_some(self.time_nanos))
            .duration_nanos(has(JITSCOPE_EVENT_HAS_DURATION).then_some(self.duration_nanos))
            .id(has(JITSCOPE_EVENT_HAS_ID).then_some(self.id))
            .context_id(has(JITSCOPE_EVENT_HAS_CONTEXT_ID).then_some(self.context_id))
            .bind_id(has(JITSCOPE_EVENT_FLOW_IN | JITSCOPE_EVENT_FLOW_OUT).then_some(self.bind_id))
            .flow_in(has(JITSCOPE_EVENT_FLOW_IN))
            .flow_out(has(JITSCOPE_EVENT_FLOW_OUT))
            .binds_to_next(has(JITSCOPE_EVENT_BINDS_TO_NEXT)))
    }

    pub(super) fn of(event: &TraceEvent<'_>, storage: &mut ArgStorage) -> Self {
        let bits = [
            (event.duration_nanos.is_some(), JITSCOPE_EVENT_HAS_DURATION),
            (event.id.is_some(), JITSCOPE_EVENT_HAS_ID),
            (event.context_id.is_some(), JITSCOPE_EVENT_HAS_CONTEXT_ID),
            (event.flow_in, JITSCOPE_EVENT_FLOW_IN),
            (event.flow_out, JITSCOPE_EVENT_FLOW_OUT),
            (event.binds_to_next, JITSCOPE_EVENT_BINDS_TO_NEXT),
            (event.scope == Scope::Process, JITSCOPE_EVENT_PROCESS_SCOPE),
            (event.scope == Scope::Global, JITSCOPE_EVENT_GLOBAL_SCOPE),
        ];
        let (args, arg_count) = storage.args(event.args);
        Self {
            name: storage.texts.keep(event.name),
            args,
            arg_count,
            time_nanos: event.time_nanos.unwrap_or(0),
            duration_nanos: event.duration_nanos.unwrap_or(0),
            id: event.id.unwrap_or(0),
            context_id: event.context_id.unwrap_or(0),
            bind_id: event.bind_id.unwrap_or(0),
            phase: event.phase.letter().into(),
            flags: bits.iter().filter(|it| it.0).map(|it| it.1).sum(),
            pid: event.thread.map_or(0, |thread| thread.pid),
            tid: event.thread.map_or(0, |thread| thread.tid),
            ..Self::empty()
        }
    }
}
