//! Opens a Node's inspector, speaks to it, and closes it again.
//! See <https://nodejs.org/en/learn/getting-started/debugging>.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tungstenite::WebSocket;

use super::listeners::{self, Listener};
use super::target::{Target, wait_for};
use crate::node_options::NodeOptions;

const DEFAULT_PORT: u16 = 9229;
/// Each of these may give a host and a port.
const ADDRESS_OPTIONS: &[&str] =
    &["inspect", "inspect-brk", "inspect-wait", "inspect-port", "debug-port"];
/// Another `jitscope attach` has the port for about this long at most.
const LONGEST_TAKEN: Duration = Duration::from_secs(3);
const LONGEST_OPENING: Duration = Duration::from_secs(10);
/// V8 walks its whole heap to list the code.
const LONGEST_ANSWER: Duration = Duration::from_secs(60);
const LONGEST_LIST_BYTES: u64 = 64 << 10;

pub(super) struct Inspector {
    socket: WebSocket<TcpStream>,
    listener: Listener,
    pub was_opened_by_us: bool,
    last_id: u64,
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
        let (listener, was_opened_by_us) = match listeners::around(target).into_iter().find(is_open)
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
        let socket = connect(listener.address).map_err(|error| {
            anyhow!("{target} has no inspector that answers at {}: {error}", listener.address)
        })?;
        Ok(Self { socket, listener, was_opened_by_us, last_id: 0 })
    }

    /// An exception is returned as the first line of its message.
    pub fn evaluate(&mut self, expression: &str) -> Result<()> {
        self.send(expression)?;
        let answer = loop {
            let message = self
                .socket
                .read()
                .map_err(|error| anyhow!("its inspector gave no answer ({error})"))?;
            let answer: Value = serde_json::from_slice(&message.into_data()).unwrap_or_default();
            if answer["id"] == self.last_id {
                break answer;
            }
        };
        let thrown = &answer["result"]["exceptionDetails"]["exception"]["description"];
        match thrown
            .as_str()
            .or(answer["error"]["message"].as_str())
            .and_then(|it| it.lines().next())
        {
            Some(line) => bail!("{}", line.trim_start_matches("Error: ")),
            None => Ok(()),
        }
    }

    /// Closes the inspector, unless it was open before.
    pub fn leave(mut self, target: &Target) -> Result<()> {
        if !self.was_opened_by_us {
            let _ = self.socket.close(None);
            return Ok(());
        }
        // No answer comes, since this ends the connection.
        let _ = self.send("require('node:inspector').close()");
        let is_closed = || (!listeners::around(target).contains(&self.listener)).then_some(());
        wait_for(LONGEST_OPENING, is_closed).ok_or_else(|| {
            anyhow!("The inspector of {target} is still open at {}", self.listener.address)
        })
    }

    fn send(&mut self, expression: &str) -> Result<()> {
        self.last_id += 1;
        let params =
            json!({ "expression": expression, "includeCommandLineAPI": true, "silent": true });
        let request = json!({ "id": self.last_id, "method": "Runtime.evaluate", "params": params });
        Ok(self.socket.send(request.to_string().into())?)
    }
}

fn open(target: &Target, host: Option<&str>, port: u16) -> Result<Listener> {
    let is_loopback =
        |host: &str| host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
    if let Some(host) = host.filter(|host| !is_loopback(host)) {
        bail!("{target} would open its inspector at {host}, where other machines might reach it");
    }
    let is_free = |all: &Vec<Listener>| all.iter().all(|it| it.address.port() != port);
    let Some(before) = wait_for(LONGEST_TAKEN, || Some(listeners::around(target)).filter(is_free))
    else {
        bail!(
            "another process has port {port}, the only one on which {target} would open its inspector. \
             Free it, or start Node with --inspect-port=0"
        );
    };
    target.ask_for_inspector()?;
    let find_new = || {
        let new = listeners::around(target)
            .into_iter()
            .filter(|it| it.is_the_targets && !before.contains(it));
        // The program may have changed `process.debugPort`.
        new.max_by_key(|it| it.address.port() == port)
    };
    wait_for(LONGEST_OPENING, find_new).ok_or_else(|| {
        anyhow!(
            "{target} opened no inspector within {} s of SIGUSR1. The program may take that signal itself, \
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
    let stream = |timeout| {
        let stream = TcpStream::connect_timeout(&address, LONGEST_OPENING)?;
        stream.set_read_timeout(Some(timeout)).map(|()| stream)
    };
    let mut list = stream(LONGEST_OPENING)?;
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
    Ok(tungstenite::client(url, stream(LONGEST_ANSWER)?).map_err(|error| anyhow!("{error}"))?.0)
}
