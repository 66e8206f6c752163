//! The report finds what a program has planted, and accounts for every record.

use std::fs;
use std::io::Read;

use serde_json::{Value, json};
use test_support::{npm_file, workspace};

use crate::support::*;

const NATIVES: &str = "--allow-natives-syntax";
const V8_FLAGS: [&str; 7] = [
    "--prof",
    "--log-ic",
    "--log-deopt",
    "--log-maps",
    "--detailed-line-info",
    "--no-logfile-per-isolate",
    "--logfile=v8.log",
];

fn assert_plants_found(report: &Value) {
    let inlined = |row: &&Value| in_script(row, "planted/inlined.js");
    let site = rows(&report["ics"]).iter().filter(inlined).find(|site| site["key"] == "size");
    let site = site.unwrap();
    assert_eq!(
        json!([site["type"], site["function"], site["line"], site["column"], site["state"]]),
        json!(["LoadIC", "sizeOf", marked_line("planted/inlined.js", "site"), 16, "megamorphic"])
    );
    let states: Vec<_> = rows(&site["history"]).iter().map(|step| &step["to"]).collect();
    assert!(["monomorphic", "polymorphic"].iter().all(|state| states.contains(&&json!(state))));

    let deopt = rows(&report["deopts"]).iter().find(inlined).unwrap();
    assert_eq!(
        json!([deopt["function"], deopt["line"], deopt["kind"], deopt["reason"], deopt["class"]]),
        json!([
            "twice",
            marked_line("planted/inlined.js", "deopt"),
            "deopt-eager",
            "not a Smi",
            "warm-up"
        ])
    );
    let call = &deopt["inlinedAt"][0];
    assert_eq!(
        json!([call["function"], call["line"]]),
        json!(["double", marked_line("planted/main.js", "call")])
    );

    let hottest = rows(&report["functions"]).iter().find(|row| row["kind"] == "script").unwrap();
    assert_eq!(hottest["name"], "grind");
    assert_eq!(hottest["line"], marked_line("planted/main.js", "hot"));
    assert!(number(&hottest["tiers"]["optimized"]) > 0, "{hottest}");
}

#[test]
fn a_recording_shows_the_site_the_deopt_and_the_hot_function() {
    for project in Project::each() {
        let output =
            succeed(&mut project.run(&[], &["node", NATIVES, &program("planted/main.js")]));
        assert_eq!(text(&output.stdout), "done\n");
        assert!(text(&output.stderr).contains("grind"), "{}", text(&output.stderr));
        assert_eq!(project.list(""), [RECORDING]);

        let report = project.report(&[RECORDING]);
        assert_plants_found(&report);
        assert_eq!(report["records"]["skipped"], json!({}));
        assert_sums_match(
            &report,
            &[project.recorded(".log"), project.recorded(".samples")].concat(),
        );
        let lines = rows(&report["functions"][0]["lines"]);
        let hottest = marked_line("planted/main.js", "hottest");
        assert!(lines.iter().any(|line| line["line"] == hottest), "{lines:?}");
    }
}

#[test]
fn so_does_a_log_made_with_nodes_own_flags() {
    for project in Project::each() {
        succeed(
            project.command("node").args(V8_FLAGS).args([NATIVES, &program("planted/main.js")]),
        );
        let report = project.report(&["v8.log"]);
        assert_plants_found(&report);
        assert_eq!(report["records"]["skipped"], json!({}));
        assert_sums_match(&report, &[project.path("v8.log")]);
    }
}

#[test]
fn the_example_leads_with_the_line_to_fix() {
    let example = workspace().join("examples/orders.js");
    let project = Project::any();
    let output = succeed(&mut project.jitscope(&["run", "--", "node", example.to_str().unwrap()]));
    let summary = text(&output.stderr);
    assert!(summary.contains("megamorphic load of .price (6 shapes)"), "{summary}");
    assert!(summary.lines().count() <= 40, "{summary}");
    assert_eq!(fs::read_to_string(project.path(".jitscope/.gitignore")).unwrap(), "*\n");
    let report = project.report(&[]);
    let (top, fixable) = (&report["findings"][0], first_to_fix(&report));
    assert_eq!((&fixable["diagnosis"], &fixable["line"]), (&"property-order".into(), &top["line"]));
}

#[test]
fn typescript_is_resolved_and_its_inline_caches_are_placed() {
    let sources = npm_file("rxjs/src/index.ts");
    let tsc = npm_file("typescript/lib/_tsc.js");
    let options =
        ["--noEmit", "--target", "es2022", "--moduleResolution", "node", "--skipLibCheck"];
    for major in [18, 24] {
        let project = Project::new(test_support::Node::version(major));
        let words =
            [&["node", tsc.to_str().unwrap(), sources.to_str().unwrap()], &options[..]].concat();
        // The exit status only says whether rxjs has type errors.
        project.run(&[], &words).output().unwrap();
        let report = project.report(&[RECORDING]);
        let ticks = &report["ticks"];
        assert!(number(&ticks["total"]) > 500, "{ticks}");
        assert!(number(&ticks["unresolved"]) * 50 < number(&ticks["total"]), "{ticks}");
        assert_eq!(
            report["packages"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|row| row["name"] == "typescript")
                .count(),
            1
        );

        let placed = rows(&report["ics"]).iter().filter(|site| site["precision"] == "site");
        let in_ics = number(&ticks["byActivity"]["inlineCaches"]);
        assert_eq!(sum(rows(&report["ics"]), "ticks"), in_ics);
        assert!(sum(placed, "ticks") * 10 >= in_ics * 9, "{ticks}");
    }
}

#[test]
#[ignore = "needs other people's logs, in the folder that JITSCOPE_TEST_LOGS names"]
fn sums_match_for_logs_from_elsewhere() {
    let entries = fs::read_dir(std::env::var_os("JITSCOPE_TEST_LOGS").unwrap()).unwrap();
    let project = Project::any();
    for path in entries.map(|entry| entry.unwrap().path()) {
        if path.to_str().unwrap().contains(".log") {
            let mut plain = Vec::new();
            jitscope_v8log::decode(fs::File::open(&path).unwrap())
                .unwrap()
                .read_to_end(&mut plain)
                .unwrap();
            project.write("plain.log", plain);
            println!("{path:?}");
            assert_sums_match(
                &project.report(&[path.to_str().unwrap()]),
                &[project.path("plain.log")],
            );
        }
    }
}
