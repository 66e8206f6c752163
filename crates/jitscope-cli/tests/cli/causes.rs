//! Every tick gets an owner and a cause, and each cause is found in its slow program alone.

use std::fs;

use serde_json::{Map, Value, json};

use crate::support::*;

const V8: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../jitscope-v8");
/// With few pairs in one run, each has a share that makes a finding.
const PAIRS_IN_A_RUN: usize = 15;
const MILLIS_EACH: &str = "60";

#[test]
fn each_cause_is_found_at_its_culprit_and_goes_when_that_is_mended() {
    let causes = jitscope_v8::all_causes();
    let names: Vec<_> = causes.iter().filter(|it| it.fix.is_some()).map(|it| it.name).collect();
    assert_eq!(names.len(), fs::read_dir(format!("{V8}/pairs")).unwrap().count());
    let mut faults = Vec::new();
    for project in Project::each() {
        let major = project.node.major;
        // The compile cache came with Node 22, and Node 26 hashes all of a long string.
        let exists = |name: &&str| match *name {
            "lazy-compilation" | "import-compilation" => major >= 22,
            "long-key" => major < 26,
            _ => true,
        };
        let names: Vec<_> = names.iter().copied().filter(exists).collect();
        let mut rounds = Map::new();
        for group in names.chunks(PAIRS_IN_A_RUN) {
            let (report, its_rounds) =
                run_pairs(&project, &[&["slow", MILLIS_EACH], group].concat());
            rounds.extend(its_rounds.as_object().unwrap().clone());
            assert_eq!(sum(rows(&report["causes"]), "ticks"), number(&report["ticks"]["total"]));
            // A busy machine can leave a short program too few samples, so it gets a longer turn.
            let alone = |name| run_pairs(&project, &["slow", "400", name]).0;
            let missed = group
                .iter()
                .filter(|name| !is_at_culprit(&report, name) && !is_at_culprit(&alone(name), name));
            faults
                .extend(missed.map(|name| {
                    format!("Node {major} misses {name}: {:?}", places(&report, name))
                }));
        }
        // The first round of the mended compile cache fills it.
        rounds.retain(|name, _| !name.ends_with("-compilation"));
        let (mended, _) = run_pairs(&project, &["fixed", &json!(rounds).to_string()]);
        let remains = |name: &&&str| places(&mended, name).iter().any(|it| time(it) >= 40.0);
        faults.extend(
            names.iter().filter(remains).map(|name| format!("Node {major} still finds {name}")),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_server_s_mistakes_are_its_findings_and_the_first_screen_has_no_engine_symbols() {
    let project = Project::new(test_support::Node::version(26));
    let output = succeed(&mut project.run(&[], &["node", &program("mistakes.js")]));
    let (summary, report) = (text(&output.stderr), project.report(&[RECORDING]));
    for (diagnosis, kind) in [
        ("intl-formatter", "call"),
        ("json-clone", "call"),
        ("regexp-backtracking", "regexp"),
        ("atomics-wait", "wait"),
    ] {
        let finding = finding(&report, diagnosis);
        assert_eq!(
            json!([finding["kind"], finding["line"]]),
            json!([kind, marked_line("mistakes.js", diagnosis)])
        );
        assert!(
            finding["explanation"].as_str().unwrap().ends_with(finding["fix"].as_str().unwrap())
        );
    }
    assert!(finding(&report, "regexp-backtracking")["title"].as_str().unwrap().contains(r"/\s+$/"));
    let waited = finding(&report, "atomics-wait")["waitedMs"].as_f64().unwrap();
    assert!((200.0..700.0).contains(&waited), "{waited}");
    assert!(
        ["libc", "libnode", "v8::", "Builtin", "icu_"].iter().all(|it| !summary.contains(it)),
        "{summary}"
    );

    let states = project.show(&["report", RECORDING, "--view", "states"]);
    let share = |line: &str| line.trim().split('%').next().unwrap().parse::<f64>().unwrap();
    let in_states = states.lines().find(|line| line.ends_with("  JS")).map(share).unwrap();
    let in_summary = summary.lines().find_map(|line| line.strip_prefix("JS ")).map(share).unwrap();
    assert!((in_states - in_summary).abs() <= 0.55, "{summary}{states}");
    assert!(project.show(&["report", RECORDING, "--view", "causes"]).contains("json-clone"));
}

#[test]
fn asking_for_the_process_s_own_figures_is_a_query_of_the_system() {
    let project = Project::any();
    project.write(
        "main.js",
        "for (let i = 0; i < 3e5; i++) {\n process.cpuUsage();\n process.resourceUsage();\n}",
    );
    let report = project.record(&["node", "main.js"]);
    let queries = rows(&report["findings"]).iter().filter(|it| it["diagnosis"] == "system-query");
    let lines: Vec<_> = queries.flat_map(|it| rows(&it["places"])).map(|it| &it["line"]).collect();
    assert!([json!(2), json!(3)].iter().all(|it| lines.contains(&it)), "{:#}", report["findings"]);
}

#[test]
fn many_cheap_places_are_one_finding_and_a_package_s_line_names_the_user_s_call() {
    let project = Project::new(test_support::Node::version(26));
    let copy = |n| format!("exports.copy{n} = (o) => Object.assign({{}}, o, {{ n{n}: 1 }});\n");
    project.write("node_modules/copies/index.js", (0..40).map(copy).collect::<String>());
    let layer = |n| format!("exports.layer{n} = (next) => [exports.layer{}(next)][0];\n", n + 1);
    let layers = (0..8).map(layer).collect::<String>() + "exports.layer8 = (next) => [next()][0];";
    project.write("node_modules/layers/index.js", layers);
    project.write(
        "main.js",
        format!(
            "const copies = Object.values(require('copies'));
         function handle() {{ for (const copy of copies) copy({{ a: 1, b: 2 }}); }}
         require('layers').layer0(() => require({:?})(handle, 600));",
            program("work.js")
        ),
    );
    let report = project.record(&["node", "main.js"]);
    let finding = finding(&report, "object-copy");
    assert!(
        rows(&finding["places"]).len() >= 30 && in_script(finding, "copies/index.js"),
        "{finding:#}"
    );
    assert_eq!(sum(rows(&finding["places"]), "ticks"), number(&finding["ticks"]));
    assert!(in_script(&finding["calledFrom"], "main.js") && finding["calledFrom"]["line"] == 2);

    let tree = |flags: &[&str]| {
        project.show(&[&["report", RECORDING, "--view", "top-down"], flags].concat())
    };
    assert!(
        tree(&[]).contains("8 frames of layers") && !tree(&[]).contains("layer4"),
        "{}",
        tree(&[])
    );
    assert!(tree(&["--all-frames"]).contains("layer4"));
}

#[test]
fn check_and_diff_see_a_new_cause_unless_the_baseline_knows_of_none() {
    let project = Project::any();
    let record = |folder, variant| {
        succeed(&mut project.jitscope(&[
            "run",
            "-o",
            folder,
            "--",
            "node",
            &program("regression.js"),
            variant,
        ]));
    };
    record("before", "clean");
    record("after", "slow");
    project.show(&["check", "before", "--save-baseline", "base.json"]);
    let check = |args: &[&str]| {
        let output = project.jitscope(&[&["check"], args].concat()).output().unwrap();
        (output.status.code().unwrap(), text(&output.stdout).to_owned())
    };
    assert_eq!(check(&["before", "--baseline", "base.json"]).0, 0);
    let (status, said) = check(&["after", "--baseline", "base.json"]);
    assert!(
        status == 1
            && said.contains("new reading process.env")
            && said.contains("new dictionary load"),
        "{said}"
    );
    let diff: Value =
        serde_json::from_str(&project.show(&["diff", "before", "after", "--json"])).unwrap();
    assert!(
        rows(&diff["appeared"])
            .iter()
            .any(|it| it["kind"] == "call" && it["diagnosis"] == "process-env")
    );

    let mut old: Value =
        serde_json::from_slice(&fs::read(project.path("base.json")).unwrap()).unwrap();
    old.as_object_mut().unwrap().retain(|field, _| !["causes", "detects"].contains(&&**field));
    project.write("old.json", old.to_string());
    assert_eq!(check(&["after", "--baseline", "old.json"]), (0, "Passed.\n".into()));

    project.write("jitscope.toml", "[budget]\ncause = '10%'");
    assert_eq!([check(&["before"]).0, check(&["after"]).0], [0, 1]);
    let accept = "[[accept]]\nscript = 'regression.js'\ncause = 'process-env'";
    project.write("jitscope.toml", format!("[budget]\ncause = '10%'\n{accept}"));
    assert_eq!(check(&["after"]).0, 0, "{}", check(&["after"]).1);
}

#[test]
fn check_blames_a_wait_on_the_program_unless_it_is_for_a_disk_or_for_the_engine() {
    let project = Project::any();
    let log = |waits: String| {
        let code =
            "jitscope-log,1\njitscope-engine,V8,13.6\njitscope-call-sites\njitscope-wait-stacks
profiler,begin,1000
code-creation,JS,13,1,0x1000,256,main /app/a.js:1:14,0x90d28,*
code-creation,JS,13,1,0x2000,256,readFileSync node:fs:1:22,0x925c8,*
code-creation,Builtin,2,1,0x3000,256,FastNewObject
code-creation,Builtin,2,1,0x4000,256,AtomicsWait\n";
        [code, &waits, &"tick,0x1004,900000,0,0x0,0\n".repeat(400)].concat()
    };
    project.write("before.log", log(String::new()));
    project.show(&["check", "before.log", "--save-baseline", "base.json"]);
    for (blocked_in, status) in [("0x2004", 0), ("0x3004", 0), ("0x4004", 1)] {
        let wait = format!("jitscope-blocked,10000,{blocked_in},10,0,0x0,0,0x1004\n");
        project.write("after.log", log(wait.repeat(50)));
        let mut check = project.jitscope(&["check", "after.log", "--baseline", "base.json"]);
        assert_eq!(check.output().unwrap().status.code(), Some(status), "{blocked_in}");
    }
}

fn finding<'r>(report: &'r Value, diagnosis: &str) -> &'r Value {
    let found = rows(&report["findings"]).iter().find(|it| it["diagnosis"] == diagnosis);
    found.unwrap_or_else(|| panic!("no {diagnosis} in {:#}", report["findings"]))
}

/// Returns the report, and what the runner printed.
fn run_pairs(project: &Project, args: &[&str]) -> (Value, Value) {
    let runner = format!("{V8}/run-pairs.js");
    let output = succeed(&mut project.run(&[], &[&["node", &runner], args].concat()));
    (project.report(&[RECORDING]), serde_json::from_slice(&output.stdout).unwrap())
}

/// The places in a cause's own pair at which findings of that cause lie.
fn places<'r>(report: &'r Value, name: &str) -> Vec<&'r Value> {
    let findings = rows(&report["findings"]).iter().filter(|it| it["diagnosis"] == name);
    let all = findings.flat_map(|finding| rows(&finding["places"]));
    all.filter(|place| in_script(place, &format!("/{name}.js"))).collect()
}

fn time(place: &Value) -> f64 {
    place["ticks"].as_f64().unwrap() + place["waitedMs"].as_f64().unwrap()
}

/// Where V8 has no positions, the finding must say that it knows only the function.
fn is_at_culprit(report: &Value, name: &str) -> bool {
    let source = fs::read_to_string(format!("{V8}/pairs/{name}.js")).unwrap();
    let culprit = 1 + source.lines().position(|line| line.ends_with("// culprit")).unwrap();
    let costliest = places(report, name).into_iter().max_by(|a, b| time(a).total_cmp(&time(b)));
    costliest.is_some_and(|it| it["line"] == culprit || it["precision"] != "expression")
}
