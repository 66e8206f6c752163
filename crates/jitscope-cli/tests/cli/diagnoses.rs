//! Each diagnosis appears for its planted program, and goes when the program is fixed as advised.

use serde_json::Value;

use crate::support::*;

fn check(diagnosis: &str, explanation: &[&str]) {
    let name = format!("diagnoses/{diagnosis}.js");
    let is_it =
        |finding: &&Value| finding["diagnosis"] == diagnosis || finding["kind"] == diagnosis;
    for project in Project::each() {
        let record = |variant| project.record(&["node", &program(&name), variant]);
        let planted = record("planted");
        let findings = &planted["findings"];
        let is_planted = |finding: &&Value| match diagnosis {
            "unoptimizable" => finding["script"] == "<anonymous>",
            _ => in_script(finding, &name) && finding["line"] == marked_line(&name, "site"),
        };
        let finding = rows(findings).iter().filter(is_planted).find(is_it);
        let finding = finding.unwrap_or_else(|| panic!("{findings:#}"));
        let said = finding["explanation"].as_str().unwrap().replace(&program("diagnoses/"), "");
        assert!(explanation.iter().all(|words| said.contains(words)), "{said}");

        let fixed = record("fixed");
        assert_eq!(rows(&fixed["findings"]).iter().find(is_it), None);
        assert!(number(&fixed["ticks"]["total"]) >= 100, "{}", fixed["ticks"]);
    }
}

#[test]
fn property_order() {
    check("property-order", &["} built at property-order.js:", "in a different order"]);
}

#[test]
fn optional_properties() {
    check("optional-properties", &[".gift (added at optional-properties.js:6)", ".note"]);
}

#[test]
fn dictionary_after_delete() {
    check("dictionary-after-delete", &["A delete at dictionary-after-delete.js:7 turned"]);
}

#[test]
fn dictionary_with_too_many_properties() {
    let said = "too many properties at dictionary-too-many-properties.js:8";
    check("dictionary-too-many-properties", &[said]);
}

#[test]
fn class_made_afresh() {
    check("fresh-class", &["Point {x} built at fresh-class.js:7 is defined anew"]);
}

#[test]
fn different_prototypes() {
    check("prototypes", &[" {size} built at prototypes.js:6", "different prototypes"]);
}

#[test]
fn changed_representation() {
    let said = ".value got another kind of value at representation.js:9";
    check("representation", &[said]);
}

#[test]
fn element_kinds() {
    check("element-kinds", &["store their elements in different ways", "int32[]"]);
}

#[test]
fn many_keys() {
    check("many-keys", &["The key varies (\"", "Use a Map"]);
}

#[test]
fn deopt_loop() {
    check("loop", &["Something that it relied on"]);
}

#[test]
fn optimisation_disabled() {
    check("unoptimizable", &["Move its hot part"]);
}

#[test]
fn where_no_rule_fits_the_shapes_are_shown_and_nothing_is_claimed() {
    let project = Project::any();
    let report = project.record(&["node", &program("two-sites.js")]);
    let site = &report["ics"][0];
    assert_eq!((&site["diagnosis"], &site["explanation"]), (&Value::Null, &Value::Null));
    let shape = &site["shapes"][0];
    assert_eq!(rows(&shape["properties"])[1..], ["x", "y"]);
    assert_eq!(shape["createdAt"]["line"], marked_line("two-sites.js", "built"));
    assert!(project.show(&["report", RECORDING]).contains(", x, y}"));
}

#[test]
fn a_program_with_nothing_to_fix_or_too_few_samples_is_told_so() {
    let project = Project::any();
    let summary = |words: &[&str]| text(&succeed(&mut project.run(&[], words)).stderr).to_owned();
    let clean = summary(&["node", &program("diagnoses/prototypes.js"), "fixed"]);
    assert!(clean.contains("Nothing to fix"), "{clean}");
    let brief = summary(&["node", "-e", "0"]);
    assert!(brief.contains("Too few samples") || brief.contains("No ticks"), "{brief}");
}
