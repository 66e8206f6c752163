//! One connection: a page of JSON, a refusal, or a session.

use std::io::{self, ErrorKind, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::handshake::derive_accept_key;
use tungstenite::protocol::frame::coding::CloseCode;
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use super::ServerOptions;
use super::request::Request;
use crate::{Target, methods};

const POLL_PERIOD: Duration = Duration::from_millis(50);
/// A client that reads nothing for this long is disconnected.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);

/// What all connections of one server share.
#[derive(Debug)]
pub(super) struct Endpoint {
    pub target: Arc<Target>,
    pub options: ServerOptions,
    /// The socket's path.
    pub id: String,
    pub is_stopping: AtomicBool,
}

pub(super) fn serve(endpoint: &Endpoint, stream: &TcpStream) -> tungstenite::Result<()> {
    stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
    stream.set_nodelay(true)?;
    let refuse = |status, reason: &str| Ok(respond(stream, status, "text/plain", reason)?);
    let request = match Request::read(stream) {
        Ok(request) => request,
        Err(error) => return refuse("400 Bad Request", &error.to_string()),
    };
    if !request.names_host_safely() {
        return refuse("403 Forbidden", "the Host must be an IP address or localhost");
    }
    if request.origin.as_ref().is_some_and(|origin| !endpoint.options.origins.contains(origin)) {
        return refuse("403 Forbidden", "this Origin is not allowed");
    }
    if !request.is_get {
        return refuse("405 Method Not Allowed", "only GET is served");
    }
    match (&request.websocket_key, page(endpoint, &request)) {
        (Some(key), _) if request.path.strip_prefix('/') == Some(&endpoint.id) => {
            accept(stream, key)?;
            converse(endpoint, stream, request.rest)
        }
        (None, Some(json)) => Ok(respond(stream, "200 OK", "application/json", &json.to_string())?),
        _ => refuse("404 Not Found", "see /json"),
    }
}

fn page(endpoint: &Endpoint, request: &Request) -> Option<Value> {
    let socket = format!("{}/{}", request.host, endpoint.id);
    match request.path.trim_end_matches('/') {
        // DevTools has its panels for a bare VM only for the type `node`.
        "/json" | "/json/list" => Some(json!([{
            "id": endpoint.id,
            "type": "node",
            "title": endpoint.target.options.title,
            "description": "jitscope",
            "url": "file://",
            "webSocketDebuggerUrl": format!("ws://{socket}"),
            "devtoolsFrontendUrl":
                format!("devtools://devtools/bundled/js_app.html?v8only=true&ws={socket}"),
        }])),
        "/json/version" => Some(json!({
            "Browser": concat!("jitscope/", env!("CARGO_PKG_VERSION")),
            "Protocol-Version": methods::version(),
        })),
        "/json/protocol" => Some(methods::description()),
        _ => None,
    }
}

fn respond(mut stream: &TcpStream, status: &str, kind: &str, body: &str) -> io::Result<()> {
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n\
         X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes())
}

fn accept(mut stream: &TcpStream, key: &str) -> io::Result<()> {
    let response = format!(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        derive_accept_key(key.as_bytes())
    );
    stream.write_all(response.as_bytes())
}

fn converse(endpoint: &Endpoint, stream: &TcpStream, read: Vec<u8>) -> tungstenite::Result<()> {
    stream.set_read_timeout(Some(POLL_PERIOD))?;
    let limit = Some(endpoint.options.max_message_bytes);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let mut socket = WebSocket::from_partially_read(stream, read, Role::Server, Some(config));
    let mut session = endpoint.target.connect();
    loop {
        let messages = match socket.read() {
            Ok(Message::Text(text)) => session.receive(&text),
            Ok(Message::Binary(bytes)) => session.receive(&String::from_utf8_lossy(&bytes)),
            Ok(_) => session.poll(),
            Err(Error::Io(error)) if is_a_pause(&error) => session.poll(),
            Err(Error::Capacity(error)) => {
                let reason = error.to_string().into();
                return socket.close(Some(CloseFrame { code: CloseCode::Size, reason }));
            }
            Err(error) => return Err(error),
        };
        messages.into_iter().try_for_each(|message| socket.send(message.into()))?;
    }
}

fn is_a_pause(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}
