//! The listeners for native tools, against the real tools where they can be installed.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]
#![allow(unsafe_code)]

#[allow(dead_code)]
#[path = "../../examples/countdown.rs"]
mod countdown;

mod files;
mod gdb;
mod jitdump;
mod list;
mod perf;
mod vtune;

use jitscope::Dispatcher;
use jitscope::event::*;
use test_support::process::in_fork;

fn listening(list: &str) -> Dispatcher {
    let dispatcher = Dispatcher::new();
    jitscope::listeners::add_from_list(&dispatcher, list).unwrap();
    dispatcher
}

/// Sixteen bytes that need not exist.
fn stub(addr: u64, name: &str) -> Code<'_> {
    Code::new(CodeAddr(addr), 16, CodeTag::Stub, Description::Name(name))
}

/// 64 bytes of `outer`, which inlines `middle` twice; the first holds `inner`, whose file is unknown.
fn emit_with_inlining(dispatcher: &Dispatcher, addr: u64) {
    let function = |name, script| Function::new(FunctionId(1), name).script(script).line(10);
    let inlinings = [
        Inlining::new(function("middle", "b.toy"), SourcePoint::at_line(12)),
        Inlining::new(function("inner", ""), SourcePoint::at_line(21).inlining(0)),
    ];
    let positions = [
        (4, 11, None),
        (8, 20, Some(0)),
        (16, 30, Some(1)),
        (24, 13, None),
        (32, 22, Some(0)),
        (48, 0, None),
    ]
    .map(|(at, line, inlining)| Position::new(at, SourcePoint::at_line(line).inlining(inlining)));
    dispatcher.emit(|| {
        Code::new(
            CodeAddr(addr),
            64,
            CodeTag::Function,
            Description::Function(function("outer", "a.toy")),
        )
        .tier(Tier::Optimized)
        .source(SourceInfo::new().positions(&positions).inlinings(&inlinings))
    });
}

/// Reads and deletes a process's perf map.
fn take_perf_map(pid: u32) -> String {
    let path = format!("/tmp/perf-{pid}.map");
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    map
}
