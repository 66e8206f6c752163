//! Listeners that are written in C.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Arc, Weak};

use jitscope::{Dispatcher, Event, Listener, ListenerError};

use crate::code::JitscopeCode;
use crate::dispatcher::{JitscopeDispatcher, hub};
use crate::foreign::{Context, Growable, JitscopeText, Texts, give, growable, pointer, read};
use crate::script::JitscopeScript;
use crate::speculation::{JitscopeDeopt, JitscopeIcMiss};
use crate::status::{JitscopeStatus, free, guard};

/// Hears a dispatcher's events. Any callback may be null.
///
/// They are called on the thread that reports, which may be any thread and several at once. They may
/// report events, and add and remove listeners. One that returns other than 0 gets the listener
/// removed, which jitscope_flush then tells of.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeListener {
    pub size: usize,
    /// What an error message calls it.
    pub name: JitscopeText,
    pub context: *mut c_void,
    /// Called once, after the last of the others has returned.
    pub release: Option<extern "C" fn(context: *mut c_void)>,
    /// Passes on whatever is buffered.
    pub flush: Option<extern "C" fn(context: *mut c_void) -> i32>,
    pub on_script: Option<extern "C" fn(context: *mut c_void, script: &JitscopeScript) -> i32>,
    pub on_code: Option<extern "C" fn(context: *mut c_void, code: &JitscopeCode) -> i32>,
    pub on_move:
        Option<extern "C" fn(context: *mut c_void, from: *const c_void, to: *const c_void) -> i32>,
    pub on_delete: Option<extern "C" fn(context: *mut c_void, start: *const c_void) -> i32>,
    pub on_deopt: Option<extern "C" fn(context: *mut c_void, deopt: &JitscopeDeopt) -> i32>,
    pub on_ic_miss: Option<extern "C" fn(context: *mut c_void, miss: &JitscopeIcMiss) -> i32>,
    /// It must not wait for a thread that reports code.
    pub on_tick: Option<extern "C" fn(context: *mut c_void, tick: &JitscopeTick) -> i32>,
}
growable!(JitscopeListener, first size 96);

/// One sample. Its addresses refer to the code as reported so far.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeTick {
    pub size: usize,
    pub pc: *const c_void,
    /// Return addresses, innermost first.
    pub frames: *const *const c_void,
    pub frame_count: usize,
    /// A JITSCOPE_STATE_ constant.
    pub state: u32,
    /// The system's id for the thread.
    pub thread: u32,
}
growable!(JitscopeTick, first size 40);

/// A listener that has been added.
pub struct JitscopeRegistration {
    dispatcher: Weak<Dispatcher>,
    listener: Weak<ForeignListener>,
}

struct ForeignListener {
    callbacks: JitscopeListener,
    context: Context,
    name: String,
}

// SAFETY: of the pointers in `callbacks`, only the functions are used.
unsafe impl Send for ForeignListener {}
// SAFETY: as above.
unsafe impl Sync for ForeignListener {}

/// Adds a listener. If `registration` is null, it stays for as long as the dispatcher.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_add_listener(
    dispatcher: Option<&JitscopeDispatcher>,
    listener: *const JitscopeListener,
    registration: Option<&mut MaybeUninit<*mut JitscopeRegistration>>,
) -> JitscopeStatus {
    let add = || {
        // SAFETY: the header's rule for pointers.
        let (dispatcher, callbacks) = (hub(dispatcher)?, unsafe { read(listener) }?);
        let context = Context { pointer: callbacks.context, release: callbacks.release };
        let name = callbacks.name.optional().unwrap_or("a listener".into()).into();
        let added = Arc::new(ForeignListener { callbacks, context, name });
        let listener = Arc::downgrade(&added);
        dispatcher.add(added);
        Ok(JitscopeRegistration { dispatcher: Arc::downgrade(dispatcher), listener })
    };
    guard(|| if registration.is_some() { give(registration, add) } else { add().map(drop) })
}

/// Flushes and removes the listener, if it is still there, and frees the registration. It does not
/// wait for callbacks that are under way on other threads.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_remove_listener(registration: Option<Box<JitscopeRegistration>>) {
    guard(|| {
        if let Some(registration) = &registration
            && let Some(dispatcher) = registration.dispatcher.upgrade()
            && let Some(listener) = registration.listener.upgrade()
        {
            dispatcher.remove(&listener);
        }
        Ok(())
    });
    free(registration);
}

impl Listener for ForeignListener {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        let (on, context, texts) = (&self.callbacks, self.context.pointer, &mut Texts::default());
        outcome(match event {
            Event::Script(it) => on.on_script.map(|on| on(context, &JitscopeScript::of(it, texts))),
            Event::CodeCreated(it) if !it.made_up => {
                on.on_code.map(|on| JitscopeCode::lend(it, |code| on(context, code)))
            }
            Event::CodeMoved(it) => {
                on.on_move.map(|on| on(context, pointer(it.from), pointer(it.to)))
            }
            Event::CodeDeleted(it) => on.on_delete.map(|on| on(context, pointer(it.addr))),
            Event::Deoptimized(it) => {
                on.on_deopt.map(|on| on(context, &JitscopeDeopt::of(it, texts)))
            }
            Event::Ic(it) => on.on_ic_miss.map(|on| on(context, &JitscopeIcMiss::of(it, texts))),
            Event::Tick(it) => on.on_tick.map(|on| {
                let tick = JitscopeTick {
                    pc: pointer(it.pc),
                    frames: it.frames.as_ptr().cast(),
                    frame_count: it.frames.len(),
                    state: it.state.number().into(),
                    thread: it.thread.unwrap_or_default(),
                    ..Growable::empty()
                };
                on(context, &tick)
            }),
            _ => None,
        })
    }

    fn flush(&self) -> Result<(), ListenerError> {
        outcome(self.callbacks.flush.map(|flush| flush(self.context.pointer)))
    }

    fn name(&self) -> &str {
        &self.name
    }
}

fn outcome(returned: Option<i32>) -> Result<(), ListenerError> {
    match returned {
        None | Some(0) => Ok(()),
        Some(status) => Err(format!("it returned {status}").into()),
    }
}
