//! What reporting many functions costs, alone and under a GDB with a pending breakpoint.

use std::process::Command;
use std::time::Instant;

use jitscope::Dispatcher;
use jitscope::event::*;
use jitscope::listeners::{add_from_list, batch};
use test_support::gdb::session;

const UNDER_GDB: &str = "JITSCOPE_BENCH_UNDER_GDB";

fn main() {
    if std::env::var_os(UNDER_GDB).is_some() {
        return measure("under gdb");
    }
    measure("alone");
    let mut again = Command::new(std::env::current_exe().unwrap());
    let session = session(again.env(UNDER_GDB, "1"), &["break never.toy:1", "run"]);
    session
        .lines()
        .filter(|line| line.starts_with("under gdb"))
        .for_each(|line| println!("{line}"));
}

fn measure(setting: &str) {
    for (count, batched) in [(1000, false), (5000, false), (5000, true)] {
        let dispatcher = Dispatcher::new();
        add_from_list(&dispatcher, "gdb").unwrap();
        let positions = [0, 8, 16, 24].map(|at| Position::new(at, SourcePoint::at_line(at + 1)));
        let start = Instant::now();
        let batch = batched.then(batch);
        for index in 0..count {
            let name = format!("f{index}");
            let function =
                Description::Function(Function::new(FunctionId(index), &name).script("a.toy"));
            let code = Code::new(CodeAddr(0x10000 + index * 64), 32, CodeTag::Function, function);
            dispatcher.emit(|| code.source(SourceInfo::new().positions(&positions)));
        }
        drop(batch);
        let manner = if batched { "in a batch" } else { "one by one" };
        println!("{setting}: {count} functions {manner}: {:.3} s", start.elapsed().as_secs_f64());
    }
}
