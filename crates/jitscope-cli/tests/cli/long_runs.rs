//! `--delay`, `--duration`, `--max-size`, reports on a running program, and pruning.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Stdio};

use crate::support::*;

/// Starts a program that says a line and then runs until its input closes.
fn start(project: &Project, options: &[&str], script: &str) -> Child {
    let script = format!("{script}; console.log('ready'); fs.readFileSync(0)");
    let mut run = project.run(options, &["node", "-e", &script]);
    let mut child =
        run.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[test]
fn only_the_window_is_sampled() {
    let script = "
        const until = (ms) => { while (performance.now() < ms); };
        function early() { until(1500); }
        function middle() { until(4000); }
        function late() { until(4400); }
        early(), middle(), late();";
    let project = Project::any();
    succeed(&mut project.run(&["--delay", "3s", "--duration", "600ms"], &["node", "-e", script]));
    // Asking for all of it shows that no other sample was taken.
    let report = project.report(&[RECORDING, "--from", "0", "--to", "1h"]);
    assert_eq!(report["gaps"], serde_json::json!([]));
    assert_eq!([ticks_under(&report, "early"), ticks_under(&report, "late")], [0, 0]);
    assert!(
        ticks_under(&report, "middle") > 0 && number(&report["ticks"]["total"]) <= 610,
        "{}",
        report["ticks"]
    );
    assert!(
        sum(rows(&project.report(&[RECORDING])["ics"]), "misses")
            < sum(rows(&report["ics"]), "misses")
    );
}

#[test]
fn a_running_program_can_be_reported_on() {
    let project = Project::any();
    let mut child = start(&project, &[], &format!("require({:?})", program("two-sites.js")));
    let report = project.report(&[RECORDING]);
    let refusal = project.refusal(&["check", "--baseline", RECORDING, RECORDING]);
    assert!(refusal.contains("has not ended"), "{refusal}");
    drop(child.stdin.take());
    assert!(child.wait().unwrap().success());
    assert!(
        has_note(&report, "incomplete: the run has not ended") && ticks_under(&report, "often") > 0
    );
    assert_eq!(report["records"]["skipped"], serde_json::json!({}));
    assert!(!has_note(&project.report(&[RECORDING]), "has not ended"));
}

#[test]
fn past_the_size_limit_the_program_runs_on_and_nothing_is_kept() {
    // Each script's text is logged: 60 MB in all.
    let script = "
        for (let i = 0; i < 60; i++) {
            new Function(`/*${'x'.repeat(1e6)}*/ return ${i}`)();
            Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
        }
        child_process.execFileSync(process.execPath, ['-e', '0']);
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000)";
    let project = Project::any();
    let on_disk = || {
        project.recorded("").iter().map(|file| file.metadata().unwrap().blocks() * 512).sum::<u64>()
    };
    let mut child = start(&project, &["--max-size", "8MB"], script);
    let (while_running, early_report) = (on_disk(), project.report(&[RECORDING]));
    drop(child.stdin.take());
    assert!(child.wait().unwrap().success());
    assert!(
        [while_running, on_disk()].iter().all(|bytes| (7_000_000..30_000_000).contains(bytes)),
        "{while_running}"
    );
    let report = project.report(&[RECORDING]);
    assert!(
        has_note(&report, "incomplete: it reached its limit of 8.0 MB")
            && has_note(&report, "after the recording had ended"),
        "{}",
        report["notes"]
    );
    assert_eq!(
        (&report["records"], rows(&report["isolates"]).len()),
        (&early_report["records"], 1)
    );
}

#[test]
fn old_recordings_are_pruned_unless_someone_named_them() {
    let project = Project::any();
    let add = |folder: &str, automatic: Option<&str>, started: u64| {
        let manifest =
            serde_json::json!({"format": 1, "startedAt": started, "automaticName": automatic});
        project.write(&format!(".jitscope/{folder}/jitscope.json"), manifest.to_string());
    };
    add("by-option", None, 1);
    add("renamed", Some("other"), 2);
    for (index, name) in (0..23).map(|index| (index, format!("auto-{index:02}"))) {
        add(&name, Some(&name), 10 + index);
    }
    project.write(".jitscope/auto-00/my notes.md", "");
    let run = || succeed(&mut project.jitscope(&["run", "--", "node", "-e", "0"]));
    let exists = |name: &str| project.path(".jitscope").join(name).exists();
    run();
    assert_eq!(
        ["by-option", "renamed", "auto-00", "auto-01", "auto-02", "auto-03"].map(exists),
        [true, true, true, false, false, true]
    );

    fs::File::create(project.path(".jitscope/auto-20/v8.log"))
        .unwrap()
        .set_len(2_100_000_000)
        .unwrap();
    run();
    assert_eq!(["auto-19", "auto-20", "auto-21"].map(exists), [false, false, true]);
}

/// Makes new scripts, and so a growing log, at a steady pace.
const GROWER: &str = "
    const text = 'x'.repeat(1e5);
    for (let i = 0; performance.now() < 3500; i++) {
        new Function(`/*${text}*/ return ${i}`)();
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
    new worker_threads.Worker('0', { eval: true }).on('exit', () => console.log('done'));";

#[test]
fn the_limits_hold_for_a_process_that_outlives_the_command() {
    // The shell ends once Node has started, and Node keeps the output open until it has ended too.
    let words = [
        "sh",
        "-c",
        "node -e \"fs.writeFileSync('up', ''); $0\" & until rm up; do sleep 0.05; done",
        GROWER,
    ];
    for (major, limit, is_whole) in
        [(20, ["--duration", "1500ms"], true), (24, ["--max-size", "12MB"], false)]
    {
        let project = Project::new(test_support::Node::version(major));
        assert_eq!(text(&succeed(&mut project.run(&limit, &words)).stdout), "done\n");
        let [log] = &project.recorded(".log")[..] else { panic!("the worker has a log") };
        let scripts = fs::read_to_string(log).unwrap().matches("*/ return ").count();
        let report = project.report(&[RECORDING, "--to", "1h"]);
        let seconds = report["isolates"][0]["durationMs"].as_f64().unwrap() / 1000.0;
        assert!(scripts < 250 && (!is_whole || seconds < 2.5), "{scripts} scripts in {seconds} s");
        assert_eq!(
            has_note(&report, "found it at its size limit"),
            !is_whole,
            "{}",
            report["notes"]
        );
    }
}

#[test]
fn the_logs_of_many_short_processes_are_compressed_and_still_whole() {
    let project = Project::any();
    let report = project.record(&["sh", "-c", "for n in 1 2 3 4 5 6 7 8 9 10; do node -e 0; done"]);
    assert_eq!(
        (&report["complete"], rows(&report["isolates"]).len()),
        (&serde_json::json!(true), 10)
    );
    let bytes: u64 = project.recorded("").iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!(project.recorded(".log").is_empty() && bytes < 12_000_000, "{bytes}");
}
