//! The hub of one VM's events, and the listeners that come with the library.

use std::sync::Arc;

use jitscope::trace::{Thread, Timeline, TimelineListener};
use jitscope::{Dispatcher, Event, listeners};

use crate::foreign::{JitscopeText, required};
use crate::status::{Error, JitscopeStatus, Result, free, guard};

/// The hub for one VM's events. Each event that is reported to it reaches all of its listeners.
pub struct JitscopeDispatcher(Arc<Dispatcher>);

/// Makes a dispatcher. With `retain_code`, it keeps a copy of all scripts and live code for the
/// listeners that join later.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_dispatcher_new(retain_code: bool) -> Box<JitscopeDispatcher> {
    let dispatcher = if retain_code { Dispatcher::with_retained_code() } else { Dispatcher::new() };
    Box::new(JitscopeDispatcher(Arc::new(dispatcher)))
}

/// Frees it. Its listeners are flushed and released once no recording, sampler or server uses it.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_dispatcher_free(dispatcher: Option<Box<JitscopeDispatcher>>) {
    free(dispatcher);
}

/// Whether events are wanted. Test this before you prepare one.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_is_active(dispatcher: Option<&JitscopeDispatcher>) -> bool {
    dispatcher.is_some_and(|dispatcher| dispatcher.0.is_active())
}

/// Adds the listeners of a list such as "jitdump=/var/tmp,gdb". There are also "perf-map", "vtune"
/// and "v8-log". A null list stands for the variable JITSCOPE_LISTEN. One that fails does not keep
/// the others from starting.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_listen(
    dispatcher: Option<&JitscopeDispatcher>,
    list: JitscopeText,
) -> JitscopeStatus {
    guard(|| {
        let outcome = match list.optional() {
            Some(list) => listeners::add_from_list(hub(dispatcher)?, &list),
            None => listeners::add_from_env(hub(dispatcher)?),
        };
        outcome.map_err(Error::failed)
    })
}

/// Puts the dispatcher's code, deopts, collections and samples into every trace, under the
/// categories "jitscope.*". Call it once, on the VM's main thread.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_add_timeline(dispatcher: Option<&JitscopeDispatcher>) -> JitscopeStatus {
    guard(|| {
        hub(dispatcher)?.add(TimelineListener::new(Timeline::new(Thread::current())));
        Ok(())
    })
}

/// Has every listener pass on what it has buffered. It fails if any listener has failed, and so has
/// been removed, since the last call.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_flush(dispatcher: Option<&JitscopeDispatcher>) -> JitscopeStatus {
    guard(|| {
        let dispatcher = hub(dispatcher)?;
        dispatcher.flush();
        let failures: Vec<_> = dispatcher.take_failures().iter().map(ToString::to_string).collect();
        if failures.is_empty() { Ok(()) } else { Err(Error::failed(failures.join("; "))) }
    })
}

pub(crate) fn hub(dispatcher: Option<&JitscopeDispatcher>) -> Result<&Arc<Dispatcher>> {
    required(dispatcher.map(|dispatcher| &dispatcher.0), "the dispatcher")
}

pub(crate) fn emit<'a>(
    dispatcher: Option<&JitscopeDispatcher>,
    event: impl Into<Event<'a>>,
) -> Result {
    hub(dispatcher).map(|dispatcher| dispatcher.emit(|| event))
}
