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
mod target;
mod tracing;

#[cfg(feature = "server")]
pub use server::{Server, ServerOptions};
pub use session::Session;
pub use target::{Options, Target};
