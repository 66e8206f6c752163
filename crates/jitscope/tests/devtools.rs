//! The protocol without a transport, and whom the endpoint lets in. The example VM's tests use a
//! real client.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use jitscope::Dispatcher;
use jitscope::devtools::{Options, Server, ServerOptions, Session, Target};
use jitscope::event::*;
use jitscope::type_profile::TypeCollector;
use proptest::prelude::*;
use serde_json::{Value, json};
use tungstenite::Message;
use tungstenite::protocol::frame::coding::CloseCode;

fn call(session: &mut Session, method: &str, params: Value) -> Value {
    let request = json!({ "id": 1, "method": method, "params": params });
    let messages = session.receive(&request.to_string());
    let mut messages = messages.iter().map(|message| message.parse::<Value>().unwrap());
    messages.find(|message| message["id"] == 1).unwrap()
}

fn server(options: ServerOptions) -> Server {
    Server::start(Target::attach(&Arc::default(), Options::new()), options.port(0)).unwrap()
}

fn status(server: &Server, path: &str, headers: &str) -> u32 {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    let mut line = [0; 12];
    stream.read_exact(&mut line).unwrap();
    str::from_utf8(&line[9..]).unwrap().parse().unwrap()
}

#[test]
fn a_profile_is_made_of_the_ticks_that_a_vm_reports_itself() {
    let dispatcher = Arc::new(Dispatcher::new());
    let mut session = Target::attach(&dispatcher, Options::new()).connect();
    for (address, name) in [(0x1000, "inner"), (0x2000, "outer")] {
        let function = Description::Function(Function::new(FunctionId(address), name).line(3));
        dispatcher.emit(|| Code::new(CodeAddr(address), 64, CodeTag::Function, function));
    }
    let tick = || Tick::new(CodeAddr(0x1008), VmState::Js).frames(&[CodeAddr(0x2008)]);
    dispatcher.emit(tick);
    call(&mut session, "Profiler.enable", json!({}));
    call(&mut session, "Profiler.start", json!({}));
    dispatcher.emit(tick);
    dispatcher.emit(tick);

    let profile = &call(&mut session, "Profiler.stop", json!({}))["result"]["profile"];
    let nodes = profile["nodes"].as_array().unwrap();
    let node =
        |name: &str| nodes.iter().find(|it| it["callFrame"]["functionName"] == name).unwrap();
    assert_eq!(profile["samples"], json!([node("inner")["id"], node("inner")["id"]]));
    assert_eq!(node("outer")["children"], json!([node("inner")["id"]]));
    assert_eq!(node("inner")["callFrame"]["lineNumber"], 2);
}

#[test]
fn a_client_that_leaves_stops_what_it_started() {
    let types = Arc::new(TypeCollector::new());
    let target = Target::attach(&Arc::default(), Options::new().types(types.clone()));
    let (mut first, mut second) = (target.connect(), target.connect());
    for method in ["Profiler.startTypeProfile", "Tracing.start"] {
        assert_eq!(call(&mut first, method, Value::Null)["result"], json!({}));
        assert_eq!(call(&mut second, method, Value::Null)["error"]["code"], -32000);
    }
    drop(first);
    assert!(!types.is_started());
    assert_eq!(call(&mut second, "Tracing.start", Value::Null)["result"], json!({}));
    drop(second);
    target.wait_for_disconnect();
}

#[test]
fn bad_messages_get_the_protocols_error_codes() {
    let mut session = Target::attach(&Arc::default(), Options::new()).connect();
    for (message, code) in [
        ("{", -32700),
        (&"[".repeat(100_000), -32700),
        (r#"{"id":1}"#, -32600),
        (r#"{"id":1,"method":"Page.enable"}"#, -32601),
        (r#"{"id":1,"method":"Profiler.setSamplingInterval","params":{"interval":-1}}"#, -32602),
        (r#"{"id":1,"method":"Profiler.stop"}"#, -32000),
    ] {
        assert_eq!(session.receive(message)[0].parse::<Value>().unwrap()["error"]["code"], code);
    }
}

proptest! {
    #[test]
    fn any_text_gets_one_answer(text in r#"[\{\}\[\]":,0-9a-z\\ ]{0,40}"#) {
        let answers = Target::attach(&Arc::default(), Options::new()).connect().receive(&text);
        prop_assert!(answers.len() == 1 && answers[0].parse::<Value>().unwrap()["error"].is_object());
    }
}

#[test]
fn web_pages_are_kept_out() {
    let server = server(ServerOptions::new().allow_origin("http://localhost:8000"));
    assert!(server.address().ip().is_loopback());
    let path = server.url().rsplit_once('/').map(|(_, id)| format!("/{id}")).unwrap();
    let upgrade = "Host: localhost\r\nUpgrade: websocket\r\nSec-WebSocket-Key: a2V5";
    for (path, headers, expected) in [
        ("/json", "Host: localhost:9229", 200),
        ("/json/version", "Host: [::1]:9229", 200),
        ("/json", "Host: rebound.example", 403),
        ("/json", "Host: localhost.example", 403),
        ("/json", "Accept: */*", 403),
        ("/json", "Host: localhost\r\nOrigin: http://page.example", 403),
        ("/json", "no header", 400),
        ("/guessed", upgrade, 404),
        (&path, upgrade, 101),
        (&path, &format!("{upgrade}\r\nOrigin: null"), 403),
        (&path, &format!("{upgrade}\r\nOrigin: devtools://devtools"), 101),
        (&path, &format!("{upgrade}\r\nOrigin: http://localhost:8000"), 101),
    ] {
        assert_eq!(status(&server, path, headers), expected, "{path} with {headers}");
    }
    assert!(path.len() > 32 && !self::server(ServerOptions::new()).url().ends_with(&path));
}

#[test]
fn a_message_over_the_limit_ends_only_its_own_connection() {
    let server = server(ServerOptions::new().max_message_bytes(100));
    let [mut modest, mut greedy] = [(); 2].map(|()| tungstenite::connect(server.url()).unwrap().0);
    greedy.send(" ".repeat(101).into()).unwrap();
    assert!(
        matches!(greedy.read(), Ok(Message::Close(Some(frame))) if frame.code == CloseCode::Size)
    );
    modest.send(r#"{"id":5,"method":"Profiler.enable"}"#.into()).unwrap();
    assert_eq!(modest.read().unwrap(), r#"{"id":5,"result":{}}"#.into());
    drop(server);
    assert!(modest.read().is_err());
}
