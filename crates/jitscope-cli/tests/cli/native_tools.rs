//! `run --vtune`, `--perf` and `--gdb`, with the real consumers.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::process::Command;

use test_support::gdb::backtraces;
use test_support::perf::Profile;
use test_support::vtune::{Notification, collect};

use crate::support::*;

const MOVE_CODE: [&str; 2] = ["--expose-gc", "--compact-on-every-full-gc"];

fn run(project: &Project, options: &[&str], flags: &[&str], script: &str) -> Command {
    let script = program(&format!("native/{script}"));
    project.run(options, &[&["node", "--allow-natives-syntax"], flags, &[&script]].concat())
}

fn received(project: &Project, flags: &[&str], script: &str) -> Vec<Notification> {
    collect(&project.path(""), &mut run(project, &["--vtune"], flags, script)).1
}

fn is_optimized_hot(event: &&Notification) -> bool {
    let name = event.text("name");
    name.starts_with(&format!("hot {PROGRAMS}/native/hot.js:3")) && name.ends_with(" [optimized]")
}

#[test]
fn vtune_receives_ids_names_sizes_and_only_true_lines() {
    for project in Project::each() {
        let received = received(&project, &[], "hot.js");
        let loads = received.iter().filter(|event| event.number("event") == 13);
        let inlined = || received.iter().filter(|event| event.number("event") == 16);
        assert!(inlined().any(|it| it.text("file").ends_with("/inlined here.js")));
        let ids = BTreeSet::from_iter(loads.clone().chain(inlined()).map(|load| load.number("id")));
        assert!(ids.into_iter().zip(1000..).all(|(id, expected)| id == expected));
        assert!(loads.clone().map(|load| load.number("id")).is_sorted_by(|a, b| a < b));
        assert!(loads.clone().any(|load| load.text("name") == "ArrayPrototypePush"));
        assert_eq!(received.last().unwrap().0, "event=2");

        let hot = received.iter().find(is_optimized_hot).unwrap();
        assert_eq!(hot.text("file"), format!("{PROGRAMS}/native/hot.js"));
        let v8s_own = format!(",{},{},hot ", hot.text("start"), hot.text("size"));
        assert!(fs::read_to_string(&project.recorded(".log")[0]).unwrap().contains(&v8s_own));
        let (ends, lines): (Vec<_>, BTreeSet<_>) = hot.lines().into_iter().unzip();
        assert!(ends.is_sorted() && ends.last() == Some(&hot.number("size")), "{hot:?}");
        assert!(lines.is_superset(&[7, 8, 10].into()), "{hot:?}");
        assert!(lines.is_subset(&[3, 4, 7, 8, 10].into()), "{hot:?}");
    }
}

#[test]
fn workers_report_and_end_cleanly() {
    for project in Project::each() {
        let mut run = run(&project, &["--vtune", "--gdb"], &[], "workers.js");
        let (_, received) = collect(&project.path(""), &mut run);
        let hot: Vec<_> = received.iter().filter(is_optimized_hot).collect();
        assert_eq!(hot.iter().map(|load| load.number("id")).collect::<HashSet<_>>().len(), 3);
        assert!(hot.iter().all(|load| !load.lines().is_empty()));
        assert_eq!(received.iter().filter(|event| event.0 == "event=2").count(), 1);
    }
}

#[test]
fn a_move_reaches_the_listeners() {
    for project in Project::each() {
        let received = received(&project, &MOVE_CODE, "moves.js");
        let hot: Vec<_> = received.iter().filter(is_optimized_hot).collect();
        assert_ne!(hot[0].text("start"), hot[1].text("start"));
        assert_eq!(hot[0].lines(), hot[1].lines());
        assert!(
            received.iter().any(|event| event.0 == format!("event=14\tid={}", hot[0].text("id")))
        );
    }
}

