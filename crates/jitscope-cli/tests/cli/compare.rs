//! `diff` and `check`.

use std::fs;
use std::process::Output;

use serde_json::{Value, json};

use crate::support::*;

/// Records the program, edited, in a checkout of its own. The recording gets the checkout's name.
fn record(project: &Project, checkout: &str, edits: &[(&str, &str)]) {
    let source = fs::read_to_string(program("evolving.js")).unwrap();
    project.write(
        &format!("{checkout}-code/src/app.js"),
        edits.iter().fold(source, |text, (old, new)| text.replace(old, new)),
    );
    let mut run = project.jitscope(&[
        "run",
        "--rate",
        "4000",
        "-o",
        &format!("../{checkout}"),
        "--",
        "node",
        "src/app.js",
    ]);
    succeed(run.current_dir(project.path(&format!("{checkout}-code"))));
}

fn check(project: &Project, args: &[&str]) -> (Option<i32>, String) {
    let Output { status, stdout, .. } = project
        .jitscope(&[&["check"], args].concat())
        .env_remove("GITHUB_ACTIONS")
        .output()
        .unwrap();
    (status.code(), text(&stdout).into())
}

const MOVED: (&str, &str) = ("const MIXED", "\n\n\nconst MIXED");
const PLANTED: (&str, &str) = ("MIXED = false", "MIXED = true");

#[test]
fn a_planted_regression_is_found_and_moved_or_renamed_code_is_not() {
    let project = Project::any();
    record(&project, "old", &[]);
    record(&project, "moved", &[MOVED, ("weigh()", "measure()")]);
    record(&project, "worse", &[MOVED, PLANTED, ("ROUNDS = 1", "ROUNDS = 6")]);
    let line = marked_line("evolving.js", "planted") + 3;
    let diff = |args: &[&str]| -> Value {
        serde_json::from_str(&project.show(&[&["diff", "--json"], args].concat())).unwrap()
    };

    let worse = diff(&["old", "worse"]);
    let [appeared] = rows(&worse["appeared"]) else { panic!("{worse:#}") };
    assert_eq!(
        json!([appeared["script"], appeared["function"], appeared["line"]]),
        json!(["src/app.js", "total", line])
    );
    let hash = rows(&worse["functions"]).iter().find(|it| it["function"] == "hash").unwrap();
    assert!(
        hash["beforeMs"].as_f64() > Some(0.0)
            && hash["afterMs"].as_f64() > hash["beforeMs"].as_f64(),
        "{hash}"
    );
    assert_eq!((&worse["total"]["changed"], &worse["disappeared"]), (&json!(true), &json!([])));
    assert_eq!(diff(&["worse", "old"])["disappeared"][0]["function"], "total");
    let moved = diff(&["old", "moved"]);
    assert_eq!((&moved["appeared"], &moved["disappeared"]), (&json!([]), &json!([])));
    assert_eq!(diff(&["--before", "old", "moved", "--after", "worse"])["before"]["runs"], 2);
    assert!(project.show(&["diff", "old", "old"]).contains("no change beyond the noise"));
    assert!(project.show(&["diff", "old", "worse"]).contains("Appeared\n"));
    assert!(
        project
            .show(&["diff", "--markdown", "old", "worse"])
            .contains(&format!(" in total` | `src/app.js:{line}:"))
    );

    project.show(&["check", "--save-baseline", "base.json", "old"]);
    let saved = fs::read_to_string(project.path("base.json")).unwrap();
    assert!(saved.len() < 20_000 && !saved.contains(project.path("").to_str().unwrap()), "{saved}");
    project.write("windows.json", format!("\u{feff}{}", saved.replace('\n', "\r\n")));
    for baseline in ["old", "base.json", "windows.json"] {
        assert_eq!(
            check(&project, &["--baseline", baseline, "moved"]),
            (Some(0), "Passed.\n".into())
        );
        let (status, said) = check(&project, &["--baseline", baseline, "worse"]);
        assert!(
            status == Some(1)
                && said.starts_with(&format!(
                    "error: src/app.js:{line}:56: new megamorphic load of .price"
                )),
            "{said}"
        );
    }
    let mut on_github = project.jitscope(&["check", "--baseline", "old", "worse"]);
    let output = on_github
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_WORKSPACE", project.path("").components().as_path())
        .output()
        .unwrap();
    assert!(
        text(&output.stdout)
            .starts_with(&format!("::error file=worse-code/src/app.js,line={line},col=56,")),
        "{}",
        text(&output.stdout)
    );

    let config = "baseline = 'base.json'\r\n[[accept]]\r\nscript = 'src'\r\nkey = 'price'\r\nreason = 'plugins'\r\n";
    project.write("jitscope.toml", config);
    assert_eq!(check(&project, &["worse"]), (Some(0), "Passed.\n".into()));
    assert!(
        check(&project, &["old"]).1.contains("warning: jitscope.toml:2: this [[accept]] entry")
    );
    project.write("jitscope.toml", "[budget]\nsite = '1%'\ninline-caches = '1%'\ncpu-time = '1ms'\ngc = '90%'\nfunctions = { hash = '1%', nobody = '1%' }\n");
    let (status, said) = check(&project, &["old"]);
    let known = format!(
        "src/app.js:{}:56: megamorphic load of .weight",
        marked_line("evolving.js", "known")
    );
    for words in [
        &*known,
        "src/app.js:21: hash takes",
        "jitscope.toml:3: inline caches take",
        "jitscope.toml:4: the run takes",
        "`nobody` did not apply",
        "4 budgets",
    ] {
        assert!(status == Some(1) && said.contains(words), "{words} in {said}");
    }
}

