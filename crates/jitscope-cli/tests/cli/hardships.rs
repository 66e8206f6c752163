//! Recording where the machine does not cooperate.

use std::process::{Output, Stdio};

use crate::support::*;

/// Runs a shell script in the project, where `disk/` is a file system that only the script sees.
fn with_disk(project: &Project, mount_options: &str, script: &str) -> Output {
    let script = format!("mkdir disk && mount -t tmpfs -o {mount_options} none disk && {script}");
    let mut shell = project.command("unshare");
    shell.args(["--mount", "--map-root-user", "sh", "-c", &script]).env("JITSCOPE", JITSCOPE);
    shell.output().unwrap()
}

#[test]
fn on_a_full_disk_the_program_runs_on_and_the_recording_says_where_it_ends() {
    let project = Project::any();
    // Each script's text is logged: 60 MB in all.
    let script = "
        require(process.argv[3]);
        const wait = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
        wait();
        for (let i = 0; i < 60; i++) new Function(`/*${'x'.repeat(1e6)}*/ return ${i}`)();
        wait();
        require('fs').writeFileSync('disk/own', Buffer.alloc(1e6));
        console.log('done');";
    project.write("fill.js", script);
    let run = format!("$JITSCOPE run -o disk/it -- node fill.js 300 {}", program("two-sites.js"));
    let output = with_disk(&project, "size=16m", &format!("{run} && cp -r disk/it {RECORDING}"));
    assert_eq!(text(&output.stdout), "done\n", "{}", text(&output.stderr));
    assert!(text(&output.stderr).contains("the disk was nearly full"), "{}", text(&output.stderr));
    let report = project.report(&[RECORDING]);
    assert!(has_note(&report, "the disk was nearly full"));
    let skipped = report["records"]["skipped"].as_object().unwrap();
    assert!(skipped.keys().all(|why| why.contains("cut-off")), "{skipped:?}");
    assert!(in_script(&report["ics"][0], "two-sites.js"));
}

#[test]
fn a_disk_that_is_full_from_the_start_is_named() {
    let script = "head -c 8192 /dev/zero >disk/taken; $JITSCOPE run -o disk/it -- node -p 1";
    let output = with_disk(&Project::any(), "size=8k", script);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(2), ""));
    assert!(text(&output.stderr).contains("No space left"), "{}", text(&output.stderr));
}

#[test]
fn from_a_read_only_folder_it_records_elsewhere() {
    let project = Project::any();
    project.write("tmp/keep", "");
    let run = format!("$JITSCOPE run -- node {}", program("two-sites.js"));
    let output = with_disk(&project, "ro", &format!("export TMPDIR=$PWD/tmp; cd disk; {run}"));
    let said = text(&output.stderr);
    assert!(output.status.success() && said.contains("Read-only file system"), "{said}");
    let folder = said.trim_end().rsplit_once("Recorded in ").unwrap().1;
    assert_eq!(project.report(&[folder])["ics"][0]["precision"], "site");
}

#[test]
fn two_recordings_at_once_stay_apart() {
    let project = Project::any();
    let names = ["first", "second"];
    let start = |name| {
        let step = format!("function {name}(n) {{ return [n, n].join() }}");
        let script = format!("require({:?})({step})", program("work.js"));
        let mut run = project.jitscope(&["run", "--", "node", "-e", &script]);
        // Both unpack the addon into a cache that is new.
        run.env("XDG_CACHE_HOME", project.path("cache")).stderr(Stdio::piped()).spawn().unwrap()
    };
    for (name, run) in names.into_iter().zip(names.map(start)) {
        let output = run.wait_with_output().unwrap();
        let folder = text(&output.stderr).trim_end().rsplit_once("Recorded in ").unwrap().1;
        let report = project.report(&[folder]);
        assert_eq!(names.map(|it| ticks_under(&report, it) > 0), names.map(|it| it == name));
        assert_eq!(report["notes"], serde_json::json!([]));
    }
}

#[test]
fn a_recording_that_cannot_save_its_lengths_has_no_hole_and_is_not_whole() {
    let project = Project::any();
    // As under a quota, the disk reports free space but takes no new file.
    let script = "
        const wait = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
        const log = (mark) => new Function(`/*${mark.repeat(1e5)}*/`)();
        wait();
        fs.mkdirSync('disk/own');
        try { for (let i = 0; ; i++) fs.writeFileSync(`disk/own/${i}`, ''); } catch {}
        wait(), log('x'), wait();
        fs.rmSync('disk/own', { recursive: true });
        wait(), log('y');";
    project.write("fill.js", format!("const fs = require('fs'); {script}"));
    let run = format!("$JITSCOPE run -o disk/it -- node fill.js && cp -r disk/it {RECORDING}");
    let output = with_disk(&project, "size=64m,nr_inodes=64", &run);
    let report = project.report(&[RECORDING]);
    assert!(has_note(&report, "incomplete: the disk was nearly full"), "{output:?}");
    assert_eq!(
        (rows(&report["gaps"]).len(), &report["records"]["skipped"]),
        (1, &serde_json::json!({}))
    );
}
