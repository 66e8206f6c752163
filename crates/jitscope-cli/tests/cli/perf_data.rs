//! `report perf.data`, against what `perf report` makes of the same recording.

use std::fs;
use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::Value;
use test_support::perf::{Profile, Row};
use test_support::{Node, tool};

use crate::support::*;

/// The samples that perf gives to the symbols that `is_wanted`.
fn samples(rows: &[Row], is_wanted: impl Fn(&str) -> bool) -> u64 {
    rows.iter().filter(|row| is_wanted(&row.symbol)).map(|row| u64::from(row.samples)).sum()
}

fn self_ticks(report: &Value, name: &str) -> u64 {
    sum(rows(&report["functions"]).iter().filter(|row| row["name"] == name), "selfTicks")
}

#[test]
fn wasmtimes_functions_get_perfs_figures_however_the_file_has_fared() {
    let project = Project::any();
    let mut python = project.command(tool("wasmtime/bin/python"));
    python.args([&*program("native/fibonacci.py"), "36"]);
    let perfs = Profile::record(&project.path(""), &["-g"], &python).inject().symbols();
    let report = project.report(&["perf.data"]);
    assert_eq!(number(&report["ticks"]["total"]), samples(&perfs, |_| true));
    for name in ["fibonacci", "count"] {
        let expected = samples(&perfs, |symbol| symbol == name);
        assert!(expected > 10 && self_ticks(&report, name) == expected, "{name} in {perfs:#?}");
    }
    assert_eq!(
        self_ticks(&report, "_PyEval_EvalFrameDefault"),
        samples(&perfs, |it| it == "_PyEval_EvalFrameDefault")
    );
    assert!(ticks_under(&report, "main") >= self_ticks(&report, "fibonacci") * 9 / 10);
    let summary = project.show(&["report", "perf.data"]);
    assert!(summary.contains("GC not reported") && !summary.contains("V8"), "{summary}");

    let data = fs::read(project.path("perf.data")).unwrap();
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&data).unwrap();
    project.write("packed", gzip.finish().unwrap());
    assert_eq!(project.report(&["packed"])["functions"], report["functions"]);
    // The header says where the samples lie. Python's start can take more than half of them.
    let [start, size] = [40, 48].map(|at| usize::from_le_bytes(*data[at..].first_chunk().unwrap()));
    project.write("cut", &data[..start + size * 9 / 10]);
    let cut = project.report(&["cut"]);
    assert!(cut["complete"] == false && self_ticks(&cut, "fibonacci") > 0, "{}", cut["gaps"]);
    project.write("header", &data[..100]);
    assert!(project.refusal(&["report", "header"]).contains("header is damaged or cut short"));
    let dump = project.list("").into_iter().find(|name| name.ends_with(".dump")).unwrap();
    fs::File::create(project.path(&dump)).unwrap().set_len(5 << 30).unwrap();
    assert!(has_note(&project.report(&["perf.data"]), "is past the limit of 4 GiB"));
    fs::remove_file(project.path(&dump)).unwrap();
    assert!(has_note(&project.report(&["perf.data"]), &format!("{dump} is missing")));
}

#[test]
fn nodes_jitdump_and_perf_map_get_perfs_figures() {
    // Node 18 writes damaged names of files with its lines.
    for (major, flag) in [(18, "--perf-prof"), (26, "--perf-prof"), (24, "--perf-basic-prof")] {
        let project = Project::new(Node::version(major));
        project.write("hot.js", "function hot(n) {\n  let sum = 0;\n  for (let i = 1; i < n; i++) sum += n % i;\n  return sum;\n}\nfor (let i = 0; i < 300; i++) hot(2e5);");
        let mut node = project.command("node");
        let profile =
            Profile::record(&project.path(""), &["-g", "-z"], node.args([flag, "hot.js"]));
        let report = project.report(&["perf.data"]);
        let hot = row_with(&report["functions"], "name", "hot");
        assert!(in_script(hot, "hot.js") && number(&hot["tiers"]["optimized"]) > 10, "{hot}");
        let pid = number(&report["isolates"][0]["pid"]);
        assert!(
            rows(&report["isolates"])
                .iter()
                .all(|it| it["engine"] == "V8" && it["name"].is_string())
        );
        if flag == "--perf-prof" {
            assert_eq!(hot["lines"][0]["line"], 3, "{hot}");
        } else {
            assert_eq!(
                number(&hot["selfTicks"]),
                samples(&profile.symbols(), |it| it.contains("hot /"))
            );
            fs::remove_file(format!("/tmp/perf-{pid}.map")).unwrap();
            assert!(has_note(&project.report(&["perf.data"]), "no jitdump and no /tmp/perf-"));
        }
    }
}

