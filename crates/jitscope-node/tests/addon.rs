//! The addon, built for release and stripped, in every supported Node.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::tempdir;
use test_support::Node;
use test_support::gdb::{backtraces, session};
use test_support::perf::Profile;
use test_support::process::{build_stripped, run, wrap};
use test_support::vtune::{Notification, collect};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
const MOVE_CODE: [&str; 2] = ["--expose-gc", "--stress-compaction"];

/// `cargo test` builds no `cdylib`.
static ADDON: LazyLock<PathBuf> = LazyLock::new(|| {
    build_stripped(env!("CARGO_TARGET_TMPDIR"), &["-p", "jitscope-node"], &[])
        .join("libjitscope_node.so")
});

fn program(node: &Node, listeners: &str, flags: &[&str], script: &str) -> Command {
    println!("Node {}", node.major);
    let mut command = Command::new(&node.path);
    command.args(["--allow-natives-syntax", "--require", &format!("{PROGRAMS}/preload.js")]);
    command.args(flags).arg(Path::new(PROGRAMS).join(script));
    command.env("ADDON", &*ADDON).env("LISTEN", listeners);
    command
}

fn received(mut program: Command) -> Vec<Notification> {
    collect(tempdir().unwrap().path(), &mut program).1
}

fn is_optimized_hot(event: &&Notification) -> bool {
    let name = event.text("name");
    name.starts_with(&format!("hot {PROGRAMS}/hot.js:3")) && name.ends_with(" [optimized]")
}

#[test]
fn vtune_receives_ids_names_sizes_and_only_true_lines() {
    for node in Node::all() {
        let folder = tempdir().unwrap();
        let flags = ["--log-code", "--no-logfile-per-isolate", "--logfile=v8.log"];
        let mut program = program(&node, "vtune", &flags, "hot.js");
        let (_, received) = collect(folder.path(), program.current_dir(&folder));
        let loads = received.iter().filter(|event| event.number("event") == 13);
        assert!(loads.clone().zip(1000..).all(|(load, id)| load.number("id") == id));
        assert!(loads.clone().any(|load| load.text("name") == "ArrayPrototypePush"));
        assert!(loads.clone().all(|load| !load.text("name").starts_with("driver ")));
        assert_eq!(received.last().unwrap().0, "event=2");

        let hot = received.iter().find(is_optimized_hot).unwrap();
        assert_eq!(hot.text("file"), format!("{PROGRAMS}/hot.js"));
        let v8s_own = format!(",{},{},hot ", hot.text("start"), hot.text("size"));
        assert!(std::fs::read_to_string(folder.path().join("v8.log")).unwrap().contains(&v8s_own));
        let (ends, lines): (Vec<_>, BTreeSet<_>) = hot.lines().into_iter().unzip();
        assert!(ends.is_sorted() && ends.last() == Some(&hot.number("size")), "{hot:?}");
        assert!(lines.is_superset(&[7, 8, 10].into()), "{hot:?}");
        assert!(lines.is_subset(&[3, 4, 7, 8, 10].into()), "{hot:?}");
    }
}

#[test]
fn workers_report_and_end_cleanly() {
    for node in Node::all() {
        let received =
            received(program(&node, "vtune,gdb", &["--no-compact-code-space"], "workers.js"));
        let hot: Vec<_> = received.iter().filter(is_optimized_hot).collect();
        assert_eq!(hot.iter().map(|load| load.number("id")).collect::<HashSet<_>>().len(), 3);
        assert!(hot.iter().all(|load| !load.lines().is_empty()));
        assert_eq!(received.iter().filter(|event| event.0 == "event=2").count(), 1);
    }
}

#[test]
fn a_move_reaches_the_listeners() {
    for node in Node::all() {
        let received = received(program(&node, "vtune", &MOVE_CODE, "moves.js"));
        let hot: Vec<_> = received.iter().filter(is_optimized_hot).collect();
        assert_ne!(hot[0].text("start"), hot[1].text("start"));
        assert_eq!(hot[0].lines(), hot[1].lines());
        assert!(
            received.iter().any(|event| event.0 == format!("event=14\tid={}", hot[0].text("id")))
        );
    }
}

#[test]
fn problems_are_thrown_or_kept_and_the_program_carries_on() {
    for node in Node::all() {
        let (folder, mut shell) = (tempdir().unwrap(), Command::new("sh"));
        shell.current_dir(&folder).args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$@\"", "sh"]);
        assert_eq!(run(wrap(&mut shell, &program(&node, "", &[], "errors.js"))), "carried on\n");
    }
}

#[test]
fn perf_shows_names_lines_and_callers() {
    for node in Node::all() {
        let folder = tempdir().unwrap();
        let mut program =
            program(&node, "jitdump", &["--interpreted-frames-native-stack"], "hot.js");
        let profile = Profile::record(folder.path(), &["-g"], program.arg("5000")).inject();
        let rows = profile.lines("hot.js:3");
        assert!(rows[0].symbol.starts_with("hot /") && rows[0].symbol.ends_with("[optimized]"));
        assert_eq!(rows[0].line, "hot.js:8", "{rows:#?}");
        profile.assert_called_by("hot.js:3", "driver /");
    }
}

#[test]
fn gdb_stops_at_a_line_and_shows_callers() {
    for node in Node::all() {
        let flags = ["--interpreted-frames-native-stack", "--no-compact-code-space"];
        // V8 compiles this line twice, and the copy that runs is the second.
        let commands = ["break hot.js:10", "run", "continue", "backtrace", "delete", "continue"];
        let session = session(&program(&node, "gdb", &flags, "hot.js"), &commands);
        let frames = &backtraces(&session)[0];
        assert_eq!(frames[..2], ["hot () at hot.js:10", "driver ()"], "{session}");
        assert!(frames.iter().any(|frame| frame.contains("node::Start")), "{session}");
        assert!(session.contains("exited normally"), "{session}");
    }
}
