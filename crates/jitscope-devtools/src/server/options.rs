use std::net::{Ipv4Addr, SocketAddr};

/// Says where a [`Server`](super::Server) listens, and which clients it admits.
#[derive(Clone, Debug)]
#[must_use]
pub struct ServerOptions {
    pub(super) address: SocketAddr,
    pub(super) origins: Vec<String>,
    pub(super) max_message_bytes: usize,
}

impl ServerOptions {
    /// Listens on `127.0.0.1:9229`, where `chrome://inspect` looks.
    pub fn new() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 9229).into(),
            origins: vec!["devtools://devtools".into()],
            max_message_bytes: 1 << 20,
        }
    }

    /// Another port. With 0, the system chooses.
    pub fn port(mut self, port: u16) -> Self {
        self.address.set_port(port);
        self
    }

    /// Another address. Anyone who can reach it can connect.
    pub fn address(self, address: SocketAddr) -> Self {
        Self { address, ..self }
    }

    /// Also admits pages from this origin, such as `http://localhost:8000`.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// A client that sends a longer message is disconnected. The default is 1 MiB.
    pub fn max_message_bytes(self, max_message_bytes: usize) -> Self {
        Self { max_message_bytes, ..self }
    }
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self::new()
    }
}
