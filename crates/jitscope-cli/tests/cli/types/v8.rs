//! The same tools, run on Node 18's own type profile and on ours.

use test_support::{Node, npm_file};

use crate::support::*;

/// For each file, its entries as `offset: type type`.
fn entries(printed: &str) -> Vec<Vec<String>> {
    serde_json::from_str(printed).unwrap()
}

fn native(node_args: &[&str]) -> String {
    Project::new(Node::version(18)).without_probes(node_args)
}

/// Each entry cancels one like it.
fn only_in(these: &[String], those: &[String]) -> Vec<String> {
    let mut left = these.to_vec();
    for entry in those {
        left.iter().position(|it| it == entry).map(|index| left.remove(index));
    }
    left
}

#[test]
fn every_construct_agrees_but_for_the_documented_differences() {
    let files = ["profile.js", "constructs.js", "differences.js"];
    let files = files.map(|name| program(&format!("types/{name}")));
    let command = files.each_ref().map(String::as_str);
    let source = std::fs::read_to_string(&files[2]).unwrap();
    let marked = |entries: Vec<String>| {
        let offset = |entry: &String| entry.split(':').next().unwrap().parse::<usize>().unwrap();
        let mut offsets: Vec<_> = entries.iter().map(offset).collect();
        offsets.sort();
        let remark = |&at: &usize| source[at..].lines().next().unwrap().split("// ").last();
        offsets.iter().filter_map(remark).collect::<Vec<_>>()
    };
    let theirs = entries(&native(&command));
    assert!(theirs[0].len() > 100);
    for project in Project::each() {
        let ours = entries(&project.with_probes(&[], &command));
        assert_eq!([only_in(&theirs[0], &ours[0]), only_in(&ours[0], &theirs[0])], [[""; 0]; 2]);
        assert_eq!(
            marked(only_in(&theirs[1], &ours[1])),
            ["fields", "fields", "with", "with", "yield*", "not started", "late", "redeclared"]
        );
        assert_eq!(marked(only_in(&ours[1], &theirs[1])), ["redeclared"]);
    }
}

#[test]
fn acorn_at_work_agrees() {
    let [tool, work] = ["types/profile.js", "types/parse-itself.js"].map(program);
    let acorn = npm_file("acorn/dist/acorn.js");
    let command = [&*tool, acorn.to_str().unwrap(), &*work];
    let theirs = entries(&native(&command)).remove(0);
    assert!(theirs.len() > 400, "{}", theirs.len());
    for project in Project::each() {
        let ours = entries(&project.with_probes(&["--include", "**"], &command)).remove(0);
        let (missing, extra) = (only_in(&theirs, &ours), only_in(&ours, &theirs));
        println!("{} entries; V8 alone has {missing:?}, and we have {extra:?}", theirs.len());
        assert!(missing.len().max(extra.len()) * 100 <= theirs.len());
    }
}

#[test]
fn the_protocol_answers_as_v8_did() {
    let tool = program("types/protocol.js");
    let theirs = native(&[&tool]);
    assert!(theirs.contains("has not been started") && theirs.contains(r#"{"name":"Map"}"#));
    for project in Project::each() {
        assert_eq!(project.with_probes(&[], &[&tool]), theirs);
        // Taking and stopping cost the recording nothing.
        let report = project.report(&[RECORDING]);
        assert_eq!(super::first_parameter(&report, "label"), "number 3, string 1, Map 1");
    }
}
