//! Shares an isolate's one handler of code events among the parts of the addon that need them.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use jitscope::event::{CodeAddr, CodeDelete, CodeMove, OwnedCode};
use jitscope::{Dispatcher, Event};
use jitscope_core::internal::lock;

use crate::loader;
use crate::napi::Call;
use crate::positions::{Layout, Lesson};
use crate::translate::Translator;
use crate::v8::{CodeEvent, CodeKind, IsolateId, Receiver};

/// V8's handler carries no data but the isolate's address.
static ISOLATES: Mutex<Vec<Arc<Isolate>>> = Mutex::new(Vec::new());

pub(crate) struct Isolate {
    id: IsolateId,
    pub(crate) dispatcher: Dispatcher,
    observers: Mutex<Vec<Arc<dyn Observer>>>,
    lesson: Mutex<Lesson>,
    handler_set: AtomicBool,
    translator: Mutex<Translator>,
    /// While V8 lists its code for a listener that joins, which the others have heard of.
    listing: Mutex<Option<Vec<Listed>>>,
}

/// Takes an isolate's events as V8 gives them.
pub(crate) trait Observer: Send + Sync {
    fn observe(&self, event: &CodeEvent<'_>);
}

enum Listed {
    Code(CodeAddr, Box<OwnedCode>),
    Move(CodeMove),
}

impl Isolate {
    /// The caller's isolate. V8 is left alone until something needs its events.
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
            observers: Mutex::default(),
            lesson: Mutex::default(),
            handler_set: AtomicBool::new(false),
            translator: Mutex::default(),
            listing: Mutex::default(),
        });
        lock(&ISOLATES).push(isolate.clone());
        Ok(isolate)
    }

    /// Sees to it that positions can be read from the heap, if they can in this Node.
    pub(crate) fn learn_layout(&self, call: &Call) -> Result<(), String> {
        if Layout::get().is_some() {
            return Ok(());
        }
        self.report_new_code();
        call.run_script(Layout::EXAMPLE)
    }

    pub(crate) fn observe_new_code(&self, observer: Arc<dyn Observer>) {
        lock(&self.observers).push(observer);
        self.report_new_code();
    }

    /// The observer hears of the code that exists before this returns.
    pub(crate) fn observe_all_code(&self, observer: Arc<dyn Observer>) {
        // The others have heard of that code.
        let others = std::mem::replace(&mut *lock(&self.observers), vec![observer]);
        self.handler_set.store(true, Ordering::Relaxed);
        self.id.report_code::<Self>();
        lock(&self.observers).extend(others);
    }

    /// Takes the handler away too, unless a listener needs it.
    pub(crate) fn stop_observing(&self) {
        lock(&self.observers).clear();
        if !self.dispatcher.is_active() && self.handler_set.swap(false, Ordering::Relaxed) {
            self.id.stop_reporting();
        }
    }

    fn report_new_code(&self) {
        if !self.handler_set.swap(true, Ordering::Relaxed) {
            self.id.report_new_code::<Self>();
        }
    }

    fn take_lesson(&self, event: &CodeEvent<'_>) {
        let mut lesson = lock(&self.lesson);
        match event {
            CodeEvent::PositionsStarted => lesson.0.clear(),
            CodeEvent::Position(position) => lesson.0.push(*position),
            CodeEvent::Added(added) if added.kind == CodeKind::Bytecode => {
                std::mem::take(&mut *lesson).learn_from(added);
            }
            _ => {}
        }
    }

    fn dispatch(&self, event: &CodeEvent<'_>) {
        match *event {
            CodeEvent::Added(ref added) => lock(&self.translator).with_code(added, |code| {
                if let Some(listing) = &mut *lock(&self.listing) {
                    return listing.push(Listed::Code(code.addr, Box::new(OwnedCode::from(&code))));
                }
                self.dispatcher.emit(|| code);
            }),
            CodeEvent::Moved { from, to } => {
                lock(&self.translator).follow_move(from, to);
                let moved = CodeMove::new(from, to);
                if let Some(listing) = &mut *lock(&self.listing) {
                    listing.push(Listed::Move(moved));
                }
                self.dispatcher.emit(|| moved);
            }
            CodeEvent::Removed(addr) => self.dispatcher.emit(|| CodeDelete::new(addr)),
            CodeEvent::PositionsStarted | CodeEvent::Position(_) => {}
        }
    }
}

impl Receiver for Isolate {
    fn receive(id: IsolateId, event: CodeEvent<'_>) {
        let is_learning = Layout::get().is_none();
        // These are most of the events.
        if !is_learning && matches!(event, CodeEvent::PositionsStarted | CodeEvent::Position(_)) {
            return;
        }
        let Some(isolate) = find(id) else { return };
        if is_learning {
            isolate.take_lesson(&event);
        }
        lock(&isolate.observers).iter().for_each(|observer| observer.observe(&event));
        if isolate.dispatcher.is_active() {
            isolate.dispatch(&event);
        }
    }
}

fn list_code(id: IsolateId, sink: &mut dyn FnMut(&Event<'_>)) {
    let Some(isolate) = find(id).filter(|_| IsolateId::current() == Ok(id)) else { return };
    *lock(&isolate.listing) = Some(Vec::new());
    isolate.handler_set.store(true, Ordering::Relaxed);
    id.report_code::<Isolate>();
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
