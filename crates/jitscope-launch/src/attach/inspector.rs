//! Opens a Node's inspector, and speaks to it.
//! See <https://nodejs.org/en/learn/getting-started/debugging>.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tungstenite::WebSocket;

use super::system::Listener;
use super::target::{Target, wait_for};
use crate::node_options::NodeOptions;

const DEFAULT_PORT: u16 = 9229;
/// Each of these may give a host and a port.
const ADDRESS_OPTIONS: &[&str] =
    &["inspect", "inspect-brk", "inspect-wait", "inspect-port", "debug-port"];
/// Another `jitscope attach` has the port for about this long at most.
const LONGEST_TAKEN: Duration = Duration::from_secs(3);
const LONGEST_OPENING: Duration = Duration::from_secs(10);
const LONGEST_LIST_BYTES: u64 = 64 << 10;

pub(super) struct Inspector {
    listener: Listener,
    pub was_opened_by_us: bool,
}

impl Inspector {
    /// It connects only to a loopback port that the target itself listens on.
    pub fn reach(target: &Target, given: &NodeOptions, open_port: Option<u16>) -> Result<Self> {
        let is_listed =
            given.values_of(&["inspect-publish-uid"]).last().is_none_or(|it| it.contains("http"));
        ensure!(
            is_listed,
            "{target} does not tell where its inspector is: --inspect-publish-uid lacks http"
        );
        let (host, port) = address_in(given);
        let port = open_port.unwrap_or(port);
        let is_open = |it: &Listener| it.is_the_targets && it.address.port() == port;
        let (listener, was_opened_by_us) = match target
            .process
            .listeners()
            .into_iter()
            .find(is_open)
        {
            Some(listener) => (listener, false),
            None if open_port.is_some() => {
                bail!("{target} does not listen on loopback port {port}")
            }
            None if port == 0 && given.first_of(&ADDRESS_OPTIONS[..3]).is_some() => {
                bail!(
                    "{target} has its inspector on a port that the system chose: name it with --port"
                )
            }
            None => (open(target, host, port)?, true),
        };
        Ok(Self { listener, was_opened_by_us })
    }

    /// Has it run an expression, which may close it. So the value is not returned.
    pub fn run(&self, expression: &str, target: &Target) -> Result<()> {
        let address = self.listener.address;
        let mut socket = connect(address).map_err(|error| {
            anyhow!("{target} has no inspector that answers at {address}: {error}")
        })?;
        let params =
            json!({ "expression": expression, "includeCommandLineAPI": true, "silent": true });
        let request = json!({ "id": 1, "method": "Runtime.evaluate", "params": params });
        socket.send(request.to_string().into())?;
        // This gets the answer or the request to close. Node blocks after that until we have gone.
        let _ = socket.read();
        Ok(())
    }

    /// Where it is still open, if it was not before.
    pub fn left_open(&self, target: &Target) -> Option<SocketAddr> {
        let is_open = self.was_opened_by_us && target.process.listeners().contains(&self.listener);
        is_open.then_some(self.listener.address)
    }
}

fn open(target: &Target, host: Option<&str>, port: u16) -> Result<Listener> {
    let is_loopback =
        |host: &str| host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
    if let Some(host) = host.filter(|host| !is_loopback(host)) {
        bail!("{target} would open its inspector at {host}, where other machines might reach it");
    }
    let is_free = |all: &Vec<Listener>| all.iter().all(|it| it.address.port() != port);
    let Some(before) = wait_for(LONGEST_TAKEN, || Some(target.process.listeners()).filter(is_free))
    else {
        bail!(
            "another process has port {port}, the only one on which {target} would open its inspector. \
             Free it, or start Node with --inspect-port=0"
        );
    };
    target.process.ask_for_inspector().map_err(|problem| anyhow!("{target} {problem}"))?;
    let find_new = || {
        let new = target
            .process
            .listeners()
            .into_iter()
            .filter(|it| it.is_the_targets && !before.contains(it));
        // The program may have changed `process.debugPort`.
        new.max_by_key(|it| it.address.port() == port)
    };
    wait_for(LONGEST_OPENING, find_new).ok_or_else(|| {
        anyhow!(
            "{target} opened no inspector within {} s of being asked. The program may take SIGUSR1 itself, \
             or have an inspector open that --port can name. If it is blocked in a synchronous call, \
             the inspector will open afterwards, and stay open",
            LONGEST_OPENING.as_secs()
        )
    })
}

/// Each value is a host, a port, or both with a colon between.
fn address_in(given: &NodeOptions) -> (Option<&str>, u16) {
    let (mut host, mut port) = (None, DEFAULT_PORT);
    for value in given.values_of(ADDRESS_OPTIONS) {
        let (before, last) = value.rsplit_once(':').unwrap_or(("", value));
        let named = last.parse().map(|number| port = number).map_or(value, |()| before);
        host = Some(named.trim_matches(['[', ']'])).filter(|it| !it.is_empty()).or(host);
    }
    (host, port)
}

fn connect(address: SocketAddr) -> Result<WebSocket<TcpStream>> {
    let stream = || {
        let stream = TcpStream::connect_timeout(&address, LONGEST_OPENING)?;
        stream.set_read_timeout(Some(LONGEST_OPENING)).map(|()| stream)
    };
    let mut list = stream()?;
    list.write_all(format!("GET /json/list HTTP/1.1\r\nHost: {address}\r\n\r\n").as_bytes())?;
    let mut list = BufReader::new(list.take(LONGEST_LIST_BYTES));
    (&mut list)
        .lines()
        .map_while(Result::ok)
        .take_while(|header| !header.is_empty())
        .for_each(drop);
    let body = serde_json::Deserializer::from_reader(list).into_iter::<Value>().next();
    let body = body.and_then(Result::ok).unwrap_or_default();
    let id = body[0]["id"].as_str().filter(|_| body[0]["type"] == "node");
    // Only the id is taken from the answer, so that it cannot lead anywhere else.
    let url = format!("ws://{address}/{}", id.ok_or_else(|| anyhow!("something else is there"))?);
    Ok(tungstenite::client(url, stream()?).map_err(|error| anyhow!("{error}"))?.0)
}