#[test]
fn a_new_deopt_loop_fails_and_another_node_warns() {
    let record = |project: &Project, folder: &str, variant| {
        succeed(&mut project.jitscope(&[
            "run",
            "-o",
            folder,
            "--",
            "node",
            &program("diagnoses/loop.js"),
            variant,
        ]));
    };
    let (project, older) = (Project::any(), Project::new(test_support::Node::version(20)));
    record(&older, project.path("fixed").to_str().unwrap(), "fixed");
    record(&project, "looping", "planted");
    let (status, said) = check(&project, &["--baseline", "fixed", "looping"]);
    assert!(status == Some(1) && said.contains("loop.js:12:16: new deopt loop"), "{said}");
    assert!(
        said.contains("different engines") && said.contains("V8 11.3 against V8 13.6"),
        "{said}"
    );
    assert_eq!(check(&project, &["--baseline", "looping", "looping"]).0, Some(0));
}

#[test]
fn two_programs_with_no_script_in_common_get_a_warning() {
    let project = Project::any();
    for name in ["one", "other"] {
        let code = format!(
            "jitscope-log,1\njitscope-engine,V8,13.6\nprofiler,begin,1000
code-creation,JS,13,1,0x1000,256,main /app/{name}.js:1:14,0x90d28,*
code-creation,JS,13,1,0x2000,256,join node:path:1:14,0x925c8,*\n"
        );
        let ticks = "tick,0x1004,900000,0,0x0,0\ntick,0x2004,900000,0,0x0,0\n".repeat(200);
        project.write(&format!("{name}.log"), code + &ticks);
        project.show(&[
            "check",
            &format!("{name}.log"),
            "--save-baseline",
            &format!("{name}.json"),
        ]);
    }
    for (after, is_warned_of) in [("one", false), ("other", true)] {
        let (log, baseline) = (format!("{after}.log"), format!("{after}.json"));
        for args in [
            &["diff", "one.log", &log][..],
            &["diff", "one.json", &baseline],
            &["check", "--baseline", "one.json", &log],
        ] {
            assert_eq!(
                project.show(args).contains("no script in common"),
                is_warned_of,
                "{args:?}"
            );
        }
    }
}

#[test]
fn a_baseline_of_version_1_still_opens() {
    let project = Project::any();
    let baseline = format!("{}/tests/fixtures/baseline-1.json", env!("CARGO_MANIFEST_DIR"));
    record(&project, "same", &[]);
    record(&project, "worse", &[PLANTED]);
    assert_eq!(
        ["same", "worse"].map(|run| check(&project, &["--baseline", &baseline, run]).0),
        [Some(0), Some(1)]
    );
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let project = Project::any();
    project.write("v8.log", "tick,0x1,1,0,0x0,0\n");
    project.write("no-ticks.log", "code-creation,Stub,2,10,0x1000,64,Add\n");
    project.write("new.json", r#"{"jitscopeBaseline": 2, "runs": "changed"}"#);
    project.write("cut.json", r#"{"jitscopeBaseline": 1, "runs": ["#);
    assert!(project.refusal(&["check", "v8.log"]).contains("nothing to check"));
    for (baseline, said) in [
        ("new.json", "format version 2, and this jitscope reads up to 1"),
        ("cut.json", "cut.json is a damaged baseline"),
        ("no-ticks.log", "record with --prof"),
        ("v8.log", "the run has 1 ticks, and a check needs 200"),
    ] {
        assert!(
            project.refusal(&["check", "--baseline", baseline, "v8.log"]).contains(said),
            "{said}"
        );
    }
    for (config, said) in [
        (
            "[budget]\n\ninline-cache = '5%'",
            "jitscope.toml:3: there is no key `inline-cache`; the nearest is `inline-caches`",
        ),
        ("[budgets]", "the nearest is `budget`"),
        ("[budget]\nsite = 5", "jitscope.toml:2: write a share of the run"),
    ] {
        project.write("jitscope.toml", config);
        let refusal = project.refusal(&["check", "v8.log"]);
        assert!(refusal.contains(said), "{refusal}");
    }
    assert!(
        text(&project.jitscope(&["check", "--baselin", "x"]).output().unwrap().stderr)
            .contains("'--baseline'")
    );
}
