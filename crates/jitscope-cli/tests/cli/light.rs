//! `run --light`: a recording without V8's log.

use serde_json::json;

use crate::support::*;

#[test]
fn it_finds_the_slow_site_and_says_what_it_lacks() {
    for project in Project::each() {
        let output = succeed(&mut project.run(&["--light"], &["node", &program("two-sites.js")]));
        assert!(text(&output.stderr).contains("This recording is light"));
        let report = project.report(&[RECORDING]);
        let (top, ticks) = (first_to_fix(&report), &report["ticks"]);
        assert!(top["share"].as_f64() > Some(0.25), "{top:#}");
        assert_eq!(
            json!([top["function"], top["line"], top["column"]]),
            json!(["often", marked_line("two-sites.js", "often"), 58])
        );
        assert!(number(&ticks["unresolved"]) * 50 < number(&ticks["total"]), "{ticks}");
        assert_eq!(json!([report["complete"], report["records"]["skipped"]]), json!([true, {}]));
        let logs = project.recorded(".log");
        assert_sums_match(&report, &logs);
        assert!(logs[0].metadata().unwrap().len() < 2_000_000);
        let check = succeed(&mut project.jitscope(&["check", RECORDING, "--baseline", RECORDING]));
        assert!(!text(&check.stdout).contains("few sites have a cost"));
    }
}

#[test]
fn v8_gets_no_flag_so_its_caches_still_fit() {
    let script = "[v8.cachedDataVersionTag(), fs.readFileSync('/proc/self/cmdline').includes('--no-node-' + 'snapshot')]";
    for project in Project::each() {
        let plain = succeed(project.command("node").args(["-p", script]));
        let light = succeed(&mut project.run(&["--light"], &["node", "-p", script]));
        assert_eq!(text(&light.stdout), text(&plain.stdout));
    }
}

#[test]
fn workers_wasm_and_moving_code_are_followed() {
    for project in Project::each() {
        let words = ["timeout", "120", "node", "--expose-gc", &program("stress.js")];
        let output = succeed(&mut project.run(&["--light", "--rate", "5000"], &words));
        assert_eq!(text(&output.stdout), "survived\n");
        let report = project.report(&[RECORDING]);
        let ticks = &report["ticks"];
        assert!(rows(&report["isolates"]).len() > 1 && ticks_under(&report, "overflow") > 0);
        assert!(rows(&report["functions"]).iter().any(|row| row["kind"] == "wasm"));
        assert!(number(&ticks["unresolved"]) * 50 < number(&ticks["total"]), "{ticks}");
    }
}

#[test]
fn without_the_sampler_it_says_why_nothing_was_recorded() {
    let project = Project::any();
    let output = succeed(&mut project.run(&["--light"], &["node", "--no-addons", "-p", "1"]));
    assert_eq!(text(&output.stdout), "1\n");
    assert!(text(&output.stderr).contains("--light needs jitscope's sampler, but --no-addons"));
}