#[test]
fn where_a_tool_cannot_be_served_the_program_runs_and_one_line_says_why() {
    let project = Project::any();
    for (tool, flag, reason) in [
        ("--vtune", "--no-warnings", "vtune did not start: INTEL_JIT_PROFILER64 is not set"),
        ("--gdb", "--no-addons", "The addon did not load: "),
    ] {
        let output = succeed(&mut project.run(&[tool, "--no-log"], &["node", flag, "-p", "6 * 7"]));
        let said = text(&output.stderr);
        assert_eq!((text(&output.stdout), said.lines().count()), ("42\n", 1), "{said}");
        assert!(said.contains(reason), "{said}");
        assert_eq!(project.list(""), [""; 0]);
    }
}

#[test]
fn a_listener_that_runs_out_of_disk_stops_and_says_so() {
    let script = "trap '' XFSZ; ulimit -f 100; exec node -p 6*7";
    let output = succeed(&mut Project::any().run(&["--perf", "--no-log"], &["sh", "-c", script]));
    assert_eq!(text(&output.stdout), "42\n");
    assert!(text(&output.stderr).contains("jitdump failed: "), "{}", text(&output.stderr));
}

#[test]
fn perf_shows_names_lines_and_callers() {
    let without_log = Project::each().map(|project| (project, &["--perf", "--no-log"][..]));
    for (project, options) in without_log.chain([(Project::any(), &["--perf"][..])]) {
        let mut run = run(&project, options, &[], "hot.js");
        let profile = Profile::record(&project.path(""), &["-g"], run.arg("5000")).inject();
        let rows = profile.lines("hot.js:3");
        assert!(rows[0].symbol.starts_with("hot /") && rows[0].symbol.ends_with("[optimized]"));
        assert_eq!(rows[0].line, "inlined here.js:4", "{rows:#?}");
        if options.contains(&"--no-log") {
            profile.assert_called_by("hot.js:3", "driver /");
        } else {
            // Beside a log, interpreted functions have no frames of their own for perf.
            let report = project.report(&[RECORDING]);
            assert!(report["complete"] == true && ticks_under(&report, "hot") > 0);
        }

        let dump = project.recorded(".dump")[0].file_stem().unwrap().display().to_string();
        let pid = dump.strip_prefix("jit-").unwrap();
        fs::remove_file(format!("/tmp/perf-{pid}.map")).unwrap();
    }
}

#[test]
fn gdb_stops_at_a_line_and_shows_callers() {
    // V8 compiles this line twice, and the copy that runs is the second.
    let commands = [
        "set breakpoint pending on",
        "set filename-display basename",
        "break hot.js:10",
        "run",
        "continue",
        "backtrace",
        "delete",
        "continue",
    ];
    let script = program("native/hot.js");
    let mut gdb = vec!["gdb", "--nx", "--batch"];
    gdb.extend(commands.iter().flat_map(|command| ["-ex", command]));
    gdb.extend(["--args", "node", "--allow-natives-syntax", &script]);
    for project in Project::each() {
        let output = succeed(project.run(&["--gdb"], &gdb).env("DEBUGINFOD_URLS", ""));
        let session = text(&output.stdout);
        let frames = backtraces(session).pop().unwrap_or_else(|| panic!("{session}"));
        assert_eq!(frames[..2], ["hot () at hot.js:10", "driver ()"], "{session}");
        assert!(frames.iter().any(|frame| frame.contains("node::Start")), "{session}");
        assert!(session.contains("exited normally"), "{session}");
    }
}

#[test]
fn the_flag_that_can_deadlock_a_sample_is_never_on_while_sampling() {
    const FLAG: &str = "--interpreted-frames-native-stack";
    let project = Project::any();
    let show_flags = ["node", "-p", "fs.readFileSync('/proc/self/cmdline', 'utf8')"];
    for (options, has_flag) in [(&["--vtune"][..], false), (&["--vtune", "--no-log"], true)] {
        let output = succeed(&mut project.run(options, &show_flags));
        assert_eq!(text(&output.stdout).contains(FLAG), has_flag, "{options:?}");
    }
    let report = project.record(&["node", FLAG, &program("two-sites.js")]);
    assert!(has_note(&report, "can deadlock") && report["ticks"]["total"] == 0);
}
