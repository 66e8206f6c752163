//! Clean, damaged and cut traces. The command line's tests read real ones from every Node.

use std::io::{self, Read};

use jitscope::Event;
use jitscope::event::Description;
use jitscope::reading::FilePosition::{self, Byte};
use jitscope::reading::Tally;
use jitscope::trace::{Arg, JsonWriter, Phase, Scope, Sink, Thread, TraceEvent, Value, dict};
use jitscope_tracejson::{IcStats, MAX_EVENT_BYTES, ReadError};

fn names(trace: &[u8]) -> (Vec<String>, Tally) {
    let mut names = Vec::new();
    let tally = jitscope_tracejson::read(trace, |event| {
        names.push(event.name.to_owned());
        Ok(())
    });
    (names, tally.unwrap())
}

fn skips(tally: &Tally) -> Vec<(&str, u64, FilePosition)> {
    tally.skipped.iter().map(|(reason, it)| (&**reason, it.count, it.first)).collect()
}

fn refusal(trace: impl Read) -> String {
    jitscope_tracejson::read(trace, |_| Ok(())).unwrap_err().to_string()
}

/// An event as V8 writes it, which puts the name in as it is.
fn by_v8(phase: char, name: &str, args: &str) -> String {
    format!(
        r#"{{"pid":1,"tid":2,"ts":3000,"tts":4,"ph":"{phase}","cat":"c","name":"{name}","dur":0,"tdur":0,"args":{args}}}"#
    )
}

