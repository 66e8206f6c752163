//! Cranelift's code in the real perf and GDB, and in a stand-in for VTune's collector.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

#[path = "../examples/collatz.rs"]
mod collatz;

use std::process::Command;

use test_support::gdb::{backtraces, session};
use test_support::perf::Profile;
use test_support::process::guest;
use test_support::vtune::collect;

fn example(listeners: &str) -> Command {
    let mut program = guest(|| collatz::main().unwrap());
    program.env("JITSCOPE_LISTEN", listeners);
    program
}

#[test]
fn the_example_is_short() {
    assert!(include_str!("../examples/collatz.rs").lines().count() < 60);
}

#[test]
fn perf_shows_the_examples_name_lines_and_callers() {
    let (program, folder) = (example("jitdump"), tempfile::tempdir().unwrap());
    let profile =
        Profile::record(folder.path(), &["--call-graph", "dwarf,4096"], &program).inject();
    let rows = profile.lines("collatz.toy:1");
    assert!(rows[0].symbol.starts_with("collatz /"), "{rows:#?}");
    assert_eq!(rows[0].line, "collatz.toy:3");
    profile.assert_called_by("collatz.toy:1", "collatz::main");
}

#[test]
fn gdb_stops_at_a_line_of_the_example_and_steps() {
    let commands = ["break collatz.toy:3", "run", "backtrace 2", "next", "backtrace 2"];
    let session = session(&example("gdb"), &commands);
    let backtraces = backtraces(&session);
    let innermost: Vec<_> = backtraces.iter().map(|frames| frames[0]).collect();
    assert_eq!(innermost, ["collatz () at collatz.toy:3", "collatz () at collatz.toy:4"]);
    assert!(backtraces.iter().all(|frames| frames[1].contains("at collatz.rs:")), "{session}");
    assert!(session.contains("n = if n % 2"), "{session}");
}

#[test]
fn vtune_receives_the_example() {
    let (mut program, folder) = (example("vtune"), tempfile::tempdir().unwrap());
    let (_, received) = collect(folder.path(), &mut program);
    let [load, shutdown] = &received[..] else { panic!("{received:?}") };
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/collatz.toy");
    assert_eq!((load.number("event"), load.number("id"), shutdown.number("event")), (13, 1000, 2));
    assert_eq!((load.text("name"), load.text("file")), (&*format!("collatz {script}:1"), script));
    let (ends, lines): (Vec<_>, Vec<_>) = load.lines().into_iter().unzip();
    assert_eq!(lines, [1, 3, 4, 5]);
    assert!(ends.is_sorted() && ends[3] == load.number("size"), "{load:?}");
}
