//! DevTools messages, one a line, with the VM at work between them. Each gets a JSON answer.
#![no_main]

use std::sync::Arc;

use jitscope::devtools::{Options, Target};
use jitscope::event::{Code, CodeAddr, CodeTag, Description, Script, ScriptId, Tick, VmState};

libfuzzer_sys::fuzz_target!(|messages: &str| {
    let dispatcher = Arc::default();
    let target = Target::attach(&dispatcher, Options::new().types(Arc::default()));
    dispatcher.emit(|| Script::new(ScriptId(1), "main.toy", "print(1);"));
    dispatcher.emit(|| Code::new(CodeAddr(0x1000), 64, CodeTag::Stub, Description::Name("add")));
    let mut session = target.connect();
    for message in messages.lines() {
        let answers = session.receive(message);
        assert!(!answers.is_empty());
        for answer in answers {
            answer.parse::<serde_json::Value>().unwrap();
        }
        dispatcher.emit(|| Tick::new(CodeAddr(0x1004), VmState::Js));
        jitscope::trace::instant!("vm", "step");
    }
});
