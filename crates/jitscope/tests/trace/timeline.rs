//! Code events, deopts, collections and samples on the timeline.

use std::time::Duration;

use jitscope::Dispatcher;
use jitscope::clock::Timestamp;
use jitscope::event::*;
use jitscope::trace::{self, Sink, Thread, Timeline, TimelineListener};
use serde_json::json;
use test_support::trace::{DevToolsThread, devtools_threads};

use crate::support::{FORMATS, Format, args_query, json_of, names, stream, turn};

const THREAD: Thread = Thread::new(40, 41);
const NATIVE: CodeAddr = CodeAddr(0x9000);

fn function(id: u64, name: &str) -> Code<'_> {
    let function = Function::new(FunctionId(id), name).script("app.js").line(id as u32 * 10);
    Code::new(CodeAddr(id << 8), 0x100, CodeTag::Js, Description::Function(function))
}

fn tick(millis: u64, pc: u64, frames: &[CodeAddr]) -> Tick<'_> {
    Tick::new(CodeAddr(pc), VmState::Js).frames(frames).time(Timestamp(millis * 1000))
}

fn replay(events: &[Event<'_>], sink: &mut dyn Sink) {
    let name_native = |addr| (addr == NATIVE).then(|| "memcpy".into());
    let mut timeline = Timeline::new(THREAD).native_names(name_native);
    events.iter().for_each(|event| timeline.add(event, sink).unwrap());
    timeline.finish(sink).unwrap();
    sink.finish().unwrap();
}

fn sampled_calls(thread: &DevToolsThread) -> Vec<String> {
    let calls = thread.entries.iter().filter(|entry| entry.sampled);
    calls.map(|it| format!("{} {} {}:{}", it.depth.unwrap(), it.name, it.url, it.line)).collect()
}

#[test]
fn a_replayed_stream_is_a_flame_chart_in_both_viewers() {
    let positions = [Position::new(0x40, SourcePoint::at_line(31).inlining(0))];
    let inlinings = [Inlining::new(Function::new(FunctionId(3), ""), SourcePoint::at_line(21))];
    let source = SourceInfo::new().positions(&positions).inlinings(&inlinings);
    // The call is the last instruction of `main`, so it returns to the first byte of `hot`.
    let from_main = [CodeAddr(0x200), CodeAddr(0x7777)];
    let from_hot = [CodeAddr(0x210), CodeAddr(0x200)];
    let gc =
        |phase, millis: u64| Event::Gc(Span::new("scavenge", phase).time(Timestamp(millis * 1000)));
    let deopt = Deopt::new(CodeAddr(0x800), DeoptKind::Eager, "wrong map");
    let events = [
        ClockOrigin::new(1_000_000_000).into(),
        Sampling::new(Duration::from_millis(1)).into(),
        function(1, "main").time(Timestamp(100)).into(),
        function(3, "small").into(),
        function(2, "hot").tier(Tier::Optimized).source(source).into(),
        tick(1, 0x110, &[]).into(),
        tick(2, 0x210, &from_main).into(),
        tick(3, 0x250, &from_main).into(),
        tick(4, NATIVE.0, &from_hot).into(),
        tick(5, NATIVE.0, &from_main).top_of_stack(CodeAddr(0x210)).into(),
        CodeMove::new(CodeAddr(0x200), CodeAddr(0x800)).into(),
        tick(6, 0x810, &from_main).into(),
        Wait::new(Timestamp(7000), Duration::from_millis(2)).into(),
        tick(9, 0x110, &[]).into(),
        gc(SpanPhase::Begin, 50),
        gc(SpanPhase::End, 52),
        deopt.source(SourcePoint::at_line(31).inlining(0)).time(Timestamp(53_000)).into(),
        FunctionStep::new("turbofan", "hot")
            .duration(Duration::from_millis(4))
            .time(Timestamp(55_000))
            .into(),
        tick(60, 0x5, &[]).into(),
    ];
    for format in FORMATS {
        let file = format.file(|mut sink| replay(&events, &mut sink));
        file.assert_rows([
            (
                "select depth, name, ts / 1000000 - 1000, dur / 1000000 from slice
                 where category = 'jitscope.stacks' order by ts, depth",
                json!([
                    [0, "samples of thread 41", 1, 6],
                    [1, "main", 1, 6],
                    [2, "hot", 2, 5],
                    [3, "small", 3, 1],
                    [3, "memcpy", 4, 2],
                    [0, "samples of thread 41", 9, 1],
                    [1, "main", 9, 1],
                    [0, "samples of thread 41", 60, 1],
                    [1, "(program)", 60, 1],
                ]),
            ),
            (
                "select name, ts / 1000 - 1000000, dur / 1000, count(*) from slice
                 where category not in ('jitscope.stacks', 'jitscope.profile')
                 group by 1, 2, 3 order by 2",
                json!([
                    ["code created", 100, 0, 3],
                    ["code moved", 5000, 0, 1],
                    ["scavenge", 50_000, 2000, 1],
                    ["turbofan", 51_000, 4000, 1],
                    ["deopt", 53_000, 0, 1],
                ]),
            ),
            (
                &args_query("deopt"),
                json!([
                    ["column", "0"],
                    ["kind", "deopt-eager"],
                    ["line", "31"],
                    ["name", "small"],
                    ["reason", "wrong map"],
                    ["script", "app.js"],
                ]),
            ),
        ]);
        if format == Format::Json {
            let [thread] = &devtools_threads(&file.path)[..] else { panic!("not one thread") };
            assert_eq!((thread.pid, thread.tid), (40, 41));
            assert_eq!(
                sampled_calls(thread),
                [
                    "0 main app.js:10",
                    "1 hot app.js:20",
                    "2 small app.js:30",
                    "2 memcpy :0",
                    "0 main app.js:10"
                ]
            );
            let place_of = |name| {
                thread.entries.iter().find(|it| it.name == name).map(|it| (it.start, it.duration))
            };
            assert_eq!(place_of("hot"), Some((1_002_000.0, 5000.0)));
            assert_eq!(place_of("scavenge"), Some((1_050_000.0, 2000.0)));
        }
    }
}

#[test]
fn each_sampled_thread_has_a_flame_chart_of_its_own() {
    let events = [
        function(1, "main").into(),
        function(2, "helper").into(),
        tick(1, 0x110, &[]).into(),
        tick(1, 0x210, &[]).thread(42).into(),
        Wait::new(Timestamp(2000), Duration::from_millis(9)).thread(42).into(),
        tick(2, 0x110, &[]).thread(41).into(),
        LostTicks::new(7).into(),
        tick(3, 0x110, &[]).into(),
    ];
    let file = Format::Json.file(|mut sink| replay(&events, &mut sink));
    let mut calls = Vec::new();
    for thread in devtools_threads(&file.path) {
        let sampled = thread.entries.into_iter().filter(|entry| entry.sampled);
        calls.extend(
            sampled.map(|entry| format!("{} {} {}", thread.tid, entry.name, entry.duration)),
        );
    }
    calls.sort();
    assert_eq!(calls, ["41 main 3000", "42 helper 1000"]);
    file.assert_rows([(&args_query("samples lost"), json!([["count", "7"]]))]);
}

#[test]
fn a_filter_leaves_categories_out() {
    let events = json_of(|sink| {
        let mut timeline = Timeline::new(THREAD).categories("jitscope.gc");
        timeline.add(&function(1, "main").into(), sink)?;
        timeline.add(&tick(1, 0x110, &[]).into(), sink)?;
        timeline.add(&Event::Gc(Span::new("never ended", SpanPhase::Begin)), sink)?;
        timeline.finish(sink)
    });
    assert_eq!(names(&events), ["never ended"]);
}

#[test]
fn each_live_trace_has_a_profile_that_names_code_made_before_it() {
    let turn = turn();
    let dispatcher = Dispatcher::new();
    dispatcher.add(TimelineListener::new(Timeline::new(Thread::current())));
    dispatcher.emit(|| function(1, "main"));
    dispatcher.emit(|| Sampling::new(Duration::from_secs(60)));
    let work = || {
        let sample = || dispatcher.emit(|| Tick::new(CodeAddr(0x110), VmState::Js));
        let sampler = || {
            for _ in 0..300 {
                std::thread::sleep(Duration::from_micros(10));
                sample();
            }
        };
        {
            trace::span!("vm", "own");
            dispatcher.emit(|| Event::Gc(Span::new("scavenge", SpanPhase::Begin)));
            dispatcher.emit(|| Event::Gc(Span::new("scavenge", SpanPhase::End)));
        }
        std::thread::scope(|scope| _ = scope.spawn(sampler));
    };
    let files = [(); 2].map(|()| Format::Json.file(|sink| stream(sink, "vm,jitscope.*", work)));
    drop(turn);
    for file in files {
        let [thread] = &devtools_threads(&file.path)[..] else { panic!("not one thread") };
        assert_eq!(thread.tid, Thread::current().tid);
        assert_eq!(sampled_calls(thread), ["0 main app.js:10"]);
        let collection = thread.entries.iter().find(|entry| entry.name == "scavenge");
        assert_eq!(collection.unwrap().depth, Some(1));
    }
    assert!(dispatcher.take_failures().is_empty());
}
