//! One VM, as the clients of the protocol see it.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex};

use jitscope_core::Dispatcher;
use jitscope_core::internal::lock;
use jitscope_feedback::type_profile::TypeCollector;

use super::observed::Observed;

/// What a [`Target`] offers.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) title: String,
    pub(super) types: Option<Arc<TypeCollector>>,
}

/// One VM, as clients see it. It follows the VM's scripts and code until it and its sessions are
/// dropped.
pub struct Target {
    pub(super) dispatcher: Arc<Dispatcher>,
    pub(super) observed: Arc<Observed>,
    pub(super) options: Options,
    clients: Mutex<Clients>,
    clients_changed: Condvar,
}

#[derive(Default)]
pub(super) struct Clients {
    pub(super) connected: usize,
    pub(super) have_said_run: bool,
}

impl Options {
    /// No title, and no type profile.
    pub fn new() -> Self {
        Self::default()
    }

    /// What `chrome://inspect` calls the target.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// The collector behind the type-profile methods.
    pub fn types(self, collector: impl Into<Option<Arc<TypeCollector>>>) -> Self {
        Self { types: collector.into(), ..self }
    }
}

impl Target {
    /// Joins the dispatcher as a listener.
    pub fn attach(dispatcher: &Arc<Dispatcher>, options: Options) -> Arc<Self> {
        let (dispatcher, observed) = (dispatcher.clone(), Arc::new(Observed::default()));
        dispatcher.add(observed.clone());
        let (clients, clients_changed) = Default::default();
        Arc::new(Self { dispatcher, observed, options, clients, clients_changed })
    }

    /// Blocks until a client has sent `Runtime.runIfWaitingForDebugger`, so that it can profile a
    /// program from its start.
    pub fn wait_for_client(&self) {
        self.wait_while(|clients| !clients.have_said_run);
    }

    /// Blocks while any session is open, so that a client can take its profile of a program that
    /// has ended.
    pub fn wait_for_disconnect(&self) {
        self.wait_while(|clients| clients.connected > 0);
    }

    fn wait_while(&self, condition: fn(&mut Clients) -> bool) {
        drop(self.clients_changed.wait_while(lock(&self.clients), condition));
    }

    pub(super) fn update(&self, change: fn(&mut Clients)) {
        change(&mut lock(&self.clients));
        self.clients_changed.notify_all();
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        self.dispatcher.remove(&self.observed);
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Target").field("title", &self.options.title).finish_non_exhaustive()
    }
}
