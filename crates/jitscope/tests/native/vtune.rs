//! What a stand-in for VTune's collector receives.

use std::collections::HashSet;
use std::process::Command;
use std::sync::{Arc, Mutex};

use jitscope::Dispatcher;
use jitscope::event::*;
use jitscope::listeners::vtune::{self, *};
use test_support::process::{guest, run};
use test_support::vtune::collect;

use crate::{emit_with_inlining, in_fork, listening, stub};

#[track_caller]
fn check(program: &mut Command, expected: &[&str]) {
    let (_, received) = collect(tempfile::tempdir().unwrap().path(), program);
    assert_eq!(
        received.iter().map(|event| event.0.replace('\t', " ")).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn every_event_of_the_api_arrives() {
    let mut program = guest(|| {
        assert_eq!(vtune::status(), Ok(Mode::Sampling));
        let lines = [LineEnd { end: 8, line: 10 }, LineEnd { end: 32, line: 11 }];
        let method = Method::new(MethodId::fresh(), "a\0b", CodeAddr(0x100), 32);
        assert!(load(
            &method.lines(&lines).source_file("f").class_name("C").class_id(7).user_data(b"xy")
        ));
        assert!(load(&method.module("vm")));
        assert!(load(&method.source_file("f").architecture(Architecture::Bits32)));
        assert!(load(&Method::new(MethodId::fresh(), "in", CodeAddr(0x108), 8).parent(method.id)));
        assert!(update(&method));
        assert!(update_segment(CodeAddr(0x110), 4, Segment::Data, "%d"));
        assert!(!enter(method.id, "a") && !leave(method.id, "a"));
        assert!(!load(&Method::new(MethodId(999), "reserved", CodeAddr(0x100), 32)));
        assert!(!load(&Method::new(method.id, "empty", CodeAddr(0x100), 0)));
        assert!(unload(method.id));
        assert!(shutdown() && !shutdown());
        finalize_process();
        assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains("collector.so"));
        assert!(!load(&method));
        assert_eq!((vtune::status(), mode()), (Err(NotLive::ShutDown), Mode::Off));
    });
    check(
        &mut program,
        &[
            "event=13 id=1000 name=a b start=0x100 size=32 class=C file=f lines=8:10 32:11 class_id=7 data=xy environment=2",
            "event=21 id=1000 name=a b start=0x100 size=32 module=vm",
            "event=22 id=1000 name=a b start=0x100 size=32 file=f architecture=1",
            "event=16 id=1001 name=in start=0x108 size=8 parent=1000",
            "event=15 id=1000 name=a b start=0x100 size=32",
            "event=17 start=0x110 size=4 segment=2 format=%d",
            "event=14 id=1000",
            "event=2",
        ],
    );
}

#[test]
fn inlined_code_becomes_nested_methods() {
    check(
        &mut guest(|| emit_with_inlining(&listening("vtune"), 0x1000)),
        &[
            "event=13 id=1000 name=outer a.toy:10 [optimized] start=0x1000 size=64 file=a.toy lines=4:10 8:11 24:12 32:13 48:12 64:0",
            "event=16 id=1001 name=middle b.toy:10 [optimized] start=0x1008 size=16 file=b.toy lines=8:20 16:21 parent=1000",
            "event=16 id=1002 name=middle b.toy:10 [optimized] start=0x1020 size=16 file=b.toy lines=16:22 parent=1000",
            "event=16 id=1003 name=inner :10 [optimized] start=0x1010 size=8 lines=8:30 parent=1001",
            "event=2",
        ],
    );
}

#[test]
fn code_is_unloaded_when_it_moves_is_overwritten_or_is_deleted() {
    let mut program = guest(|| {
        let dispatcher = Dispatcher::new();
        dispatcher.add(Arc::new(VTune::new().module("vm")));
        dispatcher.emit(|| stub(0x900, "bytecode").tier(Tier::Interpreted));
        dispatcher.emit(|| stub(0x100, "old"));
        dispatcher.emit(|| CodeMove::new(CodeAddr(0x100), CodeAddr(0x200)));
        in_fork(|| std::process::exit(0));
        dispatcher.emit(|| stub(0x208, "new"));
        dispatcher.emit(|| CodeDelete::new(CodeAddr(0x208)));
    });
    check(
        &mut program,
        &[
            "event=21 id=1000 name=old start=0x100 size=16 module=vm",
            "event=14 id=1000",
            "event=21 id=1001 name=old start=0x200 size=16 module=vm",
            "event=14 id=1001",
            "event=21 id=1002 name=new start=0x208 size=16 module=vm",
            "event=14 id=1002",
            "event=2",
        ],
    );
}

#[test]
fn turning_loads_on_replays_live_code() {
    let mut program = guest(|| {
        let (dispatcher, listener) = (Dispatcher::with_retained_code(), Arc::new(VTune::new()));
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = heard.clone();
        listener.on_mode_changed(move |wanted| log.lock().unwrap().push(wanted.bits()));
        dispatcher.add(listener.clone());
        listener.set_notifications(Notifications::NONE, &dispatcher);
        dispatcher.emit(|| stub(0x100, "live"));
        dispatcher.emit(|| stub(0x200, "dead"));
        dispatcher.emit(|| CodeDelete::new(CodeAddr(0x200)));
        assert!(listener.set_notifications(Notifications::LOAD, &dispatcher));
        assert!(listener.set_notifications(Notifications::LOAD, &dispatcher));
        dispatcher.emit(|| CodeDelete::new(CodeAddr(0x100)));
        assert_eq!(*heard.lock().unwrap(), [3, 0, 1, 1]);

        listener.set_notifications(Notifications::NONE, &dispatcher);
        assert!(!listener.set_notifications(Notifications::LOAD, &Dispatcher::new()));
    });
    check(&mut program, &["event=13 id=1002 name=live start=0x100 size=16", "event=2"]);
}

#[test]
fn calls_are_reported_in_call_graph_mode() {
    let mut program = guest(|| {
        let (dispatcher, listener) = (Dispatcher::new(), Arc::new(VTune::new()));
        assert_eq!((mode(), listener.notifications().bits()), (Mode::CallGraph, 15));
        dispatcher.add(listener.clone());
        dispatcher.emit(|| stub(0x100, "f"));
        let (enter, leave) =
            (|| listener.enter(CodeAddr(0x104)), || listener.leave(CodeAddr(0x104)));
        assert!(enter() && enter());
        std::thread::scope(|scope| _ = scope.spawn(|| assert!(!leave() && enter())));
        assert!(leave() && leave() && !leave() && enter());
        finalize_thread();
        assert!(!leave() && !listener.enter(CodeAddr(0x200)));
    });
    check(
        program.env("COLLECTOR_MODE", "2"),
        &[
            "event=13 id=1000 name=f start=0x100 size=16",
            "event=19 id=1000 stack=10000 name=f",
            "event=19 id=1000 stack=9999 name=f",
            "event=19 id=1000 stack=10000 name=f",
            "event=20 id=1000 stack=10000 name=f",
            "event=20 id=1000 stack=4294967295 name=f",
            "event=19 id=1000 stack=10000 name=f",
            "event=2",
        ],
    );
}

#[test]
fn threads_get_distinct_ids_and_take_turns() {
    let mut program = guest(|| {
        let vm = || {
            let dispatcher = listening("vtune");
            (1..=1000).for_each(|index| dispatcher.emit(|| stub(index * 16, "f")));
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(vm)));
    });
    let (_, received) = collect(tempfile::tempdir().unwrap().path(), &mut program);
    assert_eq!(received.len(), 4001);
    let ids: HashSet<_> = received[..4000].iter().map(|load| load.number("id")).collect();
    assert_eq!(ids, (1000..5000).collect());
}

#[test]
fn without_a_collector_it_says_why_and_leaves() {
    let program = || {
        guest(|| {
            let (dispatcher, listener) = (Dispatcher::new(), Arc::new(VTune::new()));
            listener.on_mode_changed(|wanted| println!("wanted {}", wanted.bits()));
            dispatcher.add(listener);
            dispatcher.emit(|| stub(0x100, "f"));
            assert!(!dispatcher.is_active() && !shutdown());
            println!("{}", dispatcher.take_failures()[0]);
        })
    };
    for (collector, reason) in [
        ("", "is not set"),
        ("/no/such.so", "names no usable collector: /no/such.so"),
        ("libc.so.6", "undefined symbol: NotifyEvent"),
    ] {
        let output = run(program().env("INTEL_JIT_PROFILER64", collector));
        assert!(output.contains("wanted 0\nvtune failed: INTEL_JIT_PROFILER64 "), "{output}");
        assert!(output.contains(reason), "{output}");
    }
    let (output, received) =
        collect(tempfile::tempdir().unwrap().path(), program().env("COLLECTOR_MODE", "0"));
    assert!(output.contains("is not profiling") && received.is_empty(), "{output}");
}
