//! Each program checks what it can itself.

use std::fs;

use serde_json::{Value, json};
use test_support::process::run;
use test_support::trace::query;

use crate::program::{C_SHARED, CPP_STATIC, Program};

/// Runs it as C++, then as C under valgrind. Returns the second, with what it printed.
fn run_both_ways(source: &str, arguments: &[&str]) -> (Program, String) {
    let source = format!("tests/capi/{source}");
    let [cpp, c] = [CPP_STATIC, C_SHARED].map(|build| Program::build(&source, build, &[]));
    let output = run(&mut cpp.command(arguments));
    assert_eq!(c.run_under_valgrind(&c.command(arguments)), output);
    (c, output)
}

#[test]
fn listeners_in_c_hear_what_is_reported() {
    let (program, _) = run_both_ways("listeners.c", &[]);
    let files = fs::read_dir(program.folder()).unwrap().map(|entry| entry.unwrap().path());
    let log = files.into_iter().find(|path| path.extension().is_some_and(|it| it == "log"));
    let log = fs::read_to_string(log.unwrap()).unwrap();
    for record in
        ["map,InitialMap,", "code-disable-optimization,giant,too long", "sfi-move,0x5,0x6"]
    {
        assert!(log.contains(record), "{record} in {log}");
    }
}

#[test]
fn mistakes_give_error_codes() {
    run_both_ways("mistakes.c", &[]);
}

#[test]
fn traces_open_in_perfetto() {
    let files = ["trace.json", "trace.pftrace"];
    let (program, _) = run_both_ways("tracing.c", &files);
    for file in files {
        let [slices, values, names, flows, timed] = query(
            &program.file(file),
            [
                "select name from slice where category in ('vm', 'off') order by ts",
                "select display_value from slice join args using (arg_set_id) where key glob \
                 '*.text' or key glob '*.dict.a' or key glob '*.list?1?' or key glob '*.state' order by 1",
                "select thread.name, process.name from thread \
                 join process using (upid) where thread.name = 'mutator'",
                "select count(*) from flow",
                "select dur from slice where name = 'timed'",
            ],
        );
        assert_eq!(slices, json!([["outer"], ["nested"], ["job"], ["inner"], ["timed"]]));
        assert_eq!(values, json!([["(0->1)"], ["(1->P)"], ["-1"], ["say \"hi\""], ["true"]]));
        assert_eq!(names, json!([["mutator", "a VM in C"]]));
        assert_eq!((flows, timed), (json!([[1]]), json!([[2000]])));
    }
}

#[test]
fn an_interpreter_is_sampled_and_its_types_are_profiled() {
    let profile: Value = run_both_ways("interpreter.c", &[]).1.parse().unwrap();
    let sites = &profile["scripts"][0]["functions"][0]["sites"];
    assert_eq!(sites[0]["types"], json!([{ "name": "Circle", "count": 2, "bases": ["Shape"] }]));
    assert_eq!(sites[1]["types"], json!([{ "name": "float", "count": 1 }]));
}

#[test]
fn the_library_tells_its_version() {
    let program = Program::build("tests/capi/version.c", C_SHARED, &[]);
    assert_eq!(run(&mut program.command(&[])).trim_end(), env!("CARGO_PKG_VERSION"));
}
