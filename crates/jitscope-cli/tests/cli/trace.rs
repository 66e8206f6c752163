//! `run --trace`, `export` to timelines, and traces as the input of reports.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::thread;

use flate2::write::GzEncoder;
use serde_json::{Value, json};
use test_support::NODE_MAJORS;
use test_support::trace::{devtools_threads, query};

use crate::support::*;

const IC_STATS: &str = "disabled-by-default-v8.ic_stats";
const THREADS: usize = 5;
const MARKERS: usize = 10;
const TOLERANCE_MICROS: f64 = 1000.0;

/// Returns what it says on standard error.
fn export(project: &Project, format: &str, file: &str, rest: &[&str]) -> String {
    let args = [&["export", "--format", format, "-o", file], rest].concat();
    text(&succeed(&mut project.jitscope(&args)).stderr).into()
}

fn events_in(file: &Path) -> Vec<Value> {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn named<'e>(events: &'e [Value], name: &'e str) -> impl Iterator<Item = &'e Value> {
    events.iter().filter(move |event| event["name"] == name)
}

/// The state, misses and shapes of each site in one script, by line, column and type.
fn sites_in(report: &Value, script: &str) -> BTreeMap<String, Value> {
    let sites = rows(&report["ics"]).iter().filter(|site| in_script(site, script));
    let entry = |site: &Value| {
        let place = format!("{}:{} {}", site["line"], site["column"], site["type"]);
        (place, json!([site["function"], site["state"], site["shapeCount"]]))
    };
    sites.filter(|site| site["state"] == "megamorphic").map(entry).collect()
}

/// Each marker is made between two file accesses, so the clocks may not put it far outside them.
fn assert_one_clock(events: &[Value], threads: usize) {
    let is_marker = |event: &&Value| {
        event["args"]["name"].as_str().is_some_and(|name| name.starts_with("marker"))
    };
    let time = |event: &Value| event["ts"].as_f64().unwrap();
    let mut markers = BTreeMap::<_, Vec<_>>::new();
    for marker in named(events, "code created").filter(is_marker) {
        markers.entry(number(&marker["tid"])).or_default().push(time(marker));
    }
    assert_eq!(markers.len(), threads);
    for (tid, made) in markers {
        let accesses: Vec<_> =
            named(events, "fs.sync.access").filter(|it| it["tid"] == tid).map(time).collect();
        assert_eq!(made.len(), MARKERS);
        for (made, around) in made.iter().rev().zip(accesses.rchunks(2).take(MARKERS)) {
            let allowed = around[0] - TOLERANCE_MICROS..around[1] + TOLERANCE_MICROS;
            assert!(allowed.contains(made), "{made} is not within {around:?}");
        }
        assert!(accesses.len() >= 2 * MARKERS);
    }
}

fn check_timeline(project: &Project) {
    let categories =
        format!("v8,node.fs.sync,node.console,disabled-by-default-v8.compile,{IC_STATS}");
    succeed(&mut project.run(&["--trace", &categories], &["node", &program("timeline.js")]));
    assert_eq!(export(project, "trace-json", "t.json", &[RECORDING]), "");
    assert_eq!(export(project, "perfetto", "t.pftrace", &[RECORDING]), "");
    assert_one_clock(&events_in(&project.path("t.json")), THREADS);

    // Node's events and the log's must lie on the very same threads.
    let threads_with_everything = "
        select count(*), count(distinct upid), sum(name = 'JavaScriptMainThread') from thread where utid in (
            select utid from slice join thread_track on track_id = thread_track.id
            where slice.name in ('MinorGC', 'V8.CompileCode', 'deopt', 'V8.ICStats')
            group by utid having count(distinct slice.name) = 4)";
    let sampled = "select count(distinct track_id) from slice where name = 'churn' and dur > 0";
    let counted = "select count(*) from counter join track on track_id = track.id
                   where name glob 'count::a \"quoted\" \\*'";
    // Each viewer takes seconds to start, so the releases in between get only one.
    let is_oldest_or_newest =
        [NODE_MAJORS.first(), NODE_MAJORS.last()].contains(&Some(&project.node.major));
    for file in ["t.pftrace"].into_iter().chain(is_oldest_or_newest.then_some("t.json")) {
        let results = query(&project.path(file), [threads_with_everything, sampled, counted]);
        assert_eq!(
            results,
            [json!([[THREADS, 2, 2]]), json!([[THREADS]]), json!([[THREADS]])],
            "{file}"
        );
    }
    if is_oldest_or_newest {
        let in_devtools = devtools_threads(&project.path("t.json")).into_iter().filter(|thread| {
            let drawn = || thread.entries.iter().filter(|entry| entry.depth.is_some());
            drawn().any(|entry| entry.name == "MinorGC")
                && drawn().any(|entry| entry.name == "churn" && entry.url.ends_with("timeline.js"))
        });
        assert_eq!(in_devtools.count(), THREADS);
    }

    let (from_log, from_trace) = (project.report(&[RECORDING]), project.report(&["t.json"]));
    assert_eq!(sum(rows(&from_trace["ics"]), "misses"), sum(rows(&from_log["ics"]), "misses"));
    assert_eq!(rows(&from_trace["isolates"]).len(), THREADS);
    assert!(!sites_in(&from_log, "timeline.js").is_empty());
    assert_eq!(sites_in(&from_trace, "timeline.js"), sites_in(&from_log, "timeline.js"));
}

#[test]
fn one_timeline_has_every_thread_on_one_clock() {
    thread::scope(|scope| {
        Project::each().for_each(|project| _ = scope.spawn(move || check_timeline(&project)))
    });
}

#[test]
fn without_the_addon_the_log_is_placed_by_the_time_in_its_name() {
    let project = Project::any();
    let words = ["node", "--no-addons", &program("timeline.js"), "child"];
    let launch = jitscope::clock::monotonic_nanos() as f64 / 1000.0;
    succeed(&mut project.run(&["--trace", "node.fs.sync"], &words));
    assert!(export(&project, "trace-json", "t.json", &[RECORDING]).contains("V8's own ticks"));
    let events = events_in(&project.path("t.json"));
    let time = |event: &Value| event["ts"].as_f64().unwrap();
    let last_access = named(&events, "fs.sync.access").last().unwrap();
    let marker = named(&events, "code created").find(|it| it["args"]["name"] == "marker9").unwrap();
    // A busy machine can delay V8 between naming the log and starting its clock, which puts the
    // log early by that much.
    assert!((launch..time(last_access) + TOLERANCE_MICROS).contains(&time(marker)));
    assert_eq!(marker["tid"], last_access["tid"]);
}

#[test]
fn v8s_own_ic_statistics_name_the_same_sites_as_its_log() {
    const PROGRAM: &str = "
        function size(o) { return o.size; }
        const shapes = ['a', 'b', 'c', 'd', 'e', 'f'].map((key) => ({ [key]: 0, size: 1 }));
        for (let i = 0; i < 120; i++) size(shapes[i % 6]);
        // V8 writes only full batches.
        for (let i = 0; i < 4096; i++) new Function(`return Math // ${i}`)();";
    for project in Project::each() {
        project.write("sites.js", PROGRAM);
        succeed(project.command("node").args(["--trace-event-categories", IC_STATS, "sites.js"]));
        let from_trace = project.report(&["node_trace.1.log"]);
        assert!(has_note(&from_trace, "last batch"));
        assert_eq!(sum(rows(&from_trace["ics"]), "misses") % 4096, 0);

        let [from_trace, from_log] = [from_trace, project.record(&["node", "sites.js"])]
            .map(|report| sites_in(&report, "sites.js").remove("2:37 \"LoadIC\""));
        assert_eq!(from_trace, Some(json!(["size", "megamorphic", 6])));
        assert_eq!(from_trace, from_log);
    }
}

#[test]
fn a_trace_reads_the_same_unclosed_compressed_or_with_a_bom() {
    let project = Project::any();
    succeed(&mut project.run(&[], &["node", "-e", "0"]));
    assert!(export(&project, "trace-json", "plain", &[RECORDING]).contains("run --trace v8,"));
    export(&project, "trace-json", "plain", &[RECORDING, "--without", "jitscope.profile"]);
    assert!(project.refusal(&["ics", "plain"]).contains("plain is a trace with no V8.ICStats"));

    export(&project, "trace-json", "plain", &[RECORDING, "--ic-stats", "--without", "jitscope.*"]);
    let plain = fs::read_to_string(project.path("plain")).unwrap();
    assert!(!plain.contains("\"jitscope."));
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(plain.as_bytes()).unwrap();
    project.write("gzip", gzip.finish().unwrap());
    project.write("unclosed", plain.trim_end().trim_end_matches(']'));
    project.write("windows", format!("\u{feff}{}", plain.replace('\n', "\r\n")));
    assert!(project.show(&["deopts", "plain"]).contains("not read from a trace"));
    let expected = project.report(&["plain"]);
    assert!(sum(rows(&expected["ics"]), "misses") > 1000);
    for file in ["gzip", "unclosed", "windows"] {
        let report = project.report(&[file]);
        assert_eq!(
            (&report["ics"], &report["records"]),
            (&expected["ics"], &expected["records"]),
            "{file}"
        );
    }
}

#[test]
fn tracing_leaves_the_program_as_it_was() {
    let project = Project::any();
    let traced = |words: &[&str]| succeed(&mut project.run(&["--trace", "v8"], words));
    assert_eq!(text(&traced(&["node", "-p", "process.execArgv.length"]).stdout), "2\n");

    traced(&["node", "--trace-event-categories=node", "-e", "0"]);
    assert_eq!(project.list("."), ["node_trace.1.log", RECORDING]);
    assert!(has_note(&project.report(&[RECORDING]), "writes a trace of its own"));

    // Node would wait for ever for a file that it cannot open.
    traced(&[
        "timeout",
        "-s",
        "KILL",
        "60",
        "node",
        "-e",
        "fs.rmSync('recording', { recursive: true })",
    ]);
}

#[test]
fn the_events_that_a_killed_process_loses_are_mentioned() {
    let project = Project::any();
    let words = ["node", "-e", "process.kill(process.pid, 'SIGKILL')"];
    let summary = project.run(&["--trace", "v8"], &words).output().unwrap().stderr;
    assert!(text(&summary).contains("A Node process was killed"));
    assert!(
        export(&project, "trace-json", "t.json", &[RECORDING]).contains("trace events are missing")
    );
    assert!(named(&events_in(&project.path("t.json")), "code created").count() > 100);
}

#[test]
fn a_failed_export_says_why_and_keeps_the_old_file() {
    let project = Project::any();
    project.write("v8.log", "code-creation,Stub,2,10,0x1000,64,Add\n");
    project.write("profile", r#"{"entries":[]}"#);
    project.write("out", "old");
    for (output, input, cause) in [
        ("out", "profile", "profile looks like JSON, not a V8 log or a trace"),
        ("out", "absent", "absent cannot be read: No such file"),
        ("./v8.log", "v8.log", "./v8.log is an input, and would be overwritten"),
        ("absent/out", "v8.log", "cannot write absent/out: No such file"),
        ("/dev/full", "v8.log", "cannot write /dev/full: No space left"),
    ] {
        let message = project.refusal(&["export", "--format", "perfetto", "-o", output, input]);
        assert!(message.starts_with(&format!("jitscope: {cause}")), "{message}");
    }
    assert_eq!(project.list("."), ["out", "profile", "v8.log"]);
    assert_eq!(fs::read(project.path("out")).unwrap(), b"old");
    assert!(
        project
            .show(&["export", "--format", "trace-json", "-o", "-", "v8.log"])
            .contains("\"Add\"")
    );

    let patterns = project.run(&["--trace", "v8,node.*"], &["node"]).output().unwrap();
    assert!(text(&patterns.stderr).contains("Node takes whole names"));
}
