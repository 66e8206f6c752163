//! Each spelling of each record, and damaged logs.

use std::io::{Cursor, Read, Write};
use std::process::Command;

use jitscope::event::*;
use jitscope_v8log::{MAX_LINE_BYTES, ReadError, Records};
use proptest::prelude::*;
use test_support::Node;

const V13: &str = "v8-version,13,6,233,17,-node.49,0\ncode-creation,Builtin,2,1,0x10,1,B\n";

fn read(log: impl Into<Vec<u8>>) -> (Vec<String>, Records) {
    let mut events = Vec::new();
    let records =
        jitscope_v8log::read(Cursor::new(log.into()), |event| events.push(format!("{event:?}")));
    (events, records.unwrap())
}

/// The last event of `log` must print with each of `parts`, and nothing may be skipped.
#[track_caller]
fn check(log: &str, parts: &[&str]) {
    let (events, records) = read(format!("{log}\n"));
    assert_eq!(records.skipped, Default::default(), "{log}");
    let last = events.last().unwrap();
    parts.iter().for_each(|part| assert!(last.contains(part), "{log}\nlacks {part}\nin {last}"));
}

#[track_caller]
fn check_modern(record: &str, parts: &[&str]) {
    check(&format!("{V13}{record}"), parts);
}

fn skipped(records: &Records) -> Vec<String> {
    records
        .skipped
        .iter()
        .map(|(reason, s)| format!("{} {reason} at {}", s.count, s.first_line))
        .collect()
}

