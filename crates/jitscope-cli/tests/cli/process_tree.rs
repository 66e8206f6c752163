//! `run` reaches every process and worker, and the program behaves as without it.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

#[test]
fn every_way_of_starting_node_is_recorded_and_sampled() {
    let ways = "worker bareWorker sameFlagsWorker fork cluster spawn execPath exec spawnSync execFileSync execSync";
    for project in Project::each() {
        let report = project.record(&["node", &program("tree/parent.js")]);
        for way in ways.split(' ') {
            assert!(
                ticks_under(&report, &format!("{way}Spins")) >= 5,
                "{way}: {}",
                report["notes"]
            );
        }
        assert_eq!(rows(&report["isolates"]).len(), 1 + ways.split(' ').count());
        assert!(!has_note(&report, "not "), "{}", report["notes"]);
    }
}

#[test]
fn npm_test_and_npx_are_followed() {
    for project in Project::each() {
        let child = program("tree/child.js");
        project.write("package.json", format!(r#"{{"scripts": {{"test": "node {child} npm"}}}}"#));
        project
            .write("node_modules/.bin/tool", format!("#!/usr/bin/env node\nrequire('{child}');"));
        fs::set_permissions(
            project.path("node_modules/.bin/tool"),
            PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        for (name, words) in
            [("npmSpins", &["npm", "test"][..]), ("npxSpins", &["npx", "--offline", "tool", "npx"])]
        {
            succeed(project.run(&[], words).env("npm_config_update_notifier", "false"));
            assert!(ticks_under(&project.report(&[RECORDING]), name) >= 5, "{name}");
        }
    }
}

#[test]
fn input_output_arguments_and_exit_status_are_the_programs_own() {
    for project in Project::each() {
        project.write("input.txt", "typed\n");
        let words = ["node", "--stack-size=900", &program("tree/mirror.js"), "a b", "--help"];
        let input = || File::open(project.path("input.txt")).unwrap();
        let plain = project.command(words[0]).args(&words[1..]).stdin(input()).output().unwrap();
        let recorded = project.run(&[], &words).stdin(input()).output().unwrap();
        assert_eq!(
            (text(&recorded.stdout), recorded.status.code()),
            (text(&plain.stdout), Some(7))
        );
        assert!(text(&recorded.stderr).starts_with("to standard error\n\nnode --stack-size"));
    }
}

#[test]
fn a_static_node_without_pie_gets_its_native_names() {
    // Node's own builds are of this kind, as the system's usually is. Conda's are not.
    let node = which::which("node").expect("the tests need a Node on the PATH");
    let report = Project::any().record(&[node.to_str().unwrap(), &program("two-sites.js")]);
    let lookup = row_with(&report["functions"], "name", "LoadIC_Megamorphic");
    assert!(number(&lookup["selfTicks"]) * 4 > number(&report["ticks"]["total"]), "{lookup}");
    assert_eq!(report["ics"][0]["precision"], "site");
    assert!(number(&report["ticks"]["unresolved"]) * 50 < number(&report["ticks"]["total"]));
}

#[test]
fn awkward_folder_names_do_no_harm() {
    let project = Project::any();
    let folder = "a b,c%p \"é\"";
    let mut run = project.jitscope(&["run", "-o", folder, "--", "node", &program("two-sites.js")]);
    fs::create_dir(project.path("tmp 'é', x")).unwrap();
    succeed(
        run.env("TMPDIR", project.path("tmp 'é', x"))
            .env("XDG_CACHE_HOME", project.path("my \"cache\"")),
    );
    assert_eq!(project.report(&[folder])["ics"][0]["precision"], "site");
    assert_eq!(project.list("tmp 'é', x"), [""; 0]);
}

#[test]
fn the_addon_is_not_unpacked_where_others_can_write() {
    let project = Project::any();
    fs::create_dir(project.path("open")).unwrap();
    fs::set_permissions(project.path("open"), PermissionsExt::from_mode(0o777)).unwrap();
    succeed(
        project
            .run(&[], &["node", &program("two-sites.js")])
            .env("XDG_CACHE_HOME", project.path("open")),
    );
    let folders = project.list("open/jitscope");
    assert!(
        folders.iter().all(|folder| project.list(&format!("open/jitscope/{folder}")).is_empty())
    );
    assert_eq!(project.report(&[RECORDING])["ics"][0]["precision"], "site");
}

#[test]
fn a_script_that_is_given_as_the_command_gets_a_hint() {
    let project = Project::any();
    project.write("app.js", "");
    for script in ["app.js", "./app.js"] {
        let said = project.run(&[], &[script]).output().unwrap().stderr;
        assert!(
            text(&said).ends_with(&format!("jitscope run -- node {script}\n")),
            "{}",
            text(&said)
        );
    }
}

#[test]
fn a_command_that_is_missing_or_starts_no_node_is_named() {
    let project = Project::any();
    for (words, status, message) in [
        (&["no-such-command"][..], 127, "jitscope: no-such-command: command not found\n"),
        (
            &["sh", "-c", "exit 3"],
            3,
            "jitscope: sh started no Node process, so nothing was recorded\n",
        ),
    ] {
        let output = project.run(&[], words).output().unwrap();
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(status), message));
        assert_eq!(project.list(""), [""; 0]);
    }
}

#[test]
fn a_folder_that_holds_anything_else_is_refused() {
    let project = Project::any();
    project.record(&["node", "-e", "0"]);
    assert_eq!(rows(&project.record(&["node", "-e", "0"])["isolates"]).len(), 1);
    project.write("recording/thesis.txt", "");
    assert!(
        project.refusal(&["run", "-o", RECORDING, "--", "node", "-e", "0"]).contains("thesis.txt")
    );
    assert_eq!(project.recorded(".log").len(), 1);
}
