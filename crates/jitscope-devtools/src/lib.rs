//! Lets Chrome DevTools, or any client of its protocol, profile and trace a VM.
//!
//! A [`Target`] stands for one VM. Each client gets a [`Session`], which turns messages into
//! answers and knows of no transport. With the feature `devtools-server`, a `Server` carries them
//! over a WebSocket.
//!
//! ```
//! use std::sync::Arc;
//! use jitscope::devtools::{Options, Target};
//! use jitscope::event::{Script, ScriptId};
//!
//! let dispatcher = Arc::new(jitscope::Dispatcher::new());
//! let target = Target::attach(&dispatcher, Options::new().title("toy"));
//! dispatcher.emit(|| Script::new(ScriptId(7), "main.toy", "print(1);"));
//!
//! let mut session = target.connect();
//! let request = r#"{"id":1,"method":"Debugger.getScriptSource","params":{"scriptId":"7"}}"#;
//! assert_eq!(session.receive(request), [r#"{"id":1,"result":{"scriptSource":"print(1);"}}"#]);
//! ```
//!
//! A profile's samples come from the dispatcher's sampler, which can be idle until then, or are the
//! ticks that the VM reports itself. Sessions never stop the VM or run its code. `docs/devtools.md`
//! lists the methods.

mod cpu_profile;
mod message;
mod methods;
mod observed;
mod profiler;
#[cfg(feature = "server")]
mod server;
mod session;
mod sources;
mod tracing;

use std::fmt;
use std::sync::{Arc, Condvar, Mutex};

use jitscope_core::Dispatcher;
use jitscope_core::internal::lock;
use jitscope_feedback::type_profile::TypeCollector;

use observed::Observed;
#[cfg(feature = "server")]
pub use server::{Server, ServerOptions};
pub use session::Session;

/// What a [`Target`] offers.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    title: String,
    types: Option<Arc<TypeCollector>>,
}

/// One VM, as clients see it. It follows the VM's scripts and code until it and its sessions are
/// dropped.
pub struct Target {
    dispatcher: Arc<Dispatcher>,
    observed: Arc<Observed>,
    options: Options,
    clients: Mutex<Clients>,
    clients_changed: Condvar,
}

#[derive(Default)]
struct Clients {
    connected: usize,
    have_said_run: bool,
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

    /// A session for a new client.
    pub fn connect(self: &Arc<Self>) -> Session {
        self.update(|clients| clients.connected += 1);
        Session::new(self.clone())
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

    fn update(&self, change: fn(&mut Clients)) {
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
