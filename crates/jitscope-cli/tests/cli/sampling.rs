//! The sampler in Node: what it measures, and what stands in where it cannot run.

use serde_json::{Value, json};

use crate::support::*;

const TWO_SITES: &str = "two-sites.js";

fn site<'r>(report: &'r Value, key: &str) -> &'r Value {
    let is_it = |site: &&Value| {
        in_script(site, TWO_SITES) && site["key"] == key && site["type"] == "LoadIC"
    };
    rows(&report["ics"]).iter().find(is_it).unwrap()
}

#[test]
fn a_site_that_runs_nine_times_as_often_gets_most_of_the_time() {
    for project in Project::each() {
        succeed(&mut project.run(&["--rate", "4000"], &["node", &program(TWO_SITES), "1200"]));
        let report = project.report(&[RECORDING]);
        let [often, seldom] = [("x", "often"), ("y", "seldom")].map(|(key, function)| {
            let site = site(&report, key);
            assert_eq!(
                json!([site["function"], site["line"], site["column"], site["precision"]]),
                json!([function, marked_line(TWO_SITES, function), 58, "site"])
            );
            number(&site["ticks"]) as f64
        });
        // Wider than the benchmark's bounds: the processor does not spend equally on each run of a site.
        assert!((5.0..14.0).contains(&(often / seldom)), "{often} to {seldom}");
        assert_eq!(report["findings"][0]["line"], marked_line(TWO_SITES, "often"));
    }
}

#[test]
fn without_the_addon_v8s_ticks_stand_in_and_never_blame_the_caller() {
    for project in Project::each() {
        let report = project.record(&["node", "--no-addons", &program(TWO_SITES)]);
        assert!(has_note(&report, "V8's own ticks stand in for jitscope's sampler: --no-addons"));
        assert!(
            number(&report["ticks"]["byActivity"]["inlineCaches"]) >= 20,
            "{}",
            report["ticks"]
        );
        assert_eq!(site(&report, "x")["state"], "megamorphic");
        let in_callers =
            |site: &&Value| ["main", "work"].iter().any(|name| site["function"] == *name);
        // A caller has caches of its own, which run a few times.
        assert!(sum(rows(&report["ics"]).iter().filter(in_callers), "ticks") <= 5);
        assert!(["x", "y"].iter().all(|key| site(&report, key)["precision"] != "site"));
    }
}

#[test]
fn waiting_and_logging_are_kept_apart_from_the_programs_time() {
    let script = "
        function nap() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400); }
        function read(o) { return o.x; }
        nap();
        const all = Array.from({ length: 20000 }, (_, n) => Object.setPrototypeOf({ x: n }, {}));
        for (let i = 0; i < 4; i++) all.forEach(read);";
    for project in Project::each() {
        let report = project.record(&["node", "-e", script]);
        assert!(
            report["isolates"][0]["waitedMs"].as_f64().unwrap() >= 350.0,
            "{}",
            report["isolates"]
        );
        assert!(ticks_under(&report, "nap") <= 20);
        let logging = number(&report["ticks"]["byActivity"]["logging"]);
        assert!(logging >= 50, "{}", report["ticks"]);
        assert_eq!(ticks_under(&report, "(logging)"), logging);
        assert!(ticks_under(&report, "write") * 10 < logging);
    }
}

#[test]
fn samples_and_the_log_share_one_clock() {
    let project = Project::any();
    let script = format!(
        "
        const work = require('{}');
        function before() {{ return Math.random(); }}
        function after() {{ return Math.random(); }}
        work(function first() {{ for (let i = 0; i < 999; i++) before(); }}, 200);
        ((o) => {{ for (let i = 0; i < 999; i++) o.marker; }})({{ marker: 1 }});
        work(function second() {{ for (let i = 0; i < 999; i++) after(); }}, 200);",
        program("work.js")
    );
    let report = project.record(&["node", "-e", &script]);
    let marker = rows(&report["ics"])
        .iter()
        .find(|site| site["key"] == "marker" && site["type"] == "LoadIC")
        .unwrap();
    let time = format!("{}", marker["history"][0]["firstMs"].as_f64().unwrap() / 1000.0);
    for (flag, kept, cut) in [("--to", "first", "second"), ("--from", "second", "first")] {
        let part = project.report(&[RECORDING, flag, &time]);
        assert_eq!(
            [ticks_under(&part, kept), ticks_under(&part, cut)],
            [ticks_under(&report, kept), 0]
        );
    }
}

#[test]
fn workers_recursion_wasm_and_collections_at_10_khz_do_no_harm() {
    for project in Project::each() {
        let words = ["timeout", "120", "node", "--expose-gc", &program("stress.js")];
        let output = succeed(&mut project.run(&["--rate", "10000"], &words));
        assert_eq!(text(&output.stdout), "survived\n");
        let report = project.report(&[RECORDING]);
        assert!(
            ticks_under(&report, "overflow") > 0 && ticks_under(&report, "(garbage collector)") > 0
        );
        assert!(rows(&report["functions"]).iter().any(|row| row["kind"] == "wasm"));
    }
}
