//! Serves a target over a WebSocket, with the `/json` pages that clients find it by.

mod connection;
mod options;
mod request;

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::Target;
use connection::Endpoint;
pub use options::ServerOptions;

/// Each connection has a thread. A connection beyond this number is closed at once.
const MAX_CONNECTIONS: usize = 32;
const RETRY_AFTER: Duration = Duration::from_millis(50);

/// Serves one [`Target`] until it is dropped.
///
/// ```
/// use jitscope::devtools::{Options, Server, ServerOptions, Target};
///
/// let target = Target::attach(&Default::default(), Options::new().title("toy"));
/// let server = Server::start(target, ServerOptions::new().port(0))?;
/// assert!(server.url().starts_with("ws://127.0.0.1:"));
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// A client can read the program's source. Web pages are kept out: the socket's path is random, a
/// request must name the host by address or as `localhost`, and one with an `Origin` must come from
/// DevTools. But any program that can reach the port can learn the path from `/json`.
#[derive(Debug)]
#[must_use = "the server stops when this is dropped"]
pub struct Server {
    endpoint: Arc<Endpoint>,
    address: SocketAddr,
    thread: Option<JoinHandle<()>>,
    pid: u32,
}

impl Server {
    /// Starts listening, on a thread of its own.
    pub fn start(target: Arc<Target>, options: ServerOptions) -> io::Result<Self> {
        let listener = TcpListener::bind(options.address).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {}: {error}", options.address))
        })?;
        let mut address = listener.local_addr()?;
        match address {
            _ if !address.ip().is_unspecified() => {}
            SocketAddr::V4(_) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            SocketAddr::V6(_) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        }
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        let id = format!("{:032x}", u128::from_ne_bytes(random));
        let endpoint = Arc::new(Endpoint { target, options, id, is_stopping: false.into() });
        let accepting = endpoint.clone();
        let thread = spawn(move || accepting.accept(&listener))?;
        Ok(Self { endpoint, address, thread: Some(thread), pid: std::process::id() })
    }

    /// Where it can be reached from this machine.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The WebSocket's URL.
    pub fn url(&self) -> String {
        format!("ws://{}/{}", self.address, self.endpoint.id)
    }
}

impl Endpoint {
    fn accept(self: Arc<Self>, listener: &TcpListener) {
        let mut open: Vec<(TcpStream, JoinHandle<()>)> = Vec::new();
        for stream in listener.incoming().take_while(|_| !self.is_stopping.load(Ordering::Acquire))
        {
            open.retain(|(_, thread)| !thread.is_finished());
            match stream {
                Ok(stream) if open.len() < MAX_CONNECTIONS => {
                    open.extend(self.clone().serve_in_background(stream));
                }
                Ok(_) => {}
                // This happens when the process has no file descriptor left, for example.
                Err(_) => thread::sleep(RETRY_AFTER),
            }
        }
        for (stream, thread) in open {
            let _ = stream.shutdown(Shutdown::Both);
            let _ = thread.join();
        }
    }

    fn serve_in_background(
        self: Arc<Self>,
        stream: TcpStream,
    ) -> io::Result<(TcpStream, JoinHandle<()>)> {
        let handle = stream.try_clone()?;
        let thread = spawn(move || {
            // An error means that the client has gone, so there is nobody to tell.
            let _ = connection::serve(&self, &stream);
            let _ = stream.shutdown(Shutdown::Both);
        })?;
        Ok((handle, thread))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.endpoint.is_stopping.store(true, Ordering::Release);
        // A connection is the only portable way to end an `accept`. A forked child has no thread.
        if self.pid == std::process::id()
            && TcpStream::connect_timeout(&self.address, Duration::from_secs(1)).is_ok()
            && let Some(thread) = self.thread.take()
        {
            let _ = thread.join();
        }
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    jitscope_core::internal::spawn_unsignalled("jitscope-devtools", work)
}