#[test]
fn the_cpu_profile_in_a_trace_is_the_one_that_the_inspector_gives() {
    let project = Project::any();
    let script = "const session = new (require('inspector').Session)(); session.connect();
        session.post('Profiler.enable'); session.post('Profiler.start');
        (function spin() {
          for (const end = Date.now() + 300; Date.now() < end; ) for (let i = 0; i < 1e5; i++);
        })();
        session.post('Profiler.stop', (_, { profile }) => fs.writeFileSync('own', JSON.stringify(profile)));";
    project.write("spin.js", format!("const fs = require('fs'); {script}"));
    let flags = ["--trace-event-categories", "disabled-by-default-v8.cpu_profiler", "spin.js"];
    succeed(project.command("node").args(flags));
    let [traced, own] = ["node_trace.1.log", "own"].map(|file| project.report(&[file]));
    let [spin, owns] = [&traced, &own].map(|it| row_with(&it["functions"], "name", "spin"));
    assert_eq!((&spin["line"], &spin["lines"][0]["line"]), (&owns["line"], &4.into()));
    // Two profilers ran, each at its own rate, and only one may count. Its idle samples are no ticks.
    let trace = std::fs::read(project.path("node_trace.1.log")).unwrap();
    let trace: serde_json::Value = serde_json::from_slice(&trace).unwrap();
    let mut by_profile = std::collections::BTreeMap::<_, u64>::new();
    for event in rows(&trace["traceEvents"]) {
        if let Some(samples) = event["args"]["data"]["cpuProfile"]["samples"].as_array() {
            *by_profile.entry(event["id"].to_string()).or_default() += samples.len() as u64;
        }
    }
    let ticks = number(&traced["ticks"]["total"]);
    assert!(
        by_profile.len() == 2 && by_profile.values().any(|&it| (it * 3 / 4..=it).contains(&ticks)),
        "{ticks} of {by_profile:?}"
    );
    assert!(has_note(&traced, "second profile of one thread"), "{}", traced["notes"]);
    assert_eq!(rows(&traced["isolates"]).len(), 1);
}

#[test]
fn stacks_without_callers_get_a_warning_and_kinds_decide_the_wording() {
    let project = Project::any();
    let log = |kinds, callers| {
        let code = "code-creation,JS,13,1,0x1000,256,main a.toy:1,0x90,*";
        let ticks = format!("tick,0x1004,10,0,0x0,0{callers}\n").repeat(20);
        project.write(
            "v8.log",
            format!("jitscope-log,1\njitscope-engine,toy,1\n{kinds}{code}\n{ticks}"),
        );
        project.show(&["report", "v8.log"]).replace('\n', " ")
    };
    let (bare, whole) = (log("", ""), log("jitscope-kinds,deopts,gc\n", ",0x1008"));
    for (words, is_in_bare) in [
        ("100% of the ticks have no caller", true),
        ("Deopts: not reported by this VM", true),
        ("GC not reported", true),
        ("Nothing was deoptimised", false),
        ("GC 0%", false),
    ] {
        assert_eq!(
            (bare.contains(words), whole.contains(words)),
            (is_in_bare, !is_in_bare),
            "{words}: {bare}"
        );
    }
    assert!(project.refusal(&["report", "v8.log", "--thread", "x"]).contains("no thread has `x`"));
}
