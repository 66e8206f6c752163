//! Recordings that a release has stored open whole in every later one. Never record them afresh.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn stored(name: &str) -> String {
    format!("{}/tests/fixtures/recordings-1/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Records, ticks, inline-cache sites, their misses, and deopts.
fn counts(report: &Value) -> [u64; 5] {
    assert_eq!(report["records"]["skipped"], json!({}));
    [
        number(&report["records"]["total"]),
        number(&report["ticks"]["total"]),
        rows(&report["ics"]).len() as u64,
        sum(rows(&report["ics"]), "misses"),
        rows(&report["deopts"]).len() as u64,
    ]
}

fn first_finding(report: &Value) -> Value {
    ["title", "script", "line", "column"].map(|key| report["findings"][0][key].clone()).into()
}

fn events_with(project: &Project, recording: &str, words: &str) -> usize {
    project.show(&["export", recording, "--format", "trace-json", "-o", "trace.json"]);
    let trace = fs::read_to_string(project.path("trace.json")).unwrap();
    trace.lines().filter(|line| line.contains(words)).count()
}

#[test]
fn version_1_of_node_has_its_source_maps_native_names_and_trace() {
    let (project, recording) = (Project::any(), stored("node"));
    let report = project.report(&[&recording]);
    assert_eq!((counts(&report), &report["notes"]), ([24692, 167, 2216, 3177, 3], &json!([])));
    let finding =
        json!(["megamorphic load of .size (24 shapes)", "/srv/app/src/shapes.ts", 21, 76]);
    assert_eq!(first_finding(&report), finding);
    assert!(ticks_under(&report, "v8::internal::Scanner::Next") > 0);
    assert_eq!(events_with(&project, &recording, "fs.sync"), 28);
}

#[test]
fn version_1_of_another_vm_has_its_shapes_types_and_trace() {
    let (project, recording) = (Project::any(), stored("vm"));
    let report = project.report(&[&recording]);
    assert_eq!((counts(&report), rows(&report["types"]).len()), ([767, 544, 62, 75, 3], 5));
    let finding = json!(["megamorphic load of .price (6 shapes)", "/srv/app/demo.toy", 22, 35]);
    assert_eq!(first_finding(&report), finding);
    assert!(report["findings"][0].to_string().contains("in a different order"));
    assert_eq!(events_with(&project, &recording, "\"optimize\""), 7);
}

#[test]
fn version_1_of_types_has_every_function() {
    let (project, recording) = (Project::any(), stored("types"));
    assert_eq!(rows(&project.report(&[&recording])["types"]).len(), 7);
    let shown = project.show(&["types", &recording]);
    assert!(["total", "discounts", "number", "string"].iter().all(|it| shown.contains(it)));
}

#[test]
fn version_1_from_windows_has_its_source_maps_and_short_paths() {
    let (project, recording) = (Project::any(), stored("windows"));
    let report = project.report(&[&recording]);
    assert_eq!((counts(&report)[1], &report["gaps"]), (225, &json!([])));
    let site = &report["ics"][0];
    assert_eq!(json!([site["script"], site["line"]]), json!([r"C:\app\src\shapes.ts", 21]));
    assert!(project.show(&["ics", &recording]).contains(" src/shapes.ts:21:76"));
}