#[test]
fn function_names_may_hold_anything() {
    let named = |field: &str, name: &str, script: &str| {
        let parts = [&*format!("name: {name:?}, script: {script:?}, line: 3, column: 4")];
        check_modern(&format!("code-creation,JS,9,5,0x100,8,{field}:3:4,0x200,~"), &parts);
    };
    named("f /a.js", "f", "/a.js");
    named(" /my app/a.js", "", "/my app/a.js");
    named("get x /my app/a\\x2Cb\\xe9.js", "get x", "/my app/a,bé.js");
    named("a,b\n\ntick,1\\n日 node:fs", "a,b\n\ntick,1\\n日", "node:fs");
    named("f C:\\\\my dir\\\\a.js", "f", "C:\\my dir\\a.js");
    named("evaluated ", "evaluated", "");
    check_modern(
        "code-creation,JS,9,5,0x100,8,a b c d:3:4,0x200,~\nscript-source,7,c d,x\ncode-source-info,0x100,7,0,1,,,",
        &[r#"name: "a b", script: "c d""#],
    );
    check_modern(
        "code-disable-optimization,a\nb,c,Function is too big",
        &[r#""a\nb,c", reason: "Function is too big""#],
    );
}

#[test]
fn markers_give_the_tier() {
    for (kind, marker, expected) in [
        (
            9,
            "~",
            "tier: Interpreted, osr: false, context_specialized: false, never_optimized: false, wasm: false",
        ),
        (9, "", "tier: Interpreted, osr: false, context_specialized: false, never_optimized: true"),
        (10, "^", "tier: Baseline"),
        (11, "+'", "tier: MidTier, osr: false, context_specialized: true"),
        (12, "o*", "tier: Optimized, osr: true"),
        (
            4,
            "",
            "tier: Baseline, osr: false, context_specialized: false, never_optimized: false, wasm: true",
        ),
        (14, "%", "tier: Unknown"),
        (12, "*,a-new-field", "tier: Optimized"),
    ] {
        check_modern(
            &format!("code-creation,JS,{kind},5,0x100,8,f a.js:1:1,0x200,{marker}"),
            &[expected],
        );
    }
}

#[test]
fn code_that_is_no_function() {
    check_modern(r#"code-creation,RegExp,3,5,0x100,8,"a\x2Cb\\d""#, &[r#"RegExp("\"a,b\\d\"")"#]);
    check_modern(
        "code-creation,Callback,-2,5,0x100,1,get size",
        &[r#"name: "size", kind: Getter"#],
    );
    check_modern(
        "code-creation,CallMiss,1,5,0x100,1,args_count: 2",
        &["CallMiss", "ArgumentCount(2)"],
    );
    check_modern(
        "code-creation,Novel,1,5,0x100,1,n,extra",
        &[r#"Other("Novel"), description: Name("n")"#],
    );
    check_modern(
        "code-creation,JS,4,5,0x100,8,caf\\xc3\\xa9 2,0x200,*",
        &[r#"name: "café 2", script: """#],
    );
}

#[test]
fn source_info_joins_its_code_across_records_of_other_threads() {
    check_modern(
        "code-creation,JS,12,5,0x100,8,f a.js:1:1,0x200,*\ntick,0x10,6,0,0x0,0\nnew,MemoryChunk,0x5000,1\n\
         code-source-info,0x100,7,2,9,C0O2C4O30I1,F0O5FO6I0,S0x300",
        &[
            "start: 2, end: 9",
            "code_offset: 4",
            "offset: Some(30), inlining: Some(1)",
            "id: 0x300",
            "id: 0x0",
        ],
    );
    let (events, _) =
        read(format!("{V13}code-creation,RegExp,3,5,0x100,8,a\ntick,0x104,6,0,0x0,0\n"));
    assert!(events[2].starts_with("CodeCreated") && events[3].starts_with("Tick"));
}

#[test]
fn text_is_unescaped() {
    check_modern(
        r"script-source,1,<unknown>,a\x2C\n\\n\xe9\u65e5\ud83d\ude00\ud83d!\q",
        &[r#"name: "", source: "a,\n\\né日😀�!\\q""#],
    );
    check_modern(r"function,full-parse,1,0,9,0.25,7,\ue565", &[r#"name: "日", duration: 250µs"#]);
    check_modern(
        r"function,baseline,1,-1,-1,1e-03,7,\u65e5",
        &[r#"name: "日", duration: 1µs"#, "start: None"],
    );
    check_modern(
        r"code-deopt,9,64,0x100,0,12,deopt-eager,</\xc3\xa9:a.js:2:29> inlined at <b.js:3:25>,wrong map,new",
        &[
            r#"reason: "wrong map""#,
            r#""/é:a.js", line: 2, column: 29"#,
            r#""b.js", line: 3"#,
            "inlining: Some(0)",
        ],
    );
    check_modern(
        "code-deopt,9,64,0x100,-1,-1,deopt-novel,<unknown>,why",
        &["locations: []", r#"Other("deopt-novel")"#],
    );
}

#[test]
fn ticks() {
    check_modern(
        "tick,0x1,2,0,0x3,9,overflow,0x4,0x0",
        &["Logging, frames: [0x4, 0x0], overflow: true", "top_of_stack: Some(0x3)"],
    );
    check_modern(
        "tick,0x1,2,1,0x3,77,0x4,novel",
        &["Unknown(77), frames: [0x4]", "callback: Some(0x3)"],
    );
    check_modern(
        "tick,0x100,2,0,0x0,0,+16,0x9,-0x20\ntick,0x200,2,0,0x0,0,+16,0x9,-0x20",
        &["[0x210, 0x9, 0x1f0]"],
    );
    check("tick,0x100,2,0,0x0,0,+16", &["[0x116]"]);
    assert_eq!(read("repeat,3,tick,0x1,2,0,0x0,0\n").0.len(), 3);
}

#[test]
fn inline_caches_and_the_rest() {
    check_modern(
        "KeyedLoadIC,0x1,2,3,4,P,Z,0x000000000005,1e+06,.OOB,slow,new",
        &["Unknown('Z'), line: 3, column: 4", r#""1e+06", modifier: ".OOB", slow_reason: "slow""#],
    );
    check_modern(
        "NovelIC,0x1,2,3,4,X,X,0x000000000000,k,,",
        &[r#"Other("NovelIC")"#, "shape: None"],
    );
    for fields in
        ["kNone,0,5,1,0x1: text", "kNone,0,0,5,1,0x1: text", "kNone,0,0,50x1: text", "50x1: text"]
    {
        check_modern(
            &format!("feedback-vector,1,0x2,3,0x4,{fields}"),
            &[r#"calls: 5, text: "0x1: text""#],
        );
    }
    check_modern("map,Transition,1,0x02,0x03,0x000,0,-1,,x", &["line: 0, column: 0", "pc: None"]);
    check_modern("snapshot-code-name,12,Add", &[r#"position: 12, name: "Add""#]);
    check_modern(
        "scavenge,begin,0,78125,1631730074697",
        &[r#"Gc(Span { name: "scavenge", phase: Begin"#],
    );
}

#[test]
fn spellings_of_2016() {
    check(
        r#"shared-library,"C:\new, old\v8.dll",00007FF6A0001000,00007FF6A0002000"#,
        &[r#""C:\\new, old\\v8.dll", start: 0x7ff6a0001000"#],
    );
    check(
        r#"code-creation,LoadIC,5,0x100,8,"a,b""#,
        &[r#"LoadIc, description: Name("a,b")"#, "time: None"],
    );
    check(r#"code-creation,Stub,0x100,8,"CEntry""#, &["addr: 0x100, size: 8"]);
    check(
        r#"code-creation,LazyCompile,0,12345678,00A01000,8,"f native a.js:4:2",00B02000,*"#,
        &["addr: 0xa01000", r#"id: 0xb02000, name: "f", script: "native a.js", line: 4"#],
    );
    check("profiler,\"begin\",1\ntick,0x1,2,0,(nil),4", &["state: External"]);
    check("profiler,\"begin\",1", &["interval: 1ms"]);
    check("code-deopt,5,640", &["size: 640"]);
    check(
        r#"code-deopt,5,64,0x1,-1,3,"soft","<a.js:1:2>","a, b""#,
        &[r#"kind: Soft, reason: "a, b""#],
    );
    check(
        "v8-version,7,7,299,13,0\nLoadIC,0x1,157,35,0,.,0x17839cc808c9,k,,",
        &["Premonomorphic, line: 157, column: 35", "time: None"],
    );
}

#[test]
fn damage_is_counted_by_reason() {
    let log = format!(
        "{V13}novelty,1\ntick,0x1\n\n???\ntick,0x1,2{}tick,0x1,2,0,0x0,0\nrepeat,999999999,tick\ntick,0x1,2,0,0x0,0,0x12",
        "\0".repeat(600_000)
    );
    let (events, records) = read(log);
    assert_eq!(events.len(), 3);
    assert_eq!(records.total, 9);
    let expected = [
        "1 unknown kind novelty at 3",
        "1 broken repeat at 8",
        "1 broken tick at 4",
        "1 not a record at 6",
        "1 NUL bytes at 7",
        "1 cut-off last line at 9",
    ];
    assert_eq!(skipped(&records), expected);
}

#[test]
fn what_is_no_log_is_refused() {
    let refusal = |input: Box<dyn Read + Send>| jitscope_v8log::read(input, |_| ()).unwrap_err();
    assert!(matches!(refusal(Box::new(&b"\n\n"[..])), ReadError::Empty));
    assert!(matches!(refusal(Box::new(&b"{\"nodes\":[]}"[..])), ReadError::Json));
    assert!(matches!(refusal(Box::new(&b"\x1f\x8bnot gzip"[..])), ReadError::Io(_)));
    // These never end.
    assert!(matches!(refusal(Box::new(std::io::repeat(b'\n'))), ReadError::Empty));
    assert!(matches!(refusal(Box::new(std::io::repeat(0))), ReadError::NotALog));
    let endless_line =
        Cursor::new(V13).chain(std::io::repeat(b'a').take(2 * MAX_LINE_BYTES as u64));
    assert!(matches!(refusal(Box::new(endless_line)), ReadError::LineTooLong { line: 3 }));
}

#[test]
fn samples_are_merged_at_the_logs_length() {
    let (first, second) = ("code-creation,Stub,2,1,0x100,8,A\n", "code-move,0x100,0x200\n");
    let samples = format!(
        "jitscope-log,1\njitscope-position,{}\ntick,0x100,2,0,0x0,0\njitscope-position,{}\ntick,0x200,3,0,0x0,0\n",
        first.len() + 3,
        first.len() + second.len()
    );
    for line_end in ["\n", "\r\n"] {
        let [log, samples] = [&format!("{first}{second}"), &samples]
            .map(|text| Cursor::new(text.replace('\n', line_end)));
        let mut kinds = Vec::new();
        jitscope_v8log::read_with_samples(log, samples, |event| {
            kinds.push(format!("{event:?}")[..9].to_owned())
        })
        .unwrap();
        assert_eq!(kinds, ["CodeCreat", "Tick(Tick", "CodeMoved", "Tick(Tick"]);
    }
}

#[test]
fn every_record_of_every_node_is_understood() {
    let folder = tempfile::tempdir().unwrap();
    let program = "class P { #p = 1; constructor() { this['é,('] = 1; this.d = 0.5; } }
                   const o = { 'a,b\\nc'() { return new P(); } };
                   for (let i = 0; i < 30; i++) o['a,b\\nc'](Date.now());";
    for node in Node::all() {
        let mut command = Command::new(&node.path);
        command.args([
            "--log-all",
            "--no-log-code-disassemble",
            "--no-logfile-per-isolate",
            "--logfile=v8.log",
            "-e",
            program,
        ]);
        assert!(command.current_dir(&folder).output().unwrap().status.success());
        let (mut has_name, mut layouts) = (false, Vec::new());
        let records = jitscope_v8log::read(
            std::fs::File::open(folder.path().join("v8.log")).unwrap(),
            |event| match event {
                Event::CodeCreated(Code {
                    description: Description::Function(function), ..
                }) => has_name |= function.name == "a,b\nc",
                Event::ShapeDetails(details)
                    if details.constructor == "P" && details.property_count == 3 =>
                {
                    layouts.push(
                        details
                            .properties
                            .iter()
                            .map(|p| format!("{} {}", p.name, p.representation.as_str()))
                            .collect::<Vec<_>>(),
                    );
                }
                _ => {}
            },
        );
        assert_eq!(skipped(&records.unwrap()), [""; 0], "Node {}", node.major);
        assert!(has_name, "Node {}", node.major);
        assert_eq!(
            layouts.last().unwrap(),
            &["symbol(\"#p\") small-integer", "é,( small-integer", "d double"],
            "Node {}",
            node.major
        );
    }
}

const SAMPLE: &str = "v8-version,13,6,233,17,-node.49,0
code-creation,JS,12,5,0x100,8,f\u{e9} a.js:1:1,0x200,*
script-source,7,a.js,a\\n\\u65e5
code-source-info,0x100,7,2,9,C0O2C4O30I0,F0O5,S0x300
tick,0x104,6,0,0x0,0,0x105,+3,0x106
LoadIC,0x104,2,3,4,P,N,0x000000000005,k,,
code-deopt,9,64,0x100,0,12,deopt-eager,<a.js:2:29> inlined at <b.js:3:25>,wrong map
map-details,1,0x5,0x5: [Map]\\n - type: JS_OBJECT_TYPE\\n - instance descriptors (own) #1: 0x6\\n\\n  [0]: 0x7: [String]: #x (data field 0:s\\x2C p: 0)
function,parse,1,0,9,0.25,7,f
";

#[test]
fn a_log_reads_the_same_however_it_was_stored() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(SAMPLE.as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    let utf16 = format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let zstd = zstd::encode_all(SAMPLE.as_bytes(), 0).unwrap();
    for stored in [
        gzip.clone(),
        zstd,
        utf16,
        format!("\u{feff}{SAMPLE}").into(),
        SAMPLE.replace('\n', "\r\n").into(),
    ] {
        assert_eq!(read(stored), read(SAMPLE));
    }
    let (events, records) = read(&gzip[..gzip.len() - 30]);
    assert!(events.len() > 3 && records.interrupted.is_some());
}

proptest! {
    #[test]
    fn a_damaged_log_is_accounted_for(edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b",\n\\\"0x-:<> \xff9".to_vec()), 0..3), 0..8), cut in 40..SAMPLE.len()) {
        let mut log = SAMPLE.as_bytes()[34..cut].to_vec();
        for (place, byte, edit) in edits {
            let at = place.index(log.len() + 1);
            log.splice(at..log.len().min(at + edit as usize), [byte]);
        }
        let (events, records) = read([&SAMPLE.as_bytes()[..34], &log].concat());
        prop_assert!(!events.is_empty() && events.len() as u64 + records.skipped_total() <= records.total);
    }

    #[test]
    fn reusing_the_last_stack_changes_nothing(stacks in prop::collection::vec(prop::collection::vec(prop::sample::select(vec!["0x1", "0x11", "0x111", "11", "+1", "x"]), 0..6), 1..8)) {
        let lines: Vec<_> = stacks.iter().map(|stack| stack.iter().fold("tick,0x9,1,0,0x0,0".to_owned(), |line, frame| line + "," + frame) + "\n").collect();
        let one_by_one: Vec<_> = lines.iter().flat_map(|line| read(line.as_str()).0).collect();
        prop_assert_eq!(read(lines.concat()).0, one_by_one);
    }
}
