//! One JIT that uses our header, and one that uses Intel's, under each tool.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use test_support::perf::Profile;
use test_support::process::run;
use test_support::{gdb, report, vtune};

use crate::program::{Build, C_SHARED, CPP_STATIC, Program};

const LONG: &str = "40000000";

fn listening(mut command: Command, listeners: &str) -> Command {
    command.env("JITSCOPE_LISTEN", listeners);
    command
}

fn hottest_function(recording: &Path) -> Value {
    report(recording)["functions"][0].clone()
}

#[test]
fn the_example_is_seen_by_every_tool() {
    for build in [C_SHARED, CPP_STATIC] {
        let jit = Program::build("examples/jit.c", build, &[]);

        let profiled = listening(jit.command(&[LONG]), "jitdump");
        let profile = Profile::record(jit.folder(), &["--call-graph", "dwarf"], &profiled).inject();
        assert_eq!(profile.lines("work work.toy")[0].line, "work.toy:2");
        profile.assert_called_by("work work.toy", "enter");

        let commands = ["break work.toy:2", "run", "bt", "continue", "bt"];
        let session = gdb::session(&listening(jit.command(&[]), "gdb"), &commands);
        let backtraces = gdb::backtraces(&session);
        assert_eq!(backtraces.len(), 2, "before and after the move: {session}");
        for frames in backtraces {
            assert!(
                frames[0] == "work () at work.toy:2" && frames[1].contains("enter"),
                "{session}"
            );
        }

        run(&mut jit.command(&[LONG, "recording"]));
        let function = hottest_function(&jit.file("recording"));
        assert_eq!(function["name"], "work");

        jit.run_under_valgrind(&listening(jit.command(&["10", "recording"]), "jitdump,gdb"));
    }
}

#[test]
fn gdb_sees_into_a_stripped_program() {
    let jit = Program::build("examples/jit.c", CPP_STATIC, &["-s".as_ref()]);
    let commands = ["break work.toy:3", "run", "bt"];
    let session = gdb::session(&listening(jit.command(&[]), "gdb"), &commands);
    assert_eq!(gdb::backtraces(&session)[0][0], "work () at work.toy:3");
}

/// The crate `ittapi-sys` carries Intel's header.
fn relinked(build: Build) -> Program {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"]);
    let metadata: Value = run(&mut cargo).parse().unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let manifest = &packages.find(|it| it["name"] == "ittapi-sys").unwrap()["manifest_path"];
    let headers = Path::new(manifest.as_str().unwrap()).with_file_name("c-library/include");
    Program::build("tests/capi/intel.c", build, &["-isystem".as_ref(), headers.as_ref()])
}

#[test]
fn a_jit_for_vtune_gets_the_other_tools_by_relinking() {
    let jit = relinked(C_SHARED);
    assert_eq!(run(&mut jit.command(&["1"])), "", "nobody listens");

    let profiled = listening(jit.command(&["200000000"]), "jitdump");
    let profile = Profile::record(jit.folder(), &[], &profiled).inject();
    assert_eq!(profile.output, "2 heard\n");
    let mut lines: Vec<_> = profile.lines("work").into_iter().take(2).map(|row| row.line).collect();
    lines.sort();
    assert_eq!(lines, ["library.toy:40", "work.toy:2"]);

    let commands = ["break work.toy:2", "run", "bt"];
    let session = gdb::session(&listening(jit.command(&["1"]), "gdb"), &commands);
    assert_eq!(gdb::backtraces(&session)[0][0], "work () at work.toy:2");

    for arguments in [&["200000000"][..], &["200000000", "and just exit"]] {
        run(jit.command(arguments).env("JITSCOPE_RECORD", "recording"));
        let name = hottest_function(&jit.file("recording"))["name"].clone();
        assert!(name == "work" || name == "helper", "{name}");
    }
    jit.run_under_valgrind(
        listening(jit.command(&["1"]), "gdb").env("JITSCOPE_RECORD", "recording"),
    );
}

#[test]
fn vtune_still_hears_a_relinked_jit() {
    let jit = relinked(CPP_STATIC);
    let (output, sent) = vtune::collect(jit.folder(), &mut listening(jit.command(&["1"]), "vtune"));
    assert_eq!(output, "2 heard\n");
    assert_eq!(sent.iter().map(|it| it.number("event")).collect::<Vec<_>>(), [21, 16, 14, 2]);
    assert_eq!((sent[0].text("module"), sent[0].lines()), ("toy", vec![(4, 1), (12, 2), (22, 3)]));
    assert_eq!(sent[1].number("parent"), sent[0].number("id"));
}
