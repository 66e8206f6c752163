//! The file writers and the sorter, fed with events that carry their own thread and time.

use jitscope::trace::{Arg, Phase, Scope, Sink, Sorter, Thread, TraceEvent, Value, dict};
use proptest::prelude::*;
use serde_json::json;
use test_support::trace::devtools_threads;

use crate::support::{FORMATS, Format, TraceFile, args_query, json_of};

const MAIN: Thread = Thread::new(10, 10);
const WORKER: Thread = Thread::new(10, 11);
const CHILD: Thread = Thread::new(20, 20);

fn at(letter: char, name: &str, thread: Thread, time: u64) -> TraceEvent<'_> {
    TraceEvent::new(Phase::from_letter(letter), "node,v8", name).thread(thread).time_nanos(time)
}

fn write_all(mut sink: impl Sink, events: &[TraceEvent<'_>]) {
    events.iter().for_each(|event| sink.write(event).unwrap());
    sink.finish().unwrap();
}

const THREAD_SLICES: &str = "select slice.name, tid, ts, dur, depth from slice
    join thread_track on track_id = thread_track.id join thread using (utid) order by tid, ts, depth";

const PROCESS_SLICES: &str = "select slice.name, pid, ts, dur, depth from slice
    join process_track on track_id = process_track.id join process using (upid) order by ts";

#[test]
fn every_phase_is_read_back_from_unsorted_events_of_several_processes() {
    let names = ["node", "worker", "child"].map(|name| [Arg::new("name", name)]);
    let nested = dict! { "list" => [dict! { "deep" => true }], "text" => "é\"\n" };
    let args = [Arg::new("int", -3), Arg::new("real", 1.5), Arg::new("nested", nested)];
    let result = [Arg::new("result", "x".repeat(200))];
    let series = [Arg::new("used", 7u64), Arg::new("ratio", 0.5), Arg::new("debt", -2)];
    let unplottable = [Arg::new("used", 8), Arg::new("ratio", f64::NAN), Arg::new("debt", "none")];
    let events = [
        at('E', "outer", MAIN, 9_000).args(&result),
        at('X', "child work", CHILD, 2_650).duration_nanos(4_001),
        at('f', "message", CHILD, 3_000).id(5),
        at('B', "outer", MAIN, 1_000).args(&args).context_id(4),
        at('X', "inner", MAIN, 2_000).duration_nanos(500).bind_id(77).flow_out(true),
        at('s', "message", MAIN, 1_500).id(5),
        at('X', "relay", WORKER, 2_600).duration_nanos(200).bind_id(77).flow_in(true),
        at('t', "message", WORKER, 2_700).id(5),
        at('X', "unfinished", WORKER, 8_000),
        at('i', "moment", MAIN, 3_000),
        at('I', "process moment", CHILD, 3_100).scope(Scope::Process),
        at('I', "global moment", CHILD, 3_200).scope(Scope::Global),
        at('e', "fetch", WORKER, 7_000).id(1),
        at('b', "fetch", MAIN, 4_000).id(1),
        at('n', "fetch", MAIN, 5_000).id(1),
        at('b', "fetch", CHILD, 4_500).id(1),
        at('e', "fetch", CHILD, 7_500).id(1),
        at('C', "heap", MAIN, 6_000).args(&unplottable),
        at('C', "heap", MAIN, 5_000).args(&series),
        at('M', "process_name", MAIN, 0).args(&names[0]),
        at('M', "thread_name", WORKER, 0).args(&names[1]),
        at('M', "process_name", CHILD, 0).args(&names[2]),
        at('M', "version", MAIN, 0).args(&result),
    ];
    for format in FORMATS {
        format.file(|sink| write_all(sink, &events)).assert_rows([
            (
                THREAD_SLICES,
                json!([
                    ["outer", 10, 1000, 8000, 0],
                    ["inner", 10, 2000, 500, 1],
                    ["moment", 10, 3000, 0, 1],
                    ["relay", 11, 2600, 200, 0],
                    ["unfinished", 11, 8000, -1, 0],
                    ["child work", 20, 2650, 4001, 0],
                ]),
            ),
            (
                PROCESS_SLICES,
                json!([
                    ["process moment", 20, 3100, 0, 0],
                    ["fetch", 10, 4000, 3000, 0],
                    ["fetch", 20, 4500, 3000, 0],
                    ["fetch", 10, 5000, 0, 1],
                ]),
            ),
            (
                "select ts, category from slice where name = 'global moment'",
                json!([[3200, "node,v8"]]),
            ),
            (
                &args_query("outer"),
                json!([
                    ["context_id", "4"],
                    ["int", "-3"],
                    ["nested.list[0].deep", "true"],
                    ["nested.text", "é\"\n"],
                    ["real", "1.5"],
                    ["result", "x".repeat(200)],
                ]),
            ),
            (
                "select name, ts, value from counter
                 join process_counter_track track on track_id = track.id order by name, ts",
                json!([
                    ["heap debt", 5000, -2.0],
                    ["heap ratio", 5000, 0.5],
                    ["heap used", 5000, 7.0],
                    ["heap used", 6000, 8.0],
                ]),
            ),
            (
                "select a.name, b.name from flow
                 join slice a on a.id = slice_out join slice b on b.id = slice_in order by 1",
                json!([["inner", "relay"], ["outer", "relay"], ["relay", "child work"]]),
            ),
            (
                "select tid, thread.name, process.name from thread join process using (upid)
                 where tid > 0 order by tid",
                json!([[10, null, "node"], [11, "worker", "node"], [20, null, "child"]]),
            ),
        ]);
    }
}

#[test]
fn the_sorter_makes_ties_interleaved_pairs_and_overlaps_readable() {
    let events = [
        at('X', "inner", MAIN, 1_000).duration_nanos(1_000),
        at('X', "next", MAIN, 5_000).duration_nanos(2_000),
        at('X', "outer", MAIN, 1_000).duration_nanos(4_000),
        at('X', "straddling", MAIN, 6_000).duration_nanos(3_000),
        at('E', "", WORKER, 3_000),
        at('B', "minor gc", WORKER, 1_000),
        at('B', "major gc", CHILD, 2_000),
        at('E', "major gc", CHILD, 4_000),
        at('E', "orphan", CHILD, 6_000),
        at('e', "async orphan", CHILD, 7_000).id(1),
        at('b', "first timer", CHILD, 8_000).id(0),
        at('b', "second timer", CHILD, 9_000).id(0),
        at('e', "first timer", CHILD, 10_000).id(0),
        at('e', "second timer", CHILD, 14_000).id(0),
    ];
    for format in FORMATS {
        let file = format.file(|sink| write_all(Sorter::new(sink), &events));
        file.assert_rows([
            (
                THREAD_SLICES,
                json!([
                    ["outer", 10, 1000, 4000, 0],
                    ["inner", 10, 1000, 1000, 1],
                    ["next", 10, 5000, 2000, 0],
                    ["minor gc", 11, 1000, 2000, 0],
                    ["major gc", 20, 2000, 2000, 0],
                    ["orphan", 20, 6000, 0, 0],
                ]),
            ),
            (
                PROCESS_SLICES,
                json!([
                    ["straddling", 10, 6000, 3000, 0],
                    ["async orphan", 20, 7000, 0, 0],
                    ["first timer", 20, 8000, 2000, 0],
                    ["second timer", 20, 9000, 5000, 0]
                ]),
            ),
        ]);
        if format == Format::Json {
            let entries = devtools_threads(&file.path).into_iter().flat_map(|it| it.entries);
            let collections = entries.filter(|entry| entry.name.ends_with("gc"));
            assert_eq!(collections.map(|entry| entry.duration).collect::<Vec<_>>(), [2.0, 2.0]);
        }
    }
}

#[test]
fn flows_fan_out_and_the_sorter_keeps_apart_those_that_share_an_id() {
    let span = |name, thread, time| at('X', name, thread, time).duration_nanos(10).bind_id(7);
    let events = [
        span("abandoned", MAIN, 100).flow_out(true),
        span("post", MAIN, 200).flow_out(true),
        span("child's post", CHILD, 300).flow_out(true),
        span("run", WORKER, 400).flow_in(true),
        span("child's run", CHILD, 500).flow_in(true),
        span("help", MAIN, 600).flow_in(true),
    ];
    for format in FORMATS {
        format.file(|sink| write_all(Sorter::new(sink), &events)).assert_rows([(
            "select a.name, b.name from flow
             join slice a on a.id = slice_out join slice b on b.id = slice_in order by b.ts",
            json!([["post", "run"], ["child's post", "child's run"], ["post", "help"]]),
        )]);
    }
}

#[test]
fn perfetto_reads_on_after_the_writer_has_forgotten_threads_and_names() {
    let long_names: Vec<_> = (0..3000).map(|index| format!("{index:0200}")).collect();
    let mut events = vec![at('B', "whole run", MAIN, 1)];
    for (index, name) in (1..).zip(&long_names) {
        events.push(at('I', name, MAIN, 10 * index));
    }
    for index in 0..2 * 1100 {
        events.push(at('I', "visit", Thread::new(10, 100 + index % 1100), index.into()));
    }
    events.push(at('E', "", MAIN, 40_001));
    Format::Perfetto.file(|sink| write_all(sink, &events)).assert_rows([
        (
            "select count(*) from slice where (cast(name as int) + 1) * 10 = ts and depth = 1",
            json!([[3000]]),
        ),
        (
            "select count(*), count(distinct track_id) from slice where name = 'visit'",
            json!([[2200, 1100]]),
        ),
        ("select dur from slice where name = 'whole run'", json!([[40_000]])),
    ]);
}

#[test]
fn perfetto_opens_traces_with_awkward_text() {
    let texts = [r"C:\", r"\\", r#"\""#, r#""},{"#, "]\n\t\u{1}", "é😀"];
    let args = texts.map(|text| [Arg::new(text, 1), Arg::new("text", text)]);
    let events: Vec<_> = (1..)
        .zip(texts)
        .zip(&args)
        .map(|((time, text), args)| at('I', text, MAIN, time).args(args))
        .collect();
    for format in FORMATS {
        let [rows] = format
            .file(|sink| write_all(sink, &events))
            .query(["select name, string_value from slice join args using (arg_set_id)
             where key in ('args.text', 'debug.text') order by ts"]);
        assert_eq!(rows.as_array().unwrap().len(), texts.len());
        // From JSON, Perfetto shows most escapes as they are written.
        if format == Format::Perfetto {
            assert_eq!(rows, json!(texts.map(|text| [text, text])));
        }
    }
}

#[test]
fn numbers_that_json_cannot_hold_become_strings() {
    let exact = 1u64 << 53;
    let numbers: [Value<'_>; _] = [
        f64::NAN.into(),
        f64::INFINITY.into(),
        f64::NEG_INFINITY.into(),
        exact.into(),
        (exact + 1).into(),
        i64::MIN.into(),
        Value::Pointer(u64::MAX),
        Value::Null,
    ];
    let args = [Arg::new("numbers", numbers)];
    let event = at('I', "numbers", MAIN, 1).args(&args);
    assert_eq!(
        json_of(|sink| sink.write(&event))[0]["args"]["numbers"],
        json!([
            "NaN",
            "Infinity",
            "-Infinity",
            9007199254740992u64,
            "9007199254740993",
            "-9223372036854775808",
            "0xffffffffffffffff",
            null
        ])
    );
    let empty = [Arg::new("list", Value::Array(vec![])), Arg::new("dict", dict! {})];
    for format in FORMATS {
        let file: TraceFile =
            format.file(|sink| write_all(sink, &[event, at('I', "", MAIN, 2).args(&empty)]));
        file.assert_rows([
            ("select count(*) from slice", json!([[2]])),
            (
                "select display_value from args where key glob '*numbers?4?'",
                json!([["9007199254740993"]]),
            ),
        ]);
    }
}

proptest! {
    /// The sorter stores a flat copy, so this covers the recorder's encoding too.
    #[test]
    fn any_text_and_number_survive_as_json(
        text in prop::collection::vec(any::<char>(), 0..20).prop_map(String::from_iter),
        number in any::<i32>(),
        id in any::<u64>(),
    ) {
        let args = [Arg::new(&*text, [dict! { &*text => [Value::from(&text), number.into()] }])];
        let event = TraceEvent::new(Phase::AsyncBegin, &text, &text).args(&args).id(id);
        let events = json_of(|sink| {
            let mut sorter = Sorter::new(sink);
            sorter.write(&event)?;
            sorter.finish()
        });
        prop_assert_eq!(&events[0]["name"], &text);
        prop_assert_eq!(&events[0]["cat"], &text);
        prop_assert_eq!(&events[0]["id2"]["local"], &format!("{id:#x}"));
        prop_assert_eq!(&events[0]["args"], &json!({ &text: [{ &text: [text, number] }] }));
    }
}
