//! Where Node is right, the answers are the same.

use std::fs;

use serde_json::{Value, json};
use test_support::Node;

use super::oracle::{self, LOG};
use crate::support::{Project, browser_script, rows, succeed, text};

fn ours(project: &Project, options: &[&str]) -> String {
    project.show(&[&["prof-process"], options, &[LOG]].concat())
}

fn assert_same_report(project: &Project, options: &str) -> String {
    let options: Vec<_> = options.split_whitespace().collect();
    let (ours, nodes) = (ours(project, &options), oracle::answer(project, &options));
    // Node can print its hidden sum in place of the name of a lone entry point.
    let entry_points = ours.lines().skip_while(|line| !line.contains("[C++ entry points]"));
    let first_name = entry_points.skip(2).find_map(|row| row.splitn(3, "%  ").nth(2));
    let nodes = nodes.replace("%  TOTAL\n", &format!("%  {}\n", first_name.unwrap_or_default()));
    for (ours, nodes) in ours.lines().zip(nodes.lines()) {
        assert_eq!(ours, nodes, "{options:?}");
    }
    assert_eq!(ours, nodes, "{options:?}");
    ours
}

/// The ids of native code differ, so each id is replaced by what it stands for.
fn without_ids(json: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(json).unwrap();
    let code = |id: &Value| id.as_u64().map(|id| &all["code"][id as usize]);
    let logged = rows(&all["code"]).iter().filter(|code| code.get("kind").is_some()).cloned();
    let functions = rows(&all["functions"]).iter().map(|function| {
        let times: Vec<_> =
            rows(&function["codes"]).iter().map(|id| &code(id).unwrap()["tm"]).collect();
        json!([function["name"], times])
    });
    let ticks = rows(&all["ticks"]).iter().map(|tick| {
        let frames = rows(&tick["s"]).chunks(2).map(|frame| {
            let code =
                code(&frame[0]).map(|code| ["name", "type", "kind", "tm"].map(|key| &code[key]));
            json!([code, frame[1]])
        });
        json!([tick["tm"], tick["vm"], frames.collect::<Vec<_>>()])
    });
    let scripts = rows(&all["scripts"]).iter().map(|s| json!([s["id"], s["url"], s["source"]]));
    logged.chain(functions).chain(ticks).chain(scripts).collect()
}

#[test]
fn report_and_json_are_nodes_on_every_version() {
    for project in Project::each() {
        oracle::record(&project);
        let report = assert_same_report(&project, "");
        assert!(report.contains("fib ") && report.contains("Builtin: "), "{report}");
        assert_same_report(
            &project,
            "--timed-range --separate-builtins=false --call-graph-size=300",
        );

        let options = ["--preprocess", "--distortion=1500"];
        let ours = without_ids(&ours(&project, &options));
        let nodes = without_ids(&oracle::answer(&project, &options));
        ours.iter().zip(&nodes).for_each(|(ours, nodes)| assert_eq!(ours, nodes));
        assert_eq!(ours.len(), nodes.len());
    }
}

#[test]
fn each_option_does_what_nodes_does() {
    let project = Project::new(Node::version(26));
    oracle::record(&project);
    for options in [
        "-j --ignore-unknown --separate-bytecodes=true",
        "-e -g --call-graph-size=0",
        "-p --only-summary",
        "-b --range=10,auto --distortion=90000",
        "-c --range=,100000",
        "-o --ptr",
        "-e --separate-stubs=false --separate-sparkplug-handlers=true --linux",
        "-ni --separate-ic=false --range=20,90",
        "--filter-runtime-timer=None",
        "--range=900000,900001",
    ] {
        assert_same_report(&project, options);
    }

    project.write("profile.json", ours(&project, &["--preprocess"]));
    let reader = [&browser_script("read-export.mjs"), "speedscope", "profile.json"];
    let shown: Vec<(String, Value)> =
        serde_json::from_slice(&succeed(project.command("node").args(reader)).stdout).unwrap();
    assert!(shown.iter().any(|(name, _)| name == "fib"), "{shown:?}");
}

#[test]
fn cpp_names_are_nearly_all_spelled_as_nm_spells_them() {
    let project = Project::any();
    let library = test_support::tool("node24/lib/libnode.so.137");
    let names = |options: &[&str]| -> Vec<String> {
        let output = succeed(project.command("nm").arg("-p").args(options).arg(&library));
        let symbols = text(&output.stdout).lines().filter_map(|line| line[17..].split_once(' '));
        let functions = symbols.filter(|(kind, _)| "tTW".contains(kind));
        functions.step_by(40).map(|(_, name)| name.into()).collect()
    };
    let (mangled, nms) = (names(&[]), names(&["-C"]));
    let pairs = mangled.iter().zip(&nms);
    let same = pairs.filter(|(name, nms)| jitscope_recording::full_name(name) == **nms).count();
    assert!(nms.len() > 1000 && same * 100 > nms.len() * 94, "{same} of {}", nms.len());
}

#[test]
#[ignore = "needs V8's test files, in the folder that JITSCOPE_TEST_LOGS names"]
fn v8s_own_expected_report_is_reproduced() {
    let folder = std::path::PathBuf::from(std::env::var_os("JITSCOPE_TEST_LOGS").unwrap());
    let expected = fs::read_to_string(folder.join("tickprocessor-test.func-info")).unwrap();
    let project = Project::any();
    project.write(LOG, fs::read(folder.join("tickprocessor-test-func-info.log")).unwrap());
    // The file lacks the empty line with which Node ends its report.
    assert_eq!(project.show(&["prof-process"]), expected + "\n");
}
