//! The DevTools endpoint.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::Arc;

use jitscope::devtools::{Options, Server, ServerOptions, Target};

use crate::dispatcher::{JitscopeDispatcher, hub};
use crate::foreign::{JitscopeText, give, growable, read, required};
use crate::status::{Error, JitscopeStatus, c_string, free, guard};
use crate::types::{JitscopeTypes, collector};

/// Serves the DevTools protocol on 127.0.0.1.
pub struct JitscopeServer {
    _server: Server,
    target: Arc<Target>,
    url: CString,
}

/// What a server offers, and where.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeServerOptions {
    pub size: usize,
    /// What chrome://inspect calls it.
    pub title: JitscopeText,
    /// The type profile that clients may start and take, or null.
    pub types: *const JitscopeTypes,
    /// chrome://inspect looks at 9229. With 0, the system chooses.
    pub port: u64,
}
growable!(JitscopeServerOptions, first size 32);

/// Starts a server, on threads of its own. Profiles need a sampler on the same dispatcher.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_server_start(
    dispatcher: Option<&JitscopeDispatcher>,
    options: *const JitscopeServerOptions,
    server: Option<&mut MaybeUninit<*mut JitscopeServer>>,
) -> JitscopeStatus {
    let start = || {
        // SAFETY: the header's rule for pointers.
        let (options, types) = unsafe { read(options).map(|it| (it, it.types.as_ref())) }?;
        let port = options.port.try_into().map_err(|_| Error::unknown("port", options.port))?;
        let offer = Options::new().title(options.title.or_empty());
        let target = Target::attach(hub(dispatcher)?, offer.types(collector(types).ok().cloned()));
        let server = Server::start(target.clone(), ServerOptions::new().port(port))?;
        Ok(JitscopeServer { url: c_string(&server.url()), _server: server, target })
    };
    guard(|| give(server, start))
}

/// The WebSocket's URL, which lasts as long as the server.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_server_url(server: Option<&JitscopeServer>) -> *const c_char {
    server.map_or(c"", |server| &server.url).as_ptr()
}

/// Blocks until a client has sent Runtime.runIfWaitingForDebugger.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_server_wait_for_client(
    server: Option<&JitscopeServer>,
) -> JitscopeStatus {
    guard(|| required(server, "the server").map(|server| server.target.wait_for_client()))
}

/// Blocks while any client is connected.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_server_wait_for_disconnect(
    server: Option<&JitscopeServer>,
) -> JitscopeStatus {
    guard(|| required(server, "the server").map(|server| server.target.wait_for_disconnect()))
}

/// Disconnects the clients, and frees the server.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_server_free(server: Option<Box<JitscopeServer>>) {
    free(server);
}
