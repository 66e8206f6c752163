//! The adapters in `examples/`, on the real JVM and the real LuaJIT, and the example of a hook.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use test_support::process::run;
use test_support::{jitscope, report};

use crate::program::{C_SHARED, CRATE, PREFIX, Program};

fn example(path: &str) -> PathBuf {
    Path::new(CRATE).join("../../examples").join(path)
}

fn record(vm: &str, folder: &TempDir, arguments: &[&str]) -> Value {
    // A VM that hangs must fail its test, and not stop all the others.
    let mut record = Command::new("timeout");
    record.args(["--verbose", "--signal=KILL", "120"]).arg(example(vm).join("record"));
    record.env("JITSCOPE_PREFIX", &*PREFIX).current_dir(example(vm));
    run(record.arg(folder.path().join("recording")).args(arguments));
    let report = report(&folder.path().join("recording"));
    assert_eq!(report["complete"], true, "{}", report["gaps"]);
    report
}

fn record_lua(script: &str) -> Value {
    record("luajit", &tempfile::tempdir().unwrap(), &[&format!("{CRATE}/tests/capi/{script}")])
}

fn show(folder: &TempDir, arguments: &[&str]) -> String {
    run(jitscope().arg("report").arg(folder.path().join("recording")).args(arguments))
}

#[track_caller]
fn row<'r>(list: &'r Value, field: &str, value: &str) -> &'r Value {
    let found = list.as_array().unwrap().iter().find(|row| row[field] == value);
    found.unwrap_or_else(|| panic!("no {value} in {list:#}"))
}

fn marked_line(file: &str, marker: &str) -> usize {
    let text = std::fs::read_to_string(example(file)).unwrap();
    text.lines().position(|line| line.ends_with(marker)).unwrap() + 1
}

/// By HotSpot's own account, whose lines end as in `Pause Young 17M->12M(61M) 16.315ms`.
fn paused_millis(log: &Path) -> f64 {
    let text = std::fs::read_to_string(log).unwrap();
    let millis = |line: &str| line.strip_suffix("ms")?.rsplit(' ').next()?.parse::<f64>().ok();
    text.lines().filter_map(millis).sum()
}

#[test]
fn java_has_lines_tiers_threads_collections_and_megamorphic_calls() {
    let folder = tempfile::tempdir().unwrap();
    let (classes, line) =
        (folder.path().to_str().unwrap(), |it| marked_line("jvm/Shapes.java", it));
    run(Command::new("javac").args(["-d", classes]).arg(example("jvm/Shapes.java")));
    let quiet = "-XX:CompileCommand=quiet";
    let interpreted = "-XX:CompileCommand=exclude,Shapes::hoard";
    let pause_log = folder.path().join("pauses.txt");
    let logging = format!("-Xlog:gc:file={}", pause_log.display());
    // The hoard nearly fills this heap, so collecting takes a quarter of the run. A finding needs a tenth.
    let flags = ["-Xmx36m", "-Xmn4m", "-XX:+UseSerialGC", &logging, quiet, interpreted];
    let report =
        record("jvm", &folder, &[&flags[..], &["-cp", classes, "Shapes", "1200"]].concat());

    let call = row(&report["findings"], "diagnosis", "megamorphic-call");
    assert_eq!(
        (&call["script"], &call["line"]),
        (&"Shapes.java".into(), &line("// megamorphic").into())
    );
    assert!(call["fix"].as_str().unwrap().contains("two classes"));
    let inlined = row(&report["functions"], "name", "Shapes.scramble");
    assert_eq!(inlined["lines"][0]["line"], line("// inlined"));
    assert!(inlined["tiers"]["optimized"].as_u64() > inlined["tiers"]["interpreted"].as_u64());
    let hoard = row(&report["functions"], "name", "Shapes.hoard");
    assert_eq!(hoard["tiers"].as_object().unwrap().keys().collect::<Vec<_>>(), ["interpreted"]);
    let collecting = row(&report["findings"], "diagnosis", "garbage-collection");
    let of_the_pauses = collecting["ticks"].as_f64().unwrap() / paused_millis(&pause_log);
    assert!((0.8..1.25).contains(&of_the_pauses), "{of_the_pauses}");
    row(&report["packages"], "name", "(runtime)");
    assert!(row(&report["isolates"], "name", "counter")["ticks"].as_u64() > Some(10));

    let tree = show(&folder, &["--view", "top-down", "--thread", "scrambler"]);
    let count = |name| tree.matches(name).count();
    assert_eq!(
        (count("Shapes.scrambleAll "), count("Shapes.scramble "), count("countSides")),
        (1, 1, 0),
        "{tree}"
    );
    let each = show(&folder, &["--view", "functions", "--by-thread"]);
    let counters = each.split("── ").find(|part| part.starts_with("counter (")).unwrap();
    assert!(counters.contains("countSides") && !counters.contains("Shapes.scramble"), "{each}");
    let summary = show(&folder, &[]);
    assert!(
        summary.contains("HotSpot") && summary.contains("Deopts: not reported by this VM."),
        "{summary}"
    );
    assert!(
        ["V8", "npm", "isolate", "JS", "frame pointers"].iter().all(|word| !summary.contains(word)),
        "{summary}"
    );
    // The pauses are the hoarder's, though the scrambler has the most samples.
    assert!(
        !tree.contains("(garbage collector)") || tree.find("Thread.run") < tree.find("(garbage")
    );
}

#[test]
fn a_lua_loop_that_cannot_be_compiled_is_the_top_finding() {
    let folder = tempfile::tempdir().unwrap();
    let report = record("luajit", &folder, &["prices.lua"]);
    let top = &report["findings"][0];
    assert_eq!(top["diagnosis"], "closure-in-loop", "{}", report["findings"]);
    assert_eq!(top["line"], marked_line("luajit/prices.lua", "-- not compiled"));
    assert!(top["title"].as_str().unwrap().contains("NYI: bytecode FNEW"));
    assert!(
        row(&report["functions"], "name", "plain_total")["tiers"]["optimized"].as_u64() > Some(0)
    );
    let summary = show(&folder, &[]);
    assert!(summary.contains("│ local with_tax") && !summary.contains('^'), "{summary}");
}

#[test]
fn side_exits_are_counted_in_their_function() {
    let report = record_lua("exits.lua");
    let is_counts = |it: &&Value| it["class"] == "side-exit" && it["function"] == "count";
    let exits = report["deopts"].as_array().unwrap().iter().filter(is_counts);
    let count: u64 = exits.map(|it| it["count"].as_u64().unwrap()).sum();
    assert!(count >= 200, "{}", report["deopts"]);
}

#[test]
fn a_loop_over_pairs_with_endless_exits_is_sampled_to_its_end() {
    let report = record_lua("endless-exits.lua");
    assert!(report["ticks"]["total"].as_u64() > Some(50), "{}", report["ticks"]);
}

#[test]
fn the_example_with_threads_has_no_false_frames() {
    let program = Program::build("examples/threads.c", C_SHARED, &[]);
    run(&mut program.command(&[]));
    let report = report(&program.file("recording"));
    let (add, total) = (&report["functions"][0], report["ticks"]["total"].as_u64().unwrap());
    assert_eq!((&add["name"], &add["lines"][0]["line"]), (&"add".into(), &2.into()));
    assert!(add["selfTicks"].as_u64() > Some(total * 9 / 10), "{add}");
    assert_eq!(row(&report["functions"], "name", "main")["totalTicks"], add["totalTicks"]);
    for name in ["first", "second"] {
        assert!(row(&report["isolates"], "name", name)["ticks"].as_u64() > Some(total / 4));
    }
}