fn batch(records: &[&str]) -> String {
    by_v8('I', "V8.ICStats", &format!(r#"{{"ic-stats":{{"data":[{}]}}}}"#, records.join(",")))
}

fn replayed(stats: &IcStats) -> Vec<String> {
    let mut lines = Vec::new();
    for thread in stats.threads() {
        lines.push(format!("thread {}", thread.thread().tid));
        thread.replay(|event| match event {
            Event::CodeCreated(code) if let Description::Function(function) = code.description => {
                lines.push(format!("{} in {}", function.name, function.script));
            }
            Event::Ic(ic) => lines.push(format!(
                "{} {}:{} {}{}{} {:x?} at {}",
                ic.kind.as_str(),
                ic.line,
                ic.column,
                ic.old_state.marker(),
                ic.new_state.marker(),
                ic.modifier,
                ic.shape.map(|shape| shape.0),
                ic.time.unwrap().0,
            )),
            _ => {}
        });
    }
    lines
}

#[test]
fn what_our_writer_wrote_is_read_back_unchanged() {
    let nested = dict! { "a\n" => [1.5, -2.0], "none" => Value::Null, "on" => true };
    let args = [Arg::new("text", "é\"}\\"), Arg::new("low", -1), Arg::new("nested", nested)];
    let at = |phase| {
        TraceEvent::new(phase, "a,b", "]\"")
            .thread(Thread::new(7, 8))
            .time_nanos(987_654_321_012_345)
    };
    let events = [
        at(Phase::Complete).duration_nanos(1001).args(&args).bind_id(9).flow_out(true),
        at(Phase::Instant).scope(Scope::Global),
        at(Phase::AsyncBegin).id(u64::MAX),
        at(Phase::FlowEnd).id(1).binds_to_next(true),
        at(Phase::FlowEnd).id(2),
        at(Phase::Other('R')),
    ];
    let mut json = Vec::new();
    let mut writer = JsonWriter::new(&mut json);
    events.iter().for_each(|event| writer.write(event).unwrap());
    drop(writer);

    let mut expected = events.iter();
    let tally = jitscope_tracejson::read(&json[..], |event| {
        assert_eq!(Some(event), expected.next());
        Ok(())
    });
    assert_eq!((tally.unwrap().total, expected.next()), (6, None));
}

#[test]
fn events_are_found_in_every_form_of_file() {
    let [a, b] = ["a", "b"].map(|name| format!(r#"{{"name":"{name}","ph":"I","tid":"main"}}"#));
    for trace in [
        format!("[{a},{b}]"),
        format!(" [\r\n {a},\r\n {b},\r\n"),
        format!(r#"{{"traceEvents":[{a},{b}"#),
        format!(r#"{{"n":-1,"m":{{"traceEvents":[{b}]}},"traceEvents" : [{a},{b}],"o":[{a}]}}"#),
        format!(r#"{{"traceEvents":[{a}]}}{{"traceEvents":[{b}]}}"#),
    ] {
        let (names, tally) = names(trace.as_bytes());
        assert_eq!((names.concat(), skips(&tally)), ("ab".into(), vec![]), "{trace}");
    }
}

#[test]
fn v8s_invalid_strings_keep_their_text() {
    let raw = [r#"a"b"#, r"c\", r#"["a","b"]"#, "x\ny\u{1}", "}", ""];
    let mut events = raw.map(|name| by_v8('I', name, "{\"path\":\"\u{2}\"}")).to_vec();
    events.push(by_v8('I', r#"\"escaped\""#, r#"{"lone":"\ud800"}"#));
    let mut trace = format!("[{},", events.join(",")).into_bytes();
    trace.extend(by_v8('I', "~", "{}").bytes().map(|byte| if byte == b'~' { 0xff } else { byte }));
    let (names, tally) = names(&trace);
    assert_eq!(names, [&raw[..], &["\"escaped\"", "\u{fffd}"]].concat());
    assert_eq!(skips(&tally), []);
}

#[test]
fn damage_is_counted_and_reading_goes_on() {
    let deep = format!(r#"{{"ph":"I","args":{{"a":{}{}}}}}"#, "[".repeat(9999), "]".repeat(9999));
    let trace = format!(
        r#"[{{"ph":"I","ts":"x"}},7 {{"name":"no phase"}},{deep},{{"ph":"I","name":"ok"}},{{"#
    );
    let (names, tally) = names(trace.as_bytes());
    assert_eq!((names, tally.total), (vec!["ok".to_owned()], 6));
    let cut = ("cut-off last event", 1, Byte(trace.len() as u64 - 1));
    assert_eq!(
        skips(&tally),
        [("broken trace event", 3, Byte(1)), cut, ("not a trace event", 1, Byte(21))]
    );
}

#[test]
fn other_json_and_endless_events_are_refused() {
    for json in [r#"{"nodes":[{"id":1}],"startTime":5}"#, "text"] {
        assert_eq!(refusal(json.as_bytes()), "looks like JSON, not a V8 log or a trace");
    }
    for json in [r#"[{"id":1}]"#, r#"{"traceEvents":[{"ph":"I","ts":"5"}]}"#] {
        assert!(refusal(json.as_bytes()).starts_with("has no whole trace event"));
    }
    assert_eq!(MAX_EVENT_BYTES, 128 << 20);
    let endless = br#"[{"name":""#.chain(io::repeat(b'a'));
    assert_eq!(refusal(endless), "has an event longer than the limit of 128 MiB, at byte 1");
    let without = format!("[{}]", by_v8('I', "other", "{}"));
    assert!(matches!(IcStats::read(without.as_bytes()), Err(ReadError::NoIcStats)));
}

const LOAD: &str = r#"{"type":"LoadIC","functionName":"f","scriptName":"a.js","lineNum":3,"columnNum":4,"state":"(P->N)","map":"0xffffffffffffff01","dict":0,"own":2,"instanceType":"1057"}"#;

#[test]
fn ic_records_are_grouped_by_thread_and_old_columns_count_from_1() {
    let ours = format!(
        r#"{{"ph":"I","name":"V8.ICStats","pid":1,"tid":9,"ts":1000,"args":{{"ic-stats":{{"data":[{LOAD}]}}}}}}"#
    );
    let store = r#"{"type":"StoreIC","lineNum":-1,"state":"(0->1.STORE+COW)"}"#;
    let version = by_v8('M', "node", r#"{"process":{"versions":{"v8":"11.3.244.8-node.38"}}}"#);
    let trace = format!("[{},{ours},{},{version}]", batch(&[LOAD, "{}"]), batch(&[store, LOAD]));
    let stats = IcStats::read(trace.as_bytes()).unwrap();
    assert_eq!(
        replayed(&stats),
        [
            "thread 2",
            "f in a.js",
            "LoadIC 3:5 PN Some(ffffffffffffff01) at 2000",
            "StoreIC 0:1 01.STORE+COW None at 2000",
            "LoadIC 3:5 PN Some(ffffffffffffff01) at 2000",
            "thread 9",
            "f in a.js",
            "LoadIC 3:4 PN Some(ffffffffffffff01) at 0",
        ]
    );
    assert_eq!(stats.records().total, 5);
    assert_eq!(skips(stats.records()), [("broken IC record", 1, Byte(1))]);
}

#[test]
fn a_trace_cut_anywhere_gives_every_whole_record() {
    let trace = format!(r#"{{"traceEvents":[{0},{0}]}}"#, batch(&[LOAD; 3]));
    for length in 0..=trace.len() {
        let cut = &trace[..length];
        let used = IcStats::read(cut.as_bytes())
            .map_or(0, |stats| stats.records().total - stats.records().skipped_total());
        assert_eq!(used, cut.matches(LOAD).count() as u64, "{cut}");
    }
}
