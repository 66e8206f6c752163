//! A dispatcher for each isolate that asks for one.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jitscope::event::{CodeAddr, CodeDelete, CodeMove, OwnedCode};
use jitscope::{Dispatcher, Event};

use crate::loader;
use crate::napi::Call;
use crate::translate::Translator;
use crate::v8::{CodeEvent, IsolateId};

/// V8's handler carries no data but the isolate's address.
static ISOLATES: Mutex<Vec<Arc<Isolate>>> = Mutex::new(Vec::new());

pub(crate) struct Isolate {
    id: IsolateId,
    pub(crate) dispatcher: Dispatcher,
    handler_set: AtomicBool,
    translator: Mutex<Translator>,
    /// While V8 lists its code for a listener that joins, which the others have heard of.
    listing: Mutex<Option<Vec<Listed>>>,
}

enum Listed {
    Code(CodeAddr, Box<OwnedCode>),
    Move(CodeMove),
}

impl Isolate {
    /// The caller's isolate. V8 is left alone until a listener joins its dispatcher.
    pub(crate) fn current(call: &Call) -> Result<Arc<Self>, String> {
        let id = IsolateId::current()?;
        if let Some(isolate) = find(id) {
            return Ok(isolate);
        }
        loader::stay_loaded();
        call.on_teardown(move || forget(id))?;
        let isolate = Arc::new(Self {
            id,
            dispatcher: Dispatcher::with_enumerator(move |sink| list_code(id, sink)),
            handler_set: AtomicBool::new(false),
            translator: Mutex::default(),
            listing: Mutex::default(),
        });
        lock(&ISOLATES).push(isolate.clone());
        Ok(isolate)
    }
}

pub(crate) fn deliver(id: IsolateId, event: CodeEvent<'_>) {
    let Some(isolate) = find(id).filter(|isolate| isolate.dispatcher.is_active()) else { return };
    match event {
        CodeEvent::PositionsStarted => lock(&isolate.translator).start_positions(),
        CodeEvent::Position(position) => lock(&isolate.translator).add_position(position),
        CodeEvent::Added(added) => lock(&isolate.translator).with_code(&added, |code| {
            if let Some(listing) = &mut *lock(&isolate.listing) {
                return listing.push(Listed::Code(code.addr, Box::new(OwnedCode::from(&code))));
            }
            isolate.dispatcher.emit(|| code);
        }),
        CodeEvent::Moved { from, to } => {
            let moved = CodeMove::new(from, to);
            if let Some(listing) = &mut *lock(&isolate.listing) {
                listing.push(Listed::Move(moved));
            }
            isolate.dispatcher.emit(|| moved);
        }
        CodeEvent::Removed(addr) => isolate.dispatcher.emit(|| CodeDelete::new(addr)),
    }
}

fn list_code(id: IsolateId, sink: &mut dyn FnMut(&Event<'_>)) {
    let Some(isolate) = find(id).filter(|_| IsolateId::current() == Ok(id)) else { return };
    *lock(&isolate.listing) = Some(Vec::new());
    isolate.handler_set.store(true, Ordering::Relaxed);
    id.report_code();
    let listing = lock(&isolate.listing).take();
    // V8 lists a builtin again for each function that it implements.
    let mut seen = HashSet::new();
    for listed in listing.into_iter().flatten() {
        match listed {
            Listed::Code(addr, _) if !seen.insert(addr) => {}
            Listed::Code(addr, code) => code.with_code_at(addr, |code| sink(&code.into())),
            Listed::Move(moved) => {
                seen.remove(&moved.from);
                sink(&moved.into());
            }
        }
    }
}

/// Dropping the dispatcher flushes its listeners, and takes the isolate's code back from GDB.
fn forget(id: IsolateId) {
    let Some(isolate) = find(id) else { return };
    lock(&ISOLATES).retain(|other| other.id != id);
    // Another addon may have set the handler, if we never did.
    if isolate.handler_set.load(Ordering::Relaxed) {
        id.stop_reporting();
    }
}

fn find(id: IsolateId) -> Option<Arc<Isolate>> {
    lock(&ISOLATES).iter().find(|isolate| isolate.id == id).cloned()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
