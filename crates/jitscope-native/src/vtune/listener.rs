use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jitscope_core::event::{Code, CodeAddr, OwnedCode};
use jitscope_core::{CodeMap, Dispatcher, Event, Listener, ListenerError};

use super::{MethodId, NotLive, Notifications, nesting};
use crate::common::is_machine_code;
use crate::common::process::ForkSafe;

type ModeCallback = dyn Fn(Notifications) + Send + Sync;

/// Reports one VM's code to VTune, with lines and inlining. A move is an unload and a load.
///
/// With no collector, it leaves its dispatcher at the first event and the reason is in
/// [`Dispatcher::take_failures`]. Ask [`status`](super::status) to know beforehand.
pub struct VTune {
    module: Option<String>,
    notifications: AtomicU32,
    callback: ForkSafe<Option<Arc<ModeCallback>>>,
    methods: ForkSafe<CodeMap<Loaded>>,
}

struct Loaded {
    id: MethodId,
    label: Arc<str>,
    code: OwnedCode,
}

impl VTune {
    /// A listener that reports what the collector's mode calls for.
    pub fn new() -> Self {
        Self {
            module: None,
            notifications: AtomicU32::new(super::mode().notifications().bits()),
            callback: ForkSafe::default(),
            methods: ForkSafe::default(),
        }
    }

    /// Groups the code under this name, such as the VM's, instead of VTune's "Dynamic code".
    #[must_use]
    pub fn module(mut self, name: impl Into<String>) -> Self {
        self.module = Some(name.into());
        self
    }

    /// What is being reported.
    pub fn notifications(&self) -> Notifications {
        Notifications::from_bits(self.notifications.load(Ordering::Relaxed))
    }

    /// Calls `callback` now, and after each [`set_notifications`](Self::set_notifications), so that
    /// the VM knows whether to instrument entries and exits. It replaces an earlier callback.
    pub fn on_mode_changed(&self, callback: impl Fn(Notifications) + Send + Sync + 'static) {
        let callback = Arc::new(callback);
        let _replaced = self.callback.with(|slot| slot.replace(callback.clone()));
        callback(self.notifications());
    }

    /// Changes what is reported. If that turns loads on, all of `dispatcher`'s live code is
    /// reported, and the result is `false` if it has no way to [`replay`](Dispatcher::replay) it.
    pub fn set_notifications(&self, wanted: Notifications, dispatcher: &Dispatcher) -> bool {
        let before = self.notifications.swap(wanted.bits(), Ordering::Relaxed);
        let loads_were_on = Notifications::from_bits(before).contains(Notifications::LOAD);
        let complete = loads_were_on
            || !wanted.contains(Notifications::LOAD)
            || dispatcher.replay(|event| self.report(event));
        if let Some(callback) = self.callback.with(|slot| slot.clone()) {
            callback(wanted);
        }
        complete
    }

    /// Reports that this thread entered the code that holds `addr`, if entries are being reported.
    pub fn enter(&self, addr: CodeAddr) -> bool {
        self.find(Notifications::ENTRY, addr).is_some_and(|(id, label)| super::enter(id, &label))
    }

    /// Reports that this thread left the code that holds `addr`, if exits are being reported.
    pub fn leave(&self, addr: CodeAddr) -> bool {
        self.find(Notifications::EXIT, addr).is_some_and(|(id, label)| super::leave(id, &label))
    }

    fn find(&self, needed: Notifications, addr: CodeAddr) -> Option<(MethodId, Arc<str>)> {
        if !self.notifications().contains(needed) {
            return None;
        }
        self.methods.with(|methods| methods.find(addr).map(|e| (e.value.id, e.value.label.clone())))
    }

    fn report(&self, event: &Event<'_>) {
        match event {
            Event::CodeCreated(code) if is_machine_code(code) => {
                self.methods.with(|methods| self.load(methods, code));
            }
            Event::CodeMoved(moved) => self.methods.with(|methods| {
                if let Some(loaded) = methods.remove(moved.from) {
                    self.unload(&loaded);
                    loaded.code.with_code_at(moved.to, |code| self.load(methods, &code));
                }
            }),
            Event::CodeDeleted(deleted) => self.methods.with(|methods| {
                methods.remove(deleted.addr).inspect(|loaded| self.unload(loaded));
            }),
            _ => {}
        }
    }

    fn load(&self, methods: &mut CodeMap<Loaded>, code: &Code<'_>) {
        let id = MethodId::fresh();
        // The collector copies the instructions itself.
        let kept = OwnedCode::from(&code.bytes(None).unwind(None));
        let loaded = Loaded { id, label: nesting::label(code).into(), code: kept };
        methods.insert(code.addr, code.size, loaded).iter().for_each(|old| self.unload(old));
        if self.notifications().contains(Notifications::LOAD) {
            nesting::load(code, id, self.module.as_deref());
        } else {
            methods.remove(code.addr);
        }
    }

    fn unload(&self, loaded: &Loaded) {
        if self.notifications().contains(Notifications::UNLOAD) {
            super::unload(loaded.id);
        }
    }
}

impl Listener for VTune {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        match super::status() {
            Ok(_) => self.report(event),
            Err(NotLive::ShutDown) => {}
            Err(reason) => return Err(reason.into()),
        }
        Ok(())
    }

    fn name(&self) -> &str {
        "vtune"
    }
}

impl Default for VTune {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for VTune {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VTune")
            .field("notifications", &self.notifications())
            .finish_non_exhaustive()
    }
}
