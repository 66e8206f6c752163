//! The head of an HTTP request, and whether a web page could have sent it.

use std::io::{self, Read};
use std::net::{IpAddr, TcpStream};
use std::time::{Duration, Instant};

use tungstenite::http::uri::Authority;

const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 64;
const TIME_ALLOWED: Duration = Duration::from_secs(5);

pub(super) struct Request {
    pub is_get: bool,
    /// The path, without its query string.
    pub path: String,
    pub host: String,
    pub origin: Option<String>,
    pub websocket_key: Option<String>,
    /// The bytes that were read beyond the end of the headers.
    pub rest: Vec<u8>,
}

impl Request {
    pub fn read(mut stream: &TcpStream) -> io::Result<Self> {
        let (deadline, mut buffer, mut filled) =
            (Instant::now() + TIME_ALLOWED, vec![0; MAX_HEAD_BYTES], 0);
        loop {
            // A time of zero is an error, and so ends the wait.
            stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
            match stream.read(&mut buffer[filled..])? {
                0 => return Err(io::Error::other("the request is cut short, or over 16 KiB")),
                count => filled += count,
            }
            if let Some(request) = Self::parse(&buffer[..filled])? {
                return Ok(request);
            }
        }
    }

    /// A page can make a name of its own resolve to this machine, but not an address.
    pub fn names_host_safely(&self) -> bool {
        self.host.parse::<Authority>().is_ok_and(|authority| {
            let host = authority.host();
            host.eq_ignore_ascii_case("localhost")
                || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        })
    }

    fn parse(bytes: &[u8]) -> io::Result<Option<Self>> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let httparse::Status::Complete(length) = head.parse(bytes).map_err(io::Error::other)?
        else {
            return Ok(None);
        };
        let header = |name: &str| {
            let found = head.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name))?;
            Some(String::from_utf8_lossy(found.value).into_owned())
        };
        Ok(Some(Self {
            is_get: head.method == Some("GET"),
            path: head.path.and_then(|path| path.split('?').next()).unwrap_or_default().into(),
            host: header("Host").unwrap_or_default(),
            origin: header("Origin"),
            websocket_key: header("Sec-WebSocket-Key"),
            rest: bytes[length..].into(),
        }))
    }
}
