//! A script in which every position took time, so that all of it is read for causes. Its first line is
//! also the pattern of a regular expression that was being matched.
#![no_main]

mod analysed;

use jitscope::event::*;

const FUNCTION: u64 = 0x10_0000;
const PATTERN: CodeAddr = CodeAddr(0x1000);

libfuzzer_sys::fuzz_target!(|source: &str| {
    let offsets = 0..source.encode_utf16().count() as u32;
    let positions: Vec<_> =
        offsets.clone().map(|it| Position::new(it, SourcePoint::at_offset(it))).collect();
    let function = Function::new(FunctionId(1), "f").script("/a.js").line(1).column(1);
    let code =
        Code::new(CodeAddr(FUNCTION), 1 << 16, CodeTag::Function, Description::Function(function));
    let pattern = Description::RegExp(source.lines().next().unwrap_or_default());
    analysed::analyse(|sink| {
        sink(&Engine::new("V8", "13.6").into());
        sink(&Script::new(ScriptId(1), "/a.js", source).into());
        sink(&code.source(SourceInfo::new().script(ScriptId(1)).positions(&positions)).into());
        sink(&Code::new(PATTERN, 64, CodeTag::RegExp, pattern).into());
        for offset in offsets.step_by(2) {
            let caller = [CodeAddr(FUNCTION + u64::from(offset) + 1)];
            sink(&Tick::new(PATTERN, VmState::Js).frames(&caller).into());
        }
    });
});
